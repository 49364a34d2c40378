package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.schema.Schema.UniqueBy;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A FederatedResourceQuota: a namespace's limits over the whole fleet. */
@ValidationRule(value = "size(self.metadata.name) <= 63", message = "metadata.name must have at most 63 characters")
public record Quota(
        Meta metadata,
        @JsonPropertyDescription("The limits.") @Required Spec spec,

        @JsonPropertyDescription("How much of them is taken.")
        Status status)
        implements ApiObject {
    public Quota {
        status = Objects.requireNonNullElse(status, new Status(Map.of(), Map.of(), List.of()));
    }

    public record Spec(
            @JsonPropertyDescription("What the namespace's workloads may request, in all clusters together.") @Required
            Map<String, Quantity> overall,

            @JsonPropertyDescription("The clusters that get a ResourceQuota of the same name.") @UniqueBy("clusterName")
            List<Assignment> staticAssignments) {}

    public record Assignment(
            @JsonPropertyDescription("The cluster.") @Required @Size(min = 1, max = 48)
            String clusterName,

            @JsonPropertyDescription("The limits of its ResourceQuota.") @Required
            Map<String, Quantity> hard) {}

    public record Status(
            @JsonPropertyDescription("The limits in force.") Map<String, Quantity> overall,

            @JsonPropertyDescription("How much of each is taken.")
            Map<String, Quantity> overallUsed,

            @JsonPropertyDescription("What each cluster's ResourceQuota reports.")
            List<ClusterUsage> aggregatedStatus) {}

    public record ClusterUsage(
            @JsonPropertyDescription("The cluster.") @Required
            String clusterName,

            @JsonPropertyDescription("The limits that it enforces.")
            Map<String, Quantity> hard,

            @JsonPropertyDescription("How much of each is taken there.")
            Map<String, Quantity> used) {}
}
