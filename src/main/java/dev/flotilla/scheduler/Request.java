package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.Placement.SpreadConstraint;
import dev.flotilla.api.policy.Placement.SpreadField;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.ClusterAffinities;
import dev.flotilla.matching.Shares;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** What one scheduling run is asked for, in the forms that its steps need. */
final class Request {
    private final Binding binding;
    private final Placement placement;
    private final List<Gvk> versions;
    private final boolean fresh;
    private final Map<String, Integer> current = new LinkedHashMap<>();

    Request(Binding binding, Placement placement, List<TargetCluster> current, boolean fresh) {
        this.binding = binding;
        this.placement = placement;
        this.versions = binding.versions();
        this.fresh = fresh;
        current.forEach(target -> this.current.put(target.name(), target.replicas()));
    }

    Key key() {
        return binding.key();
    }

    BindingSpec spec() {
        return binding.spec();
    }

    Placement placement() {
        return placement;
    }

    Gvk kind() {
        return versions.get(0);
    }

    /** A cluster must serve one of them. */
    List<Gvk> versions() {
        return versions;
    }

    /** Whether the current shares are to be ignored. */
    boolean fresh() {
        return fresh;
    }

    /** The replicas by cluster, in the binding's order. */
    Map<String, Integer> current() {
        return current;
    }

    Strategy strategy() {
        return Shares.counted(spec()) ? Strategy.askedBy(placement) : Strategy.WHOLE;
    }

    Optional<SpreadConstraint> constraint(SpreadField field) {
        return placement.spreadConstraints().stream()
                .filter(each -> each.spreadByField() == field)
                .findFirst();
    }

    boolean spreads() {
        return !placement.spreadConstraints().isEmpty();
    }

    /** Whether all its replicas must run in one cluster. */
    boolean indivisible() {
        return placement.divided()
                && !binding.metadata().annotation(Annotations.INDIVISIBLE).isEmpty();
    }

    /** What the placement's static weights give a cluster; zero if it has none. */
    long weightOf(Cluster cluster) {
        Placement.ReplicaScheduling scheduling = placement.replicaScheduling();
        Placement.WeightPreference preference = scheduling == null ? null : scheduling.weightPreference();
        long weight = 0;
        if (preference != null && Strategy.askedBy(placement) == Strategy.STATIC_WEIGHT) {
            for (Placement.StaticWeight entry : preference.staticWeightList()) {
                if (ClusterAffinities.matches(entry.targetCluster(), cluster)) {
                    weight = Math.max(weight, entry.weight());
                }
            }
        }
        return weight;
    }

    /** Whether capacity is counted in whole sets of components, which is so when they all go to one cluster. */
    boolean countsSets() {
        return !spec().components().isEmpty()
                && constraint(SpreadField.CLUSTER)
                        .filter(bounds -> bounds.maxGroups() == 1)
                        .isPresent();
    }

    /** The room that the selected clusters must have between them. */
    int needed() {
        return countsSets() ? 1 : spec().replicas();
    }

    /**
     * Counts how many more replicas, or sets of components, fit in a cluster.
     *
     * @throws IllegalArgumentException if a request is not a quantity
     */
    ToIntFunction<Capacity> estimator() {
        BindingSpec spec = spec();
        if (countsSets()) {
            List<Capacity.Part> parts =
                    spec.components().stream().map(Request::part).toList();
            return capacity -> capacity.sets(parts);
        }
        if (spec.replicas() == 0 && spec.components().isEmpty()) {
            return capacity -> Integer.MAX_VALUE;
        }
        ReplicaRequirements requirements = spec.replicaRequirements();
        if (requirements == null) {
            return Capacity::pods;
        }
        Map<String, Long> demand = Capacity.demand(requirements.resourceRequest());
        return capacity -> capacity.replicas(demand);
    }

    private static Capacity.Part part(Component component) {
        Component.Requirements requirements = component.replicaRequirements();
        return new Capacity.Part(
                component.replicas(),
                requirements == null ? Map.of() : Capacity.demand(requirements.resourceRequest()));
    }
}
