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
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.ClusterAffinities;
import dev.flotilla.matching.Shares;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one scheduling run is asked for, in the forms that its steps need. */
final class Request {
    private final Binding binding;
    private final Placement placement;
    private final List<Gvk> versions;
    private final boolean fresh;
    private @Nullable Estimator estimator;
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
        return indivisible(binding, placement);
    }

    private static boolean indivisible(Binding binding, Placement placement) {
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

    /** Whether free capacity has a say in where it goes. */
    boolean measures() {
        return measures(binding, placement);
    }

    static boolean measures(Binding binding, Placement placement) {
        return !placement.spreadConstraints().isEmpty()
                || indivisible(binding, placement)
                || (Shares.counted(binding.spec())
                        && Strategy.askedBy(placement).followsCapacity());
    }

    /** One for all the terms that are tried, so that each cluster is counted once. */
    Estimator estimatorFor(Fleet fleet) {
        Estimator known = estimator;
        if (known == null || !known.isFor(fleet)) {
            known = new Estimator(this, fleet);
            estimator = known;
        }
        return known;
    }

    Binding binding() {
        return binding;
    }
}
