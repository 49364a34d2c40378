package dev.flotilla.member;

import dev.flotilla.api.cluster.ClusterSpec.ResourceModel;
import dev.flotilla.api.cluster.ClusterStatus.Modeling;
import dev.flotilla.api.cluster.ClusterStatus.NodeSummary;
import dev.flotilla.api.cluster.ClusterStatus.ResourceSummary;
import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.room.Census;
import dev.flotilla.room.Node;
import dev.flotilla.room.Pod;
import dev.flotilla.room.Room;
import dev.flotilla.room.RoomReports;
import dev.flotilla.room.Units;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Sums up a member's capacity from the few fields of its nodes and pods that matter to it. */
final class Usage {
    private static final String PODS = Units.PODS;

    record Summary(NodeSummary nodes, ResourceSummary resources, Room room, RoomReport report) {}

    private Usage() {}

    /** Nodes that can take no pod are left out, and so are the pods on them. */
    static Summary summarize(
            List<Node> nodes, List<Pod> pods, List<RoomReport.Quota> quotas, List<ResourceModel> models) {
        var usedByNode = new HashMap<String, Totals>();
        pods.stream()
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
                .forEach((pod, count) -> usedByNode
                        .computeIfAbsent(pod.node(), ignored -> new Totals())
                        .add(pod.requests(), count));
        var allocatable = new Totals();
        var allocated = new Totals();
        var counts = new TreeMap<Integer, Integer>();
        models.forEach(model -> counts.put(model.grade(), 0));
        for (Node node : nodes) {
            if (node.usable()) {
                Map<String, Quantity> used =
                        usedByNode.getOrDefault(node.name(), new Totals()).quantities();
                allocatable.add(node.allocatable(), 1);
                allocated.add(used, 1);
                gradeOf(node, used, models).ifPresent(grade -> counts.merge(grade, 1, Integer::sum));
            }
        }
        Room room = Census.of(nodes, pods, quotas);
        return new Summary(
                new NodeSummary(
                        nodes.size(), (int) nodes.stream().filter(Node::ready).count()),
                new ResourceSummary(
                        allocatable.quantities(),
                        usedByNode.getOrDefault("", new Totals()).quantities(),
                        allocated.quantities(),
                        counts.entrySet().stream()
                                .map(entry -> new Modeling(entry.getKey(), entry.getValue()))
                                .toList()),
                room,
                RoomReports.of(room));
    }

    /** The highest grade whose every minimum the node has free. A node with no free pod slot has none. */
    private static OptionalInt gradeOf(Node node, Map<String, Quantity> used, List<ResourceModel> models) {
        Function<String, BigDecimal> free =
                resource -> Quantities.amount(node.allocatable().getOrDefault(resource, Quantities.ZERO))
                        .subtract(Quantities.amount(used.getOrDefault(resource, Quantities.ZERO)));
        if (models.isEmpty() || free.apply(PODS).signum() <= 0) {
            return OptionalInt.empty();
        }
        int lowest = models.stream().mapToInt(ResourceModel::grade).min().orElseThrow();
        return models.stream()
                .filter(model -> model.grade() == lowest
                        || model.ranges().stream()
                                .allMatch(range ->
                                        free.apply(range.name()).compareTo(Quantities.amount(range.min())) >= 0))
                .mapToInt(ResourceModel::grade)
                .max();
    }

    private static final class Totals {
        private final Map<String, BigDecimal> amounts = new TreeMap<>();
        private final Set<String> binary = new HashSet<>();

        void add(Map<String, Quantity> quantities, long times) {
            quantities.forEach((resource, quantity) -> {
                amounts.merge(
                        resource, Quantities.amount(quantity).multiply(BigDecimal.valueOf(times)), BigDecimal::add);
                if (Quantities.isBinary(quantity)) {
                    binary.add(resource);
                }
            });
        }

        Map<String, Quantity> quantities() {
            var quantities = new TreeMap<String, Quantity>();
            amounts.forEach(
                    (resource, amount) -> quantities.put(resource, Quantities.of(amount, binary.contains(resource))));
            return quantities;
        }
    }
}
