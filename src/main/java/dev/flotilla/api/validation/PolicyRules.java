package dev.flotilla.api.validation;

import dev.flotilla.api.policy.ClusterNames;
import dev.flotilla.api.policy.Failover;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.Policy;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The CEL rules of a propagation policy, for when there is no API server to run them. */
final class PolicyRules {
    private PolicyRules() {}

    static void check(String path, Record part, Problems problems) {
        if (part instanceof Policy.Spec spec) {
            checkSpec(path, spec, problems);
        } else if (part instanceof Policy.Suspension suspension) {
            ClusterNames named = suspension.dispatchingOnClusters();
            problems.unless(
                    !Boolean.TRUE.equals(suspension.dispatching())
                            || named == null
                            || named.clusterNames().isEmpty(),
                    path + ".dispatchingOnClusters",
                    "cannot be combined with dispatching");
        } else if (part instanceof Placement placement) {
            checkPlacement(path, placement, problems);
            checkSpread(path + ".spreadConstraints", placement.spreadConstraints(), problems);
        } else if (part instanceof Placement.AffinityTerm term
                && !term.overflowAffinities().isEmpty()) {
            checkOverflow(path + ".overflowAffinities", term, problems);
        } else if (part instanceof Placement.SpreadConstraint spread) {
            problems.unless(
                    spread.spreadByField() == null || spread.spreadByLabel().isEmpty(),
                    path + ".spreadByLabel",
                    "cannot be combined with spreadByField");
            problems.unless(
                    spread.maxGroups() == 0 || spread.maxGroups() >= spread.minGroups(),
                    path + ".maxGroups",
                    "must be at least minGroups");
        } else if (part instanceof Placement.WorkloadAffinity groups) {
            problems.unless(
                    groups.affinity() == null || !groups.affinity().equals(groups.antiAffinity()),
                    path + ".antiAffinity",
                    "must group by another label than affinity");
        } else if (part instanceof Failover.OfApplication failover) {
            problems.unless(
                    failover.gracePeriodSeconds() == null
                            || failover.purgeMode().graceful(),
                    path + ".gracePeriodSeconds",
                    "needs purgeMode Gracefully");
        }
    }

    private static void checkSpec(String path, Policy.Spec spec, Problems problems) {
        problems.unless(
                spec.preemption() != Policy.Preemption.ALWAYS
                        || spec.resourceSelectors().stream()
                                .noneMatch(selector -> selector.name().isEmpty()),
                path + ".preemption",
                "Always needs a name in every resource selector");
        problems.unless(
                spec.failover() == null
                        || spec.failover().application() == null
                        || spec.propagateDeps()
                        || spec.resourceSelectors().stream()
                                .anyMatch(selector -> selector.kind().equals("ServiceImport")),
                path + ".propagateDeps",
                "must be true for failover.application");
    }

    private static void checkPlacement(String path, Placement placement, Problems problems) {
        problems.unless(
                placement.clusterAffinity() == null
                        || placement.clusterAffinities().isEmpty(),
                path + ".clusterAffinities",
                "cannot be combined with clusterAffinity");
        problems.unless(
                placement.clusterAffinities().stream()
                                .allMatch(term -> term.overflowAffinities().isEmpty())
                        || dividesByRoom(placement.replicaScheduling()),
                path + ".replicaScheduling",
                "must be Aggregated or have a dynamicWeight for overflowAffinities");
    }

    private static boolean dividesByRoom(Placement.@Nullable ReplicaScheduling scheduling) {
        if (scheduling == null || scheduling.replicaSchedulingType() != Placement.SchedulingType.DIVIDED) {
            return false;
        }
        Placement.WeightPreference weights = scheduling.weightPreference();
        return scheduling.replicaDivisionPreference() == Placement.DivisionPreference.AGGREGATED
                || (weights != null && weights.dynamicWeight() != null);
    }

    private static void checkOverflow(String path, Placement.AffinityTerm term, Problems problems) {
        problems.unless(
                term.overflowAffinities().stream()
                        .noneMatch(group -> group.affinityName().equals(term.affinityName())),
                path,
                "cannot repeat the affinityName of their group");
        problems.unless(
                term.labelSelector() != null
                        || term.fieldSelector() != null
                        || !term.clusterNames().isEmpty()
                        || !term.exclude().isEmpty(),
                path,
                "need a group that selects clusters itself");
    }

    private static void checkSpread(String path, List<Placement.SpreadConstraint> constraints, Problems problems) {
        var fields = EnumSet.noneOf(Placement.SpreadField.class);
        for (Placement.SpreadConstraint constraint : constraints) {
            Placement.SpreadField field = constraint.spreadByField();
            problems.unless(field == null || fields.add(field), path, "may use each spreadByField once");
        }
        problems.unless(
                fields.isEmpty() || fields.contains(Placement.SpreadField.CLUSTER),
                path,
                "must spread by cluster if it spreads by another field");
    }
}
