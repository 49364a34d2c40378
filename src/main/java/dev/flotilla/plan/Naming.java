package dev.flotilla.plan;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.ClusterSelection;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.policy.Selecting;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.matching.ResourceSelectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names that a policy of any kind uses.
 *
 * @param selectors empty for one that selects everything, or nothing
 */
record Naming(ObjectId subject, List<ResourceSelector> selectors, List<String> clusters) {

    static Stream<Naming> in(Snapshot snapshot) {
        return Stream.of(
                        snapshot.policies().stream().map(Naming::of),
                        snapshot.overrides().stream()
                                .map(override -> new Naming(
                                        ObjectId.of(override.type().gvk(), override.key()),
                                        override.spec().resourceSelectors(),
                                        namesIn(override.rules().stream().map(OverridePolicy.Rule::targetCluster)))),
                        snapshot.rolloutPolicies().stream()
                                .map(policy -> of(
                                        policy,
                                        Kinds.ROLLOUT_POLICY,
                                        Kinds.CLUSTER_ROLLOUT_POLICY,
                                        namesIn(policy.spec().stages().stream().map(RolloutPolicy.Stage::clusters)))),
                        snapshot.driftPolicies().stream()
                                .map(policy -> of(policy, Kinds.DRIFT_POLICY, Kinds.CLUSTER_DRIFT_POLICY, List.of())),
                        snapshot.rebalancePolicies().stream()
                                .map(policy ->
                                        of(policy, Kinds.REBALANCE_POLICY, Kinds.CLUSTER_REBALANCE_POLICY, List.of())),
                        snapshot.quotas().stream()
                                .map(quota -> new Naming(
                                        ObjectId.of(Kinds.QUOTA.gvk(), quota.key()),
                                        List.of(),
                                        quota.spec().staticAssignments().stream()
                                                .map(Quota.Assignment::clusterName)
                                                .toList())))
                .flatMap(Function.identity());
    }

    /** Whether it selects the template, or would but for the spelling of its kind. */
    boolean bearsOn(Unstructured template) {
        ObjectId id = template.id();
        List<ResourceSelector> corrected = selectors.stream()
                .filter(selector -> Spelling.meansKind(selector.kind(), id.kind()))
                .map(selector -> new ResourceSelector(
                        id.apiVersion(), id.kind(), selector.namespace(), selector.name(), selector.labelSelector()))
                .toList();
        return selectors.isEmpty()
                ? subject.namespace().isEmpty() || subject.namespace().equals(id.namespace())
                : ResourceSelectors.specificity(
                                corrected,
                                subject.namespace(),
                                id,
                                template.metadata().labels())
                        > 0;
    }

    private static Naming of(Policy policy) {
        Placement placement = policy.spec().placement();
        var selections = new ArrayList<@Nullable ClusterSelection>();
        selections.add(placement.clusterAffinity());
        for (Placement.AffinityTerm term : placement.clusterAffinities()) {
            selections.add(term);
            selections.addAll(term.overflowAffinities());
        }
        Optional.ofNullable(placement.replicaScheduling())
                .map(Placement.ReplicaScheduling::weightPreference)
                .ifPresent(weights ->
                        weights.staticWeightList().forEach(weight -> selections.add(weight.targetCluster())));
        var names = new ArrayList<>(namesIn(selections.stream()));
        Optional.ofNullable(policy.spec().suspension())
                .map(Policy.Suspension::dispatchingOnClusters)
                .ifPresent(suspended -> names.addAll(suspended.clusterNames()));
        return new Naming(
                ObjectId.of(policy.type().gvk(), policy.key()), policy.spec().resourceSelectors(), names);
    }

    private static Naming of(Selecting policy, ResourceType namespaced, ResourceType twin, List<String> clusters) {
        return new Naming(
                ObjectId.of((policy.key().namespaced() ? namespaced : twin).gvk(), policy.key()),
                policy.resourceSelectors(),
                clusters);
    }

    private static List<String> namesIn(Stream<? extends @Nullable ClusterSelection> selections) {
        return selections
                .filter(Objects::nonNull)
                .flatMap(selection -> Stream.concat(selection.clusterNames().stream(), selection.exclude().stream()))
                .toList();
    }
}
