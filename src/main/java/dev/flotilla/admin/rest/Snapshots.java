package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.detector.PolicyIndex;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.plan.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes snapshots of the caches that hold nothing of a namespace that the question is not about. */
final class Snapshots {
    private final Hub hub;

    Snapshots(Hub hub) {
        this.hub = hub;
    }

    /** What explains one template. A policy that the caller may not list is there only if it bears on the decision. */
    Snapshot around(Unstructured template, View view) {
        String namespace = template.key().namespace();
        Optional<Binding> own = hub.bindingOf(template.id())
                .filter(binding -> binding.key().namespace().equals(namespace));
        Set<Key> parents = own.stream()
                .flatMap(binding -> binding.spec().requiredBy().stream())
                .map(BindingSpec.Parent::key)
                .collect(Collectors.toSet());
        Optional<Key> claimant = Claim.on(template.metadata()).map(Claim::policy);
        var selecting = new PolicyIndex();
        List<Policy> policies = hub.policies().all().stream()
                .filter(policy -> reaches(policy, namespace::equals) || view.may(Right.list(Kinds.POLICY, "")))
                .toList();
        policies.stream().filter(policy -> !Redaction.mayRead(view, policy)).forEach(selecting::put);
        Set<Key> deciding = Stream.concat(
                        selecting.ranked(template).stream()
                                .map(match -> match.policy().key()),
                        claimant.stream())
                .collect(Collectors.toSet());
        return new Snapshot(
                hub.clusters().all(),
                policies.stream()
                        .filter(policy -> deciding.contains(policy.key()) || Redaction.mayRead(view, policy))
                        .toList(),
                hub.overrides().all().stream()
                        .filter(override -> reaches(override, namespace::equals))
                        .toList(),
                List.of(),
                Stream.concat(Stream.of(template), priorityClasses()).distinct().toList(),
                hub.bindings().all().stream()
                        .filter(binding -> binding.key().namespace().equals(namespace))
                        .filter(binding -> binding.templateId().equals(template.id())
                                || parents.contains(binding.key())
                                || binding.spec().workloadAffinityGroups() != null)
                        .toList(),
                hub.worksHolding(template.id()));
    }

    /** @param namespaces those to take in; the empty one stands for cluster-scoped templates */
    Snapshot of(Predicate<String> namespaces) {
        Stream<Unstructured> templates = hub.templates().cached().stream()
                .filter(template -> namespaces.test(template.key().namespace()));
        return new Snapshot(
                hub.clusters().all(),
                hub.policies().all().stream()
                        .filter(policy -> reaches(policy, namespaces))
                        .toList(),
                hub.overrides().all().stream()
                        .filter(override -> reaches(override, namespaces))
                        .toList(),
                List.of(),
                namespaces.test("")
                        ? templates.toList()
                        : Stream.concat(templates, priorityClasses()).toList(),
                hub.bindings().all().stream()
                        .filter(binding -> namespaces.test(binding.key().namespace()))
                        .toList(),
                List.of());
    }

    private Stream<Unstructured> priorityClasses() {
        return hub.templates().cached(Kinds.PRIORITY_CLASS.gvk()).stream();
    }

    private static boolean reaches(ApiObject policy, Predicate<String> namespaces) {
        return !policy.key().namespaced() || namespaces.test(policy.key().namespace());
    }
}
