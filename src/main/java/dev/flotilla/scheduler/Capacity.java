package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.room.Need;
import dev.flotilla.room.Shortage;
import dev.flotilla.room.Units;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What a cluster has left by its totals, in {@link Units}. */
final class Capacity {
    private static final String PODS = Units.PODS;
    private static final long PODS_PER_NODE = 110;

    /** Nodes that are each taken to have their grade's minimums free. */
    private record Grade(int nodes, Map<String, Long> free) {}

    private final Map<String, Long> free;
    private final int pods;
    private final List<Grade> grades;

    private Capacity(Map<String, Long> free, List<Grade> grades) {
        this.free = free;
        this.pods = (int) Math.min(Integer.MAX_VALUE, free.getOrDefault(PODS, 0L));
        this.grades = grades;
    }

    static Capacity of(Cluster cluster) {
        ClusterStatus.ResourceSummary summary = cluster.status().resourceSummary();
        if (summary == null) {
            return new Capacity(Map.of(), List.of());
        }
        try {
            var free = new HashMap<String, Long>();
            summary.allocatable()
                    .forEach((resource, allocatable) -> free.put(
                            resource,
                            Units.of(
                                    resource,
                                    Quantities.amount(allocatable)
                                            .subtract(Quantities.amount(
                                                    summary.allocated().getOrDefault(resource, Quantities.ZERO)))
                                            .subtract(Quantities.amount(
                                                    summary.allocating().getOrDefault(resource, Quantities.ZERO))))));
            return new Capacity(free, grades(cluster.spec().resourceModels(), summary.allocatableModelings()));
        } catch (IllegalArgumentException | ArithmeticException malformed) {
            // One cluster's bad figures must not stop scheduling on the others.
            return new Capacity(Map.of(), List.of());
        }
    }

    /** The resource of which the fewest such pods fit. */
    Shortage shortage(String cluster, Need need) {
        Map.Entry<String, Long> scarcest = Collections.min(
                need.requests().entrySet(),
                Comparator.comparingLong(request -> free.getOrDefault(request.getKey(), 0L) / request.getValue()));
        return Shortage.ofTotals(cluster, scarcest.getKey(), scarcest.getValue());
    }

    /** How many more pods fit, whatever they request. */
    int pods() {
        return pods;
    }

    /** How many more replicas with this demand fit. */
    int replicas(Map<String, Long> demand) {
        if (grades.isEmpty()) {
            return (int) fit(free, demand, pods());
        }
        long total = 0;
        for (Grade grade : grades) {
            total += grade.nodes() * fit(grade.free(), demand, PODS_PER_NODE);
        }
        return (int) Math.min(total, pods());
    }

    /** How many times a whole set of components fits: each of them on its own, and their sum. */
    int sets(List<Part> parts) {
        long podsInSet = 0;
        long sets = Integer.MAX_VALUE;
        var sum = new HashMap<String, Long>();
        for (Part part : parts) {
            if (part.replicas() > 0) {
                podsInSet += part.replicas();
                sets = Math.min(sets, replicas(part.demand()) / part.replicas());
                part.demand()
                        .forEach((resource, amount) -> sum.merge(
                                resource,
                                Units.saturated(
                                        BigDecimal.valueOf(amount).multiply(BigDecimal.valueOf(part.replicas()))),
                                (left, right) ->
                                        Units.saturated(BigDecimal.valueOf(left).add(BigDecimal.valueOf(right)))));
            }
        }
        return (int) fit(free, sum, Math.min(sets, pods() / Math.max(1, podsInSet)));
    }

    /** One component of a set. */
    record Part(int replicas, Map<String, Long> demand) {}

    private static long fit(Map<String, Long> free, Map<String, Long> demand, long most) {
        long count = most;
        for (Map.Entry<String, Long> request : demand.entrySet()) {
            count = Math.min(count, free.getOrDefault(request.getKey(), 0L) / request.getValue());
        }
        return count;
    }

    private static List<Grade> grades(List<ClusterSpec.ResourceModel> models, List<ClusterStatus.Modeling> counts) {
        var grades = new ArrayList<Grade>();
        for (ClusterSpec.ResourceModel model : models) {
            var minimums = new HashMap<String, Long>();
            for (ClusterSpec.Range range : model.ranges()) {
                Quantity minimum = Objects.requireNonNullElse(range.min(), Quantities.ZERO);
                minimums.put(range.name(), Units.of(range.name(), Quantities.amount(minimum)));
            }
            counts.stream()
                    .filter(counted -> counted.grade() == model.grade())
                    .forEach(counted -> grades.add(new Grade(Math.max(0, counted.count()), minimums)));
        }
        return grades;
    }
}
