package dev.flotilla.room;

import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.json.Json;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out a member's {@link Room} from its own objects. */
public final class Census {
    /** A label with more values than this tells single nodes apart, and would leave no two in one pool. */
    private static final int MOST_VALUES = 64;

    private record Likeness(Map<String, String> labels, List<Taint> taints) {}

    private Census() {}

    /** Pods that wait for a node are taken to get one, where one has room. */
    public static Room of(List<Node> nodes, List<Pod> pods, List<RoomReport.Quota> quotas) {
        List<Node> usable = nodes.stream()
                .filter(Node::usable)
                .sorted(Comparator.comparing(Node::name))
                .toList();
        var units = new HashMap<Map<String, Quantity>, Map<String, Long>>();
        var free = new HashMap<String, Map<String, Long>>();
        usable.forEach(
                node -> free.put(node.name(), new HashMap<>(units.computeIfAbsent(node.allocatable(), Units::of))));
        // Requests are shared between pods, and slow to hash.
        var requested = new IdentityHashMap<Map<String, Quantity>, Map<String, Long>>();
        var waiting = new HashMap<Need, Long>();
        for (Pod pod : pods) {
            Map<String, Long> left = free.get(pod.node());
            if (left != null) {
                requested
                        .computeIfAbsent(pod.requests(), Units::of)
                        .forEach((resource, amount) ->
                                left.computeIfPresent(resource, (ignored, before) -> Units.less(before, amount, 1)));
            } else if (pod.node().isEmpty()) {
                waiting.merge(Need.of("", pod.requests(), pod.nodes(), ""), 1L, Long::sum);
            }
        }
        Set<String> apart = keysThatTellNodesApart(usable);
        var alike = new LinkedHashMap<Likeness, List<Node>>();
        for (Node node : usable) {
            var labels = new HashMap<>(node.labels());
            labels.keySet().removeAll(apart);
            alike.computeIfAbsent(new Likeness(labels, node.taints()), ignored -> new ArrayList<>())
                    .add(node);
        }
        var room = new Room(
                alike.entrySet().stream()
                        .map(group -> poolOf(group.getKey(), group.getValue(), free, units))
                        .toList(),
                apart,
                quotas.stream().filter(quota -> !quota.left().isEmpty()).toList());
        // In an order of their own, so that the same objects give the same summary.
        for (Map.Entry<Need, Long> pending : waiting.entrySet().stream()
                .sorted(Comparator.comparing(entry -> Json.digest(Json.tree(entry.getKey()))))
                .toList()) {
            room = room.less(new Demand(pending.getValue(), pending.getKey()));
        }
        return room;
    }

    private static Set<String> keysThatTellNodesApart(List<Node> nodes) {
        var values = new HashMap<String, Set<String>>();
        nodes.forEach(node -> node.labels()
                .forEach((key, value) ->
                        values.computeIfAbsent(key, ignored -> new HashSet<>()).add(value)));
        values.entrySet().removeIf(label -> label.getValue().size() <= MOST_VALUES);
        return Stream.concat(values.keySet().stream(), Stream.of(Node.NAME, "kubernetes.io/hostname"))
                .collect(Collectors.toUnmodifiableSet());
    }

    private static Pool poolOf(
            Likeness likeness,
            List<Node> nodes,
            Map<String, Map<String, Long>> free,
            Map<Map<String, Quantity>, Map<String, Long>> units) {
        var left = new HashMap<String, long[]>();
        var largest = new HashMap<String, RoomReport.Largest>();
        for (int index = 0; index < nodes.size(); index++) {
            Node node = nodes.get(index);
            for (Map.Entry<String, Long> resource :
                    free.getOrDefault(node.name(), Map.of()).entrySet()) {
                left.computeIfAbsent(resource.getKey(), ignored -> new long[nodes.size()])[index] = resource.getValue();
            }
            units.getOrDefault(node.allocatable(), Map.of())
                    .forEach((resource, amount) -> largest.merge(
                            resource, new RoomReport.Largest(resource, node.name(), amount), RoomReports::larger));
        }
        return new Pool(
                likeness.labels(),
                likeness.taints(),
                nodes.size(),
                nodes.stream().map(Node::labels).toList(),
                left,
                largest);
    }
}
