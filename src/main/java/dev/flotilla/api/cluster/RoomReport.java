package dev.flotilla.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Requirement;
import java.util.List;
import java.util.Map;

/** A summary of what a member's nodes and quotas have left. Amounts are in millicores for cpu, and else in base units. */
public record RoomReport(
        @JsonPropertyDescription("The labels that every usable node has.")
        Map<String, String> labels,

        @JsonPropertyDescription("The label keys that were left out for brevity. Any node may have any value of these.")
        List<String> omittedLabels,

        @JsonPropertyDescription("The usable nodes, grouped by their other labels and their taints.")
        List<Pool> pools,

        @JsonPropertyDescription("The ResourceQuotas that limit pods.")
        List<Quota> quotas) {

    public record Pool(
            @JsonPropertyDescription("The nodes' labels.") Map<String, String> labels,

            @JsonPropertyDescription("The taints that keep pods off them.")
            List<Taint> taints,

            @JsonPropertyDescription("The resources that they offer, each with the node that offers most.")
            List<Largest> resources,

            @JsonPropertyDescription(
                    "Rows of a number of nodes, and then the least that each of them has free of each resource.")
            List<List<Long>> nodes) {}

    public record Largest(
            @JsonPropertyDescription("The resource.") String name,

            @JsonPropertyDescription("The node that offers most of it.")
            String node,

            @JsonPropertyDescription("What that node offers when it is empty.")
            long allocatable) {}

    public record Quota(
            @JsonPropertyDescription("Its namespace.") String namespace,
            @JsonPropertyDescription("Its name.") String name,

            @JsonPropertyDescription("Its scopes, each with the scope's name as the key.")
            List<Requirement> scopes,

            @JsonPropertyDescription("What is left under each of its limits.")
            Map<String, Long> left) {}
}
