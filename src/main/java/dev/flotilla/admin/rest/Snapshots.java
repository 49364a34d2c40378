package dev.flotilla.admin.rest;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Brake;
import dev.flotilla.detector.PolicyIndex;
import dev.flotilla.fate.Containers;
import dev.flotilla.feature.hpa.HpaController;
import dev.flotilla.feature.quota.Quotas;
import dev.flotilla.feature.rollout.Rollouts;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.plan.DisruptionBudgets;
import dev.flotilla.plan.Horizon;
import dev.flotilla.plan.Mistakes;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.render.Governors;
import dev.flotilla.room.Rooms;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Takes snapshots of the caches that hold nothing of a namespace that the question is not about. */
@Component
final class Snapshots {
    private final Quotas quotas;
    private final Brake brake;
    private final Governors<RebalancePolicy> rebalancePolicies;
    private final Governors<DriftPolicy> driftPolicies;
    private final Rollouts rollouts;
    private final Templates templates;
    private final Clusters clusters;
    private final Store<Policy> policies;
    private final Store<OverridePolicy> overrides;
    private final Bindings bindings;
    private final Works works;
    private final Rooms rooms;
    private final HpaController autoscalers;

    Snapshots(
            Templates templates,
            Clusters clusters,
            Store<Policy> policies,
            Store<OverridePolicy> overrides,
            Bindings bindings,
            Works works,
            Quotas quotas,
            Brake brake,
            Governors<RebalancePolicy> rebalancePolicies,
            Governors<DriftPolicy> driftPolicies,
            Rollouts rollouts,
            Rooms rooms,
            HpaController autoscalers) {
        this.autoscalers = autoscalers;
        this.rooms = rooms;
        this.rollouts = rollouts;
        this.driftPolicies = driftPolicies;
        this.quotas = quotas;
        this.brake = brake;
        this.rebalancePolicies = rebalancePolicies;
        this.templates = templates;
        this.clusters = clusters;
        this.policies = policies;
        this.overrides = overrides;
        this.bindings = bindings;
        this.works = works;
    }

    /** What explains one template. A policy that the caller may not list is there only if it bears on the decision. */
    Snapshot around(Unstructured template, View view) {
        String namespace = template.key().namespace();
        Optional<Binding> own = bindings.of(template.id())
                .filter(binding -> binding.key().namespace().equals(namespace));
        Set<Key> parents = own.stream()
                .flatMap(binding -> binding.spec().requiredBy().stream())
                .map(BindingSpec.Parent::key)
                .collect(Collectors.toSet());
        Optional<Key> claimant = Claim.on(template.metadata()).map(Claim::policy);
        var selecting = new PolicyIndex();
        List<Policy> reaching = reaching(policies, namespace::equals);
        reaching.stream().filter(policy -> !Redaction.mayRead(view, policy)).forEach(selecting::put);
        Set<Key> deciding = Stream.concat(
                        selecting.ranked(template).stream()
                                .map(match -> match.policy().key()),
                        claimant.stream())
                .collect(Collectors.toSet());
        List<Quota> limits = quotasIn(namespace::equals);
        List<ObjectId> dependencies = own.map(Mistakes::dependenciesOf).orElse(List.of());
        List<Gvk> counterparts = DisruptionBudgets.counterpartsOf(template.gvk());
        ObjectId itsNamespace = ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(namespace));
        // What its mistakes are judged by.
        Stream<Unstructured> neighbours = Stream.concat(
                        Stream.concat(dependencies.stream(), Stream.of(itsNamespace))
                                .flatMap(id -> templates.peek(id).stream()),
                        counterparts.stream()
                                .flatMap(kind -> templates
                                        .candidates(
                                                new ResourceSelector(
                                                        kind.apiVersion(), kind.kind(), namespace, "", null),
                                                namespace)
                                        .stream()))
                .filter(each -> view.mayList(each.id()));
        boolean draining = clusters.readable().stream().anyMatch(Cluster::draining);
        Predicate<Binding> bearsOnIt = binding -> binding.templateId().equals(template.id())
                || parents.contains(binding.key())
                || counterparts.contains(binding.templateId().gvk())
                || binding.spec().workloadAffinityGroups() != null
                || !limits.isEmpty()
                || draining
                || binding.templateId().gvk().equals(Kinds.CLAIM.gvk());
        // Only their number shows: they decide whether a CRD or a Namespace may leave a cluster.
        Predicate<ObjectId> content =
                Containers.isContainer(template.id()) ? Containers.contentOf(template.tree()) : object -> false;
        return new Snapshot(
                clusters.readable(),
                reaching.stream()
                        .filter(policy -> deciding.contains(policy.key()) || Redaction.mayRead(view, policy))
                        .toList(),
                reaching(overrides, namespace::equals),
                List.of(),
                Stream.of(Stream.of(template), priorityClasses(), neighbours, autoscalersOf(template, view))
                        .flatMap(Function.identity())
                        .distinct()
                        .toList(),
                bindings.readable().stream()
                        .filter(binding -> content.test(binding.templateId())
                                || (binding.key().namespace().equals(namespace) && bearsOnIt.test(binding)))
                        .toList(),
                Stream.of(template.id(), itsNamespace)
                        .flatMap(id -> works.holding(id).stream())
                        .toList(),
                limits,
                reaching(driftPolicies, namespace::equals),
                reaching(rollouts.policies(), namespace::equals),
                rollouts.recordOf(template.id()).stream().toList(),
                List.of(),
                reaching(rebalancePolicies, namespace::equals),
                setAside(namespace::equals),
                rooms.ifKept(),
                horizon(id -> dependencies.contains(id) && view.mayList(id)));
    }

    /** @param namespaces those to take in; the empty one stands for cluster-scoped templates */
    Snapshot of(Predicate<String> namespaces, View view) {
        Stream<Unstructured> within = templates.cached().stream()
                .filter(template -> namespaces.test(template.key().namespace()));
        return new Snapshot(
                clusters.readable(),
                reaching(policies, namespaces),
                reaching(overrides, namespaces),
                List.of(),
                namespaces.test("")
                        ? within.toList()
                        : Stream.concat(within, priorityClasses()).toList(),
                bindings.readable().stream()
                        .filter(binding -> namespaces.test(binding.key().namespace()))
                        .toList(),
                namespaces.test("") ? worksOfRefusedNamespaces() : List.of(),
                quotasIn(namespaces),
                reaching(driftPolicies, namespaces),
                reaching(rollouts.policies(), namespaces),
                rollouts.records().readable().stream()
                        .filter(record ->
                                namespaces.test(record.spec().template().namespace()))
                        .toList(),
                brake.budgets().readable(),
                reaching(rebalancePolicies, namespaces),
                setAside(namespaces),
                rooms.ifKept(),
                horizon(view::mayList));
    }

    private Stream<Unstructured> autoscalersOf(Unstructured template, View view) {
        Gvk kind = Kinds.FEDERATED_HPA.gvk();
        return autoscalers.of(template.id()).stream()
                .map(autoscaler -> Unstructured.of(Json.tree(autoscaler)
                        .put("apiVersion", kind.apiVersion())
                        .put("kind", kind.kind())))
                .filter(autoscaler -> view.mayList(autoscaler.id()));
    }

    Set<Gvk> served() {
        return templates.kinds().stream().map(served -> served.type().gvk()).collect(Collectors.toSet());
    }

    /** Whether a dependency exists is told only to those who could look. Anyone can try a cluster's name. */
    private Horizon horizon(Predicate<ObjectId> told) {
        return new Horizon(served(), id -> id.gvk().equals(Kinds.CLUSTER.gvk()) || told.test(id));
    }

    /** A Namespace has no binding to say that a member refuses it. */
    private List<Work> worksOfRefusedNamespaces() {
        return templates.cached(Kinds.NAMESPACE.gvk()).stream()
                .map(namespace -> works.holding(namespace.id()))
                .filter(own -> own.stream().anyMatch(Work::refused))
                .flatMap(List::stream)
                .toList();
    }

    private List<Quota> quotasIn(Predicate<String> namespaces) {
        return quotas.readable().stream()
                .filter(quota -> namespaces.test(quota.key().namespace()))
                .toList();
    }

    private List<Unreadable> setAside(Predicate<String> namespaces) {
        return Stream.concat(policies.unreadable().stream(), overrides.unreadable().stream())
                .filter(odd -> odd.id().namespace().isEmpty()
                        || namespaces.test(odd.id().namespace()))
                .toList();
    }

    private Stream<Unstructured> priorityClasses() {
        return templates.cached(Kinds.PRIORITY_CLASS.gvk()).stream();
    }

    private static <T extends ApiObject> List<T> reaching(Store<T> store, Predicate<String> namespaces) {
        return store.readable().stream()
                .filter(policy -> reaches(policy, namespaces))
                .toList();
    }

    private static boolean reaches(ApiObject policy, Predicate<String> namespaces) {
        return !policy.key().namespaced() || namespaces.test(policy.key().namespace());
    }
}
