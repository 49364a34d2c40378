package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.room.Room;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The objects that decisions are made from: some files, or as much of a hub as a question needs.
 *
 * @param templates everything that is not the control plane's own, Namespaces and PriorityClasses included
 * @param setAside the policies and overrides that cannot be read
 * @param rooms by cluster, what is left beside the bindings' present shares, where more is known than its status says
 */
@RecordBuilder
public record Snapshot(
        List<Cluster> clusters,
        List<Policy> policies,
        List<OverridePolicy> overrides,
        List<Customization> customizations,
        List<Unstructured> templates,
        List<Binding> bindings,
        List<Work> works,
        List<Quota> quotas,
        List<DriftPolicy> driftPolicies,
        List<RolloutPolicy> rolloutPolicies,
        List<RolloutRecord> rollouts,
        List<DeletionBudget> budgets,
        List<RebalancePolicy> rebalancePolicies,
        List<Unreadable> setAside,
        Map<String, Room> rooms,
        Horizon horizon)
        implements SnapshotBuilder.With {
    public static final Snapshot EMPTY = of(List.of());

    /** Sorts objects by their kind. */
    public static Snapshot of(Collection<? extends ApiObject> objects) {
        return new Snapshot(
                only(Cluster.class, objects),
                only(Policy.class, objects),
                only(OverridePolicy.class, objects),
                only(Customization.class, objects),
                only(Unstructured.class, objects),
                only(Binding.class, objects),
                only(Work.class, objects),
                only(Quota.class, objects),
                only(DriftPolicy.class, objects),
                only(RolloutPolicy.class, objects),
                only(RolloutRecord.class, objects),
                only(DeletionBudget.class, objects),
                only(RebalancePolicy.class, objects),
                List.of(),
                Map.of(),
                Horizon.FILES);
    }

    /** Every object that could be read. */
    public Stream<ApiObject> objects() {
        return Stream.<List<? extends ApiObject>>of(
                        clusters,
                        policies,
                        overrides,
                        customizations,
                        templates,
                        bindings,
                        works,
                        quotas,
                        driftPolicies,
                        rolloutPolicies,
                        rollouts,
                        budgets,
                        rebalancePolicies)
                .flatMap(List::stream);
    }

    List<Unreadable> setAside(ResourceType... types) {
        return setAside.stream()
                .filter(odd -> Stream.of(types)
                        .anyMatch(type -> type.gvk().equals(odd.id().gvk())))
                .toList();
    }

    private static <T> List<T> only(Class<T> type, Collection<? extends ApiObject> objects) {
        return objects.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
