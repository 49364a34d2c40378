package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.ClusterAffinity;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.state.Cause;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Explains a template to a reader who may lack rights. Without the Clusters or the claiming policy no decision can be
 * made again, so the account is then the one that the hub has recorded.
 */
public final class TenantExplainer {
    /** Without any of these, a Work cannot be told to be current. */
    private static final Set<ResourceType> BEHIND_WORKS =
            Set.of(Kinds.WORK, Kinds.CLUSTER, Kinds.OVERRIDE, Kinds.CLUSTER_OVERRIDE);

    private final Planner planner;
    private final Set<ResourceType> unread;

    /** For a reader who may not list the kinds in {@code unread}. */
    public TenantExplainer(Planner planner, Set<ResourceType> unread) {
        this.planner = planner;
        this.unread = Set.copyOf(unread);
    }

    /** The snapshot is as for {@link Explainer}, and must hold the template. */
    public Explanation explain(Snapshot snapshot, ObjectId id, Instant now) {
        Unstructured template = snapshot.templates().stream()
                .filter(each -> each.id().equals(id))
                .findFirst()
                .orElseThrow();
        Optional<Key> hiddenPolicy = Claim.on(template.metadata())
                .map(Claim::policy)
                .filter(policy -> !policy.namespaced() && unread.contains(Kinds.CLUSTER_POLICY));
        var explainer = new Explainer(
                planner, new Sight(true, Collections.disjoint(unread, BEHIND_WORKS), hiddenPolicy.isEmpty()));
        if (hiddenPolicy.isEmpty() && !unread.contains(Kinds.CLUSTER)) {
            return explainer.explain(snapshot, id, now).orElseThrow();
        }
        Snapshot known = unread.contains(Kinds.CLUSTER) ? withNamesForClusters(snapshot, id) : snapshot;
        // A claim is kept, so no policy in sight may seem to take it over.
        Plan plan = planner.asRecorded(
                known.withTemplates(List.of(template))
                        .withPolicies(hiddenPolicy.isPresent() ? List.of() : known.policies()),
                now);
        Outcome outcome = plan.outcome(id).orElseThrow();
        Explanation seen =
                explainer.explain(plan, snapshot, id).orElseThrow().withScheduling(scheduling(outcome.binding()));
        return hiddenPolicy.map(policy -> heldBy(policy, seen, template)).orElse(seen);
    }

    private static Explanation heldBy(Key policy, Explanation seen, Unstructured template) {
        String kind = Kinds.CLUSTER_POLICY.gvk().kind();
        Explanation held = seen.withPolicy(kind + " " + policy)
                .withPolicies(List.of(new Explanation.PolicyVerdict(
                        kind, policy, Explanation.Standing.WON, "it has claimed the template; you may not read it")));
        Cause unbound = Advice.ofClaimed(template);
        return seen.binding() != null
                ? held
                : held.withState(unbound.state())
                        .withSummary(unbound.text())
                        .withNext(unbound.next())
                        .withCauses(List.of(unbound));
    }

    /** The clusters that the binding names, and the overrides that can be judged by a name. */
    private static Snapshot withNamesForClusters(Snapshot snapshot, ObjectId template) {
        ClusterSpec unknown = Json.read(Json.object(), ClusterSpec.class);
        List<Cluster> named = snapshot.bindings().stream()
                .filter(binding -> binding.templateId().equals(template))
                .flatMap(binding -> Stream.concat(
                        binding.spec().holders().stream(),
                        binding.status().aggregatedStatus().stream().map(MemberStatus::clusterName)))
                .distinct()
                .map(name -> new Cluster(Meta.named(Key.clusterScoped(name)), unknown, ClusterStatus.EMPTY))
                .toList();
        return snapshot.withClusters(named)
                .withOverrides(snapshot.overrides().stream()
                        .filter(TenantExplainer::targetsByName)
                        .toList());
    }

    /** Whether an override can be judged without the Clusters. If not, it is left out of the account. */
    public static boolean targetsByName(OverridePolicy override) {
        return isByName(override.spec().targetCluster())
                && override.spec().overrideRules().stream().allMatch(rule -> isByName(rule.targetCluster()));
    }

    private static boolean isByName(@Nullable ClusterAffinity target) {
        return target == null || (target.labelSelector() == null && target.fieldSelector() == null);
    }

    private Explanation.@Nullable Scheduling scheduling(@Nullable Binding binding) {
        Placement placement = binding == null ? null : binding.spec().placement();
        if (binding == null || placement == null) {
            return null;
        }
        Optional<Condition> scheduled = Condition.find(binding.status().conditions(), BindingStatus.SCHEDULED);
        String lacking = Stream.of(Kinds.CLUSTER, Kinds.CLUSTER_POLICY)
                .filter(unread::contains)
                .map(ResourceType::plural)
                .collect(Collectors.joining(" or "));
        return new Explanation.Scheduling(
                scheduled.filter(Condition::holds).isPresent(),
                scheduled.map(Condition::reason).orElse(""),
                scheduled.map(Condition::message).orElse(""),
                "as its binding records it, since you may not list " + lacking,
                placement.divided() ? "Divided" : "Duplicated",
                binding.status().schedulerObservingAffinityName(),
                List.of());
    }
}
