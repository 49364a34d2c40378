package dev.flotilla.room;

import dev.flotilla.api.work.ReplicaRequirements;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one pod asks of a member.
 *
 * @param namespace whose quotas it falls under; empty for a pod that they count already
 * @param requests in {@link Units}, with its pod slot
 */
public record Need(
        String namespace, Map<String, Long> requests, ReplicaRequirements.NodeClaim nodes, String priorityClass) {
    private static final ReplicaRequirements.NodeClaim ANY_NODE =
            new ReplicaRequirements.NodeClaim(null, Map.of(), List.of());

    /** Throws {@link IllegalArgumentException} if a request is not a quantity. */
    static Need of(
            String namespace,
            Map<String, Quantity> requests,
            ReplicaRequirements.@Nullable NodeClaim nodes,
            String priorityClass) {
        Map<String, Long> amounts = Units.of(requests);
        amounts.put(Units.PODS, 1L);
        return new Need(namespace, amounts, Objects.requireNonNullElse(nodes, ANY_NODE), priorityClass);
    }
}
