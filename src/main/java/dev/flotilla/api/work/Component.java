package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One pod template of a workload that has several. */
public record Component(
        @JsonPropertyDescription("The part's name, unique in the workload.") @Required
        String name,

        @JsonPropertyDescription("How many pods it has.") @Required @JsonInclude(JsonInclude.Include.ALWAYS)
        int replicas,

        @JsonPropertyDescription("What each of them needs.") @Nullable
        Requirements replicaRequirements) {
    public record Requirements(
            @JsonPropertyDescription("The nodes that a pod can run on.")
            ReplicaRequirements.@Nullable NodeClaim nodeClaim,

            @JsonPropertyDescription("The resources that a pod requests.")
            Map<String, Quantity> resourceRequest,

            @JsonPropertyDescription("The pod's priority class.")
            String priorityClassName) {}
}
