package dev.flotilla.admin.rest;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.feature.failover.Obstacles;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.state.CopyState;
import dev.flotilla.state.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster holds, as far as one caller may know.
 *
 * @param workloads those that the caller may see
 * @param copies those of all workloads; null for a caller who may neither drain the cluster nor list its Works
 * @param blocked how many of the former cannot be evicted from it
 * @param firstBlocked one of those, and why; null if there is none
 */
public record Occupancy(
        int workloads,
        @Nullable Integer copies,
        int blocked,
        @Nullable Blocked firstBlocked) {
    record Blocked(ObjectId template, String message) {}

    /** Counts in one pass for all clusters. */
    static final class Census {
        private record Obstacle(Blocked blocked, Predicate<Cluster> concerned) {}

        private final Map<String, Integer> seen = new HashMap<>();
        private final Map<String, Integer> all = new HashMap<>();
        private final List<Obstacle> obstacles = new ArrayList<>();

        private final Works works;

        Census(List<Workload> workloads, Works works, Predicate<ObjectId> visible) {
            this.works = works;
            for (Workload workload : workloads) {
                boolean shown = visible.test(workload.template());
                for (CopyState copy : workload.assessment().copies()) {
                    all.merge(copy.cluster(), 1, Integer::sum);
                    seen.merge(copy.cluster(), shown ? 1 : 0, Integer::sum);
                }
                if (shown) {
                    obstacleOf(workload).ifPresent(obstacles::add);
                }
            }
        }

        Occupancy of(Cluster cluster, boolean mayCountAll) {
            String name = cluster.name();
            List<Blocked> stuck = obstacles.stream()
                    .filter(obstacle -> obstacle.concerned().test(cluster))
                    .map(Obstacle::blocked)
                    .toList();
            return new Occupancy(
                    seen.getOrDefault(name, 0),
                    mayCountAll ? copiesIn(cluster) : null,
                    stuck.size(),
                    stuck.isEmpty() ? null : stuck.get(0));
        }

        /** Where it matters whether any is left, the Works are counted: a held copy may have outlived its workload. */
        private int copiesIn(Cluster cluster) {
            return cluster.ready() && !cluster.draining()
                    ? all.getOrDefault(cluster.name(), 0)
                    : (int) works.on(cluster.name()).stream()
                            .filter(work -> work.binding().isPresent())
                            .count();
        }

        private static Optional<Obstacle> obstacleOf(Workload workload) {
            return Condition.find(workload.binding().status().conditions(), BindingStatus.EVICTION_BLOCKED)
                    .map(Condition::message)
                    .map(message -> new Obstacle(
                            new Blocked(workload.template(), message),
                            Obstacles.concerned(message, workload.binding())));
        }
    }
}
