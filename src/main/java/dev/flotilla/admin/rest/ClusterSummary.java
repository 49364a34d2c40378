package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A member's health and room. It leaves out how the member is reached, which can hold credentials.
 *
 * @param since when it last turned ready, or ceased to be
 * @param mayChange whether the caller may cordon and drain it
 */
public record ClusterSummary(
        String name,
        boolean ready,
        String message,
        @Nullable Instant since,
        boolean cordoned,
        boolean draining,
        boolean removing,
        String syncMode,
        String kubernetesVersion,
        String provider,
        String region,
        List<String> zones,
        Map<String, String> labels,
        List<String> taints,
        int nodes,
        int readyNodes,
        Map<String, Room> capacity,
        List<Condition> conditions,
        Occupancy holds,
        boolean mayChange) {

    /** In cores, bytes or pieces. */
    record Room(double allocatable, double allocated) {}

    static ClusterSummary of(Cluster cluster, Occupancy.Census census, View view) {
        boolean mayChange = view.may(Right.on("patch", Kinds.CLUSTER, cluster.key()));
        Optional<Condition> ready = Condition.find(cluster.status().conditions(), ClusterStatus.READY);
        ClusterSpec spec = cluster.spec();
        ClusterStatus status = cluster.status();
        var nodes = Objects.requireNonNullElse(status.nodeSummary(), new ClusterStatus.NodeSummary(0, 0));
        return new ClusterSummary(
                cluster.name(),
                cluster.ready(),
                ready.map(Condition::message).orElse("it has not been probed yet"),
                ready.map(Condition::lastTransitionTime).orElse(null),
                Actions.has(spec.taints(), Taint.NO_SCHEDULE),
                Actions.has(spec.taints(), Taint.NO_EXECUTE),
                cluster.metadata().terminating(),
                spec.syncMode(),
                status.kubernetesVersion(),
                spec.provider(),
                spec.region(),
                spec.allZones(),
                new TreeMap<>(cluster.metadata().labels()),
                spec.taints().stream().map(Taint::toString).toList(),
                nodes.totalNum(),
                nodes.readyNum(),
                capacity(status.resourceSummary()),
                status.conditions(),
                census.of(
                        cluster,
                        mayChange || view.may(Right.list(Kinds.WORK, Names.executionNamespace(cluster.name())))),
                mayChange);
    }

    private static Map<String, Room> capacity(ClusterStatus.@Nullable ResourceSummary summary) {
        var rooms = new TreeMap<String, Room>();
        if (summary != null) {
            summary.allocatable()
                    .forEach((resource, all) -> rooms.put(
                            resource,
                            new Room(
                                    number(all), number(summary.allocated().getOrDefault(resource, Quantities.ZERO)))));
        }
        return rooms;
    }

    private static double number(Quantity quantity) {
        return Quantities.amount(quantity).doubleValue();
    }
}
