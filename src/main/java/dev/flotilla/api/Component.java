package dev.flotilla.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One pod template of a workload that has several. */
public record Component(
        String name,
        @JsonInclude(JsonInclude.Include.ALWAYS) int replicas,
        @Nullable Requirements replicaRequirements) {
    public record Requirements(
            ReplicaRequirements.@Nullable NodeClaim nodeClaim,
            Map<String, Quantity> resourceRequest,
            String priorityClassName) {}
}
