package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.fate.Seen;
import dev.flotilla.room.Demands;
import dev.flotilla.room.Pending;
import dev.flotilla.room.RoomBook;
import dev.flotilla.room.RoomReports;
import dev.flotilla.scheduler.Fleet;
import dev.flotilla.scheduler.Placer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The members' room as a plan fills it, one workload after another. */
final class PlannedRoom {
    private final Snapshot snapshot;
    private final Fleet fleet;
    private final Demands demands;
    private final Map<Key, Binding> stored = new HashMap<>();
    private final Map<Key, Binding> unclaimed = new LinkedHashMap<>();
    private final boolean knowsNodes;
    private @Nullable RoomBook book;

    PlannedRoom(Snapshot snapshot, Fleet fleet, Demands demands) {
        this.snapshot = snapshot;
        this.fleet = fleet;
        this.demands = demands;
        knowsNodes = !snapshot.rooms().isEmpty()
                || snapshot.clusters().stream()
                        .anyMatch(cluster -> cluster.status().room() != null);
        if (knowsNodes) {
            snapshot.bindings().forEach(binding -> stored.put(binding.key(), binding));
        }
    }

    /** Whether the workloads that are placed before a binding can change where it goes. */
    boolean matters(Binding binding) {
        return knowsNodes && Placer.measures(binding);
    }

    void place(Binding binding) {
        if (knowsNodes) {
            unclaimed.put(binding.key(), binding);
        }
    }

    /** The fleet with what is left, if that matters to the binding. */
    Fleet fleetFor(Binding binding) {
        if (!matters(binding)) {
            return fleet;
        }
        synchronized (this) {
            RoomBook rooms = book != null ? book : surveyed();
            book = rooms;
            unclaimed.forEach((key, placed) -> rooms.claim(
                    key, Pending.claimsOf(placed, target -> counted(key, target), fleet::cluster, demands)));
            unclaimed.clear();
            return fleet.withRooms(rooms.rooms(), demands);
        }
    }

    private RoomBook surveyed() {
        var rooms = new RoomBook();
        for (Cluster cluster : fleet.clusters()) {
            Optional.ofNullable(snapshot.rooms().get(cluster.name()))
                    .or(() -> Optional.ofNullable(cluster.status().room()).map(RoomReports::read))
                    .ifPresent(room -> rooms.survey(cluster.name(), room));
        }
        return rooms;
    }

    /** How much of a share the cluster's room allows for already. */
    private int counted(Key key, TargetCluster target) {
        Binding before = stored.get(key);
        int share = before == null
                ? 0
                : before.spec()
                        .target(target.name())
                        .map(old -> Pending.shareOf(before.spec(), old))
                        .orElse(0);
        if (before == null || share == 0 || snapshot.rooms().containsKey(target.name())) {
            return share;
        }
        return Pending.started(
                before,
                share,
                before.status().aggregatedStatus().stream()
                        .filter(report -> report.clusterName().equals(target.name()))
                        .findFirst()
                        .map(Seen::of)
                        .orElse(Seen.NOTHING));
    }
}
