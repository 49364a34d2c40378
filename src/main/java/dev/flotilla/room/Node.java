package dev.flotilla.room;

import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.json.Json;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/**
 * The few fields of a member's node that bear on room.
 *
 * @param usable whether it is ready and not cordoned
 * @param labels with its name under {@link #NAME}
 * @param taints those that keep pods off it
 */
public record Node(
        String name,
        boolean ready,
        boolean usable,
        Map<String, String> labels,
        List<Taint> taints,
        Map<String, Quantity> allocatable) {
    /** Lets a selector's {@code matchFields} be treated like its other terms. */
    static final String NAME = "flotilla.dev/node-name";

    public static Node of(ObjectNode node) {
        String name = ObjectId.of(node).name().intern();
        boolean ready = node.at("/status/conditions")
                .valueStream()
                .anyMatch(condition -> condition.path("type").asString("").equals("Ready")
                        && condition.path("status").asString("").equals(Condition.TRUE));
        var labels = new HashMap<String, String>();
        Json.strings(node.at("/metadata/labels")).forEach((key, value) -> labels.put(key.intern(), value.intern()));
        labels.put(NAME, name);
        List<Taint> taints = node.at("/spec/taints")
                .valueStream()
                .map(taint -> new Taint(
                        taint.path("key").asString(""),
                        taint.path("value").asString(""),
                        taint.path("effect").asString(""),
                        null))
                .filter(taint -> taint.effect().equals(Taint.NO_SCHEDULE)
                        || taint.effect().equals(Taint.NO_EXECUTE))
                .sorted(Comparator.comparing(Taint::toString))
                .toList();
        var allocatable = new HashMap<String, Quantity>();
        Json.strings(node.at("/status/allocatable"))
                .forEach((resource, amount) -> allocatable.put(resource.intern(), Quantities.read(amount)));
        return new Node(
                name,
                ready,
                ready && !node.at("/spec/unschedulable").asBoolean(false),
                Map.copyOf(labels),
                taints,
                Map.copyOf(allocatable));
    }
}
