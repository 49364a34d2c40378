package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.List;

/** A cluster and its share of the replicas. */
public record TargetCluster(
        @JsonPropertyDescription("The cluster.") @Required String name,

        @JsonPropertyDescription("Its share of the replicas.")
        int replicas,

        @JsonPropertyDescription("Its replicas of each component, for a workload that has several.")
        List<Part> components) {

    public record Part(
            @JsonPropertyDescription("The component's name.") @Required
            String name,

            @JsonPropertyDescription("Its replicas in this cluster.") @Required @JsonInclude(JsonInclude.Include.ALWAYS)
            int replicas) {}

    public TargetCluster(String name, int replicas) {
        this(name, replicas, List.of());
    }

    /** With all the replicas of each component, since a workload that has several is copied whole. */
    public TargetCluster running(List<Component> all) {
        return new TargetCluster(
                name,
                replicas,
                all.size() <= 1
                        ? List.of()
                        : all.stream()
                                .map(component -> new Part(component.name(), component.replicas()))
                                .toList());
    }
}
