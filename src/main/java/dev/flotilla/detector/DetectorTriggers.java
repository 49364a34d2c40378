package dev.flotilla.detector;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.DependencyRecord;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the templates that each change concerns. Every index is updated before any listener runs, so of a template
 * and a policy that arrive together, at least one sees the other.
 */
final class DetectorTriggers {
    private final Templates templates;
    private final Store<Policy> policies;
    private final Store<OverridePolicy> overrides;
    private final Bindings bindings;
    private final Works works;
    private final Claims claims;

    private final WorkQueue<ObjectId> queue;

    private final Index<Policy, Key, Key> policiesByOverride;
    private final Index<Policy, String, Key> policiesByPriorityClass;
    private final Index<Binding, Key, Key> dependenciesByParent;

    DetectorTriggers(
            Templates templates,
            Store<Policy> policies,
            Store<OverridePolicy> overrides,
            Bindings bindings,
            Works works,
            Claims claims,
            WorkQueue<ObjectId> queue) {
        this.templates = templates;
        this.policies = policies;
        this.overrides = overrides;
        this.bindings = bindings;
        this.works = works;
        this.claims = claims;

        this.queue = queue;

        policiesByOverride = policies.index(policy -> policy.spec().dependentOverrides().stream()
                .map(name -> new Key(policy.key().namespace(), name))
                .toList());
        policiesByPriorityClass =
                policies.index(policy -> Stream.ofNullable(policy.spec().schedulePriority())
                        .map(Policy.SchedulePriority::priorityClassName)
                        .toList());
        dependenciesByParent = bindings.index(binding -> binding.spec().requiredBy().stream()
                .map(BindingSpec.Parent::key)
                .toList());
    }

    void watch() {
        templates.onChange(change -> {
            ObjectId id = change.latest().id();
            if (change.after() != null && !change.statusOnly() && !change.writtenBy(queue, id)) {
                queue.add(id, change.lane());
            }
        });
        templates.onChange(
                Kinds.PRIORITY_CLASS,
                change -> policies.peek(
                                policiesByPriorityClass.get(change.latest().name()))
                        .forEach(policy -> wakeSelected(policy, change.lane())));
        policies.onChange(this::onPolicy);
        overrides.onChange(change -> {
            if (change.before() == null || change.after() == null) {
                policies.peek(policiesByOverride.get(change.latest().key()))
                        .forEach(policy -> wakeSelected(policy, change.lane()));
            }
        });
        bindings.onChange(this::onBinding);
        works.onChange(this::onWork);
    }

    private void onWork(Change<Work> change) {
        Work work = change.latest();
        Key binding = work.binding().orElse(null);
        if (binding == null) {
            return;
        }
        if (change.before() == null || change.after() == null) {
            // Which former parents count depends on where the object itself is.
            bindings.peek(binding)
                    .filter(own -> !own.spec().requiredBy().isEmpty())
                    .ifPresent(own -> queue.add(own.templateId(), change.lane().atMost(Lane.STATUS)));
        }
        if (change.after() == null) {
            wakeDependencies(binding, change.lane());
        } else {
            // The copy may have moved on from what its template no longer names.
            for (Binding dependency : bindings.peek(dependenciesByParent.get(binding))) {
                templates
                        .peek(dependency.templateId())
                        .filter(object -> bindings.peek(binding)
                                .filter(parent -> DependencyRecord.refersTo(parent, object))
                                .isEmpty())
                        .ifPresent(
                                object -> queue.add(object.id(), change.lane().atMost(Lane.STATUS)));
            }
        }
    }

    private void onPolicy(Change<Policy> change) {
        if (change.affects(policy -> List.of(
                policy.spec(),
                policy.permanentId(),
                policy.metadata().terminating(),
                policy.metadata().annotation(Annotations.DUPLICATED_STATUS)))) {
            change.versions().forEach(policy -> wakeSelected(policy, change.lane()));
            queue.addAll(claims.of(change.latest().key()), change.lane());
        }
    }

    private void onBinding(Change<Binding> change) {
        if (change.statusOnly()) {
            return;
        }
        ObjectId template = change.latest().templateId();
        if (!change.writtenBy(queue, template)) {
            queue.add(template, change.lane());
        }
        Binding after = change.after();
        if (after != null) {
            for (ResourceSelector reference : DependencyRecord.of(after)) {
                queue.addAll(
                        templates.candidates(reference, after.key().namespace()).stream()
                                .map(Unstructured::id)
                                .toList(),
                        change.lane());
            }
        }
        wakeDependencies(change.latest().key(), change.lane());
    }

    private void wakeDependencies(Key parent, Lane lane) {
        queue.addAll(
                bindings.peek(dependenciesByParent.get(parent)).stream()
                        .map(Binding::templateId)
                        .toList(),
                lane);
    }

    private void wakeSelected(Policy policy, Lane lane) {
        queue.addAll(
                policy.spec().resourceSelectors().stream()
                        .flatMap(selector ->
                                templates.candidates(selector, policy.key().namespace()).stream())
                        .filter(template -> PolicyIndex.specificity(policy, template) > 0)
                        .map(Unstructured::id)
                        .toList(),
                lane);
    }
}
