package dev.flotilla.room;

import com.github.benmanes.caffeine.cache.Interner;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.interpreter.builtin.Pods;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a member's pod takes up.
 *
 * @param node empty while it has none
 * @param nodes those that it may go to; kept only while it has none
 */
public record Pod(String node, Map<String, Quantity> requests, ReplicaRequirements.@Nullable NodeClaim nodes) {
    private static final Quantity ONE = new Quantity("1");

    /** The replicas of a workload ask for the same, so a pod costs little more than its name. */
    private static final Interner<Map<String, Quantity>> REQUESTS = Interner.newWeakInterner();

    public static Pod of(ObjectNode pod) {
        ReplicaRequirements needs = Pods.requirements(pod.path("spec"));
        var requests = new HashMap<>(needs == null ? Map.of() : needs.resourceRequest());
        requests.put(Units.PODS, ONE);
        String node = pod.at("/spec/nodeName").asString("").intern();
        return new Pod(
                node,
                REQUESTS.intern(Map.copyOf(requests)),
                needs == null || !node.isEmpty() ? null : needs.nodeClaim());
    }
}
