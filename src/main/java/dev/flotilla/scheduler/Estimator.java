package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.room.Demand;
import dev.flotilla.room.Room;
import dev.flotilla.room.Shortage;
import dev.flotilla.room.Units;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Counts how many more replicas of one request, or sets of its components, fit in a cluster. */
final class Estimator {
    private final Request request;
    private final Fleet fleet;
    private final Map<Site, Integer> counted = new HashMap<>();
    private final ToIntFunction<Capacity> byTotals;
    private final Function<Cluster, List<Demand>> units;

    /** Throws {@link IllegalArgumentException} if a request is not a quantity. */
    Estimator(Request request, Fleet fleet) {
        this.request = request;
        this.fleet = fleet;
        this.byTotals = byTotals(request);
        this.units = fleet.demands().of(request.binding());
    }

    boolean isFor(Fleet other) {
        return fleet.equals(other);
    }

    int free(Site site) {
        return counted.computeIfAbsent(site, this::count);
    }

    private int count(Site site) {
        Room room = isSized() ? fleet.roomOf(site) : null;
        return room == null ? byTotals.applyAsInt(site.capacity()) : room.count(units.apply(site.cluster()));
    }

    /** What runs out first. Empty if the cluster does not say. */
    Optional<Shortage> shortage(Site site) {
        Room room = fleet.roomOf(site);
        if (!isSized() || (room == null && site.cluster().status().resourceSummary() == null)) {
            return Optional.empty();
        }
        if (room != null) {
            return room.shortage(site.name(), units.apply(site.cluster()));
        }
        return Demand.unitOf(request.binding()).stream()
                .min(Comparator.comparingLong(
                        demand -> site.capacity().replicas(demand.need().requests()) / demand.pods()))
                .map(demand -> site.capacity().shortage(site.name(), demand.need()));
    }

    /** Whether there is one unit to count. */
    private boolean isSized() {
        return request.countsSets()
                || (request.spec().replicas() > 0 && request.spec().components().isEmpty());
    }

    private static ToIntFunction<Capacity> byTotals(Request request) {
        BindingSpec spec = request.spec();
        if (request.countsSets()) {
            List<Capacity.Part> parts =
                    spec.components().stream().map(Estimator::part).toList();
            return capacity -> capacity.sets(parts);
        }
        if (spec.replicas() == 0 && spec.components().isEmpty()) {
            return capacity -> Integer.MAX_VALUE;
        }
        ReplicaRequirements requirements = spec.replicaRequirements();
        if (requirements == null) {
            return Capacity::pods;
        }
        Map<String, Long> demand = Units.of(requirements.resourceRequest());
        return capacity -> capacity.replicas(demand);
    }

    private static Capacity.Part part(Component component) {
        Component.Requirements requirements = component.replicaRequirements();
        return new Capacity.Part(
                component.replicas(), requirements == null ? Map.of() : Units.of(requirements.resourceRequest()));
    }
}
