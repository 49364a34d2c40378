package dev.flotilla.detector;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the templates that each change concerns. Every index is updated before any listener runs, so of a template
 * and a policy that arrive together, at least one sees the other.
 */
final class DetectorTriggers {
    private final Hub hub;
    private final WorkQueue<ObjectId> queue;
    private final Index<Unstructured, Key, ObjectId> claimed;
    private final Index<Policy, Key, Key> policiesByOverride;
    private final Index<Policy, String, Key> policiesByPriorityClass;
    private final Index<Binding, Key, Key> dependenciesByParent;

    DetectorTriggers(Hub hub, WorkQueue<ObjectId> queue, Index<Unstructured, Key, ObjectId> claimed) {
        this.hub = hub;
        this.queue = queue;
        this.claimed = claimed;
        policiesByOverride = hub.policies()
                .index(policy -> policy.spec().dependentOverrides().stream()
                        .map(name -> new Key(policy.key().namespace(), name))
                        .toList());
        policiesByPriorityClass = hub.policies()
                .index(policy -> Stream.ofNullable(policy.spec().schedulePriority())
                        .map(Policy.SchedulePriority::priorityClassName)
                        .toList());
        dependenciesByParent = hub.bindings()
                .index(binding -> binding.spec().requiredBy().stream()
                        .map(BindingSpec.Parent::key)
                        .toList());
    }

    void install() {
        hub.templates().onChange(change -> {
            if (change.after() != null && !change.statusOnly()) {
                queue.add(
                        change.latest().id(),
                        onlyClaimed(change) ? change.lane().atMost(Lane.STATUS) : change.lane());
            }
        });
        hub.templates()
                .onChange(
                        Kinds.PRIORITY_CLASS,
                        change -> hub.policies()
                                .peek(policiesByPriorityClass.get(
                                        change.latest().name()))
                                .forEach(policy -> wakeSelected(policy, change.lane())));
        hub.policies().onChange(this::onPolicy);
        hub.overrides().onChange(change -> {
            if (change.before() == null || change.after() == null) {
                hub.policies()
                        .peek(policiesByOverride.get(change.latest().key()))
                        .forEach(policy -> wakeSelected(policy, change.lane()));
            }
        });
        hub.bindings().onChange(this::onBinding);
        hub.works().onChange(change -> {
            if (change.after() == null) {
                change.latest().binding().ifPresent(parent -> wakeDependencies(parent, change.lane()));
            }
        });
    }

    /** A first claim is nearly always the detector's own work, so a second look can wait. */
    private static boolean onlyClaimed(Change<Unstructured> change) {
        Unstructured before = change.before();
        return before != null
                && Claim.on(before.metadata()).isEmpty()
                && Claim.on(change.latest().metadata()).isPresent()
                && !change.affects(Unstructured::digest);
    }

    private void onPolicy(Change<Policy> change) {
        if (change.affects(policy ->
                List.of(policy.spec(), policy.permanentId(), policy.metadata().terminating()))) {
            change.versions().forEach(policy -> wakeSelected(policy, change.lane()));
            wake(claimed.get(change.latest().key()), change.lane());
        }
    }

    private void onBinding(Change<Binding> change) {
        if (change.statusOnly()) {
            return;
        }
        // A new binding is nearly always the detector's own work. At worst it is one that a reply never told us of.
        queue.add(
                change.latest().templateId(),
                change.before() == null ? change.lane().atMost(Lane.STATUS) : change.lane());
        Binding after = change.after();
        if (after != null) {
            for (ResourceSelector reference : Dependencies.of(after)) {
                wake(
                        hub.templates().candidates(reference, after.key().namespace()).stream()
                                .map(Unstructured::id)
                                .toList(),
                        change.lane());
            }
        }
        wakeDependencies(change.latest().key(), change.lane());
    }

    private void wakeDependencies(Key parent, Lane lane) {
        wake(
                hub.bindings().peek(dependenciesByParent.get(parent)).stream()
                        .map(Binding::templateId)
                        .toList(),
                lane);
    }

    private void wakeSelected(Policy policy, Lane lane) {
        wake(
                policy.spec().resourceSelectors().stream()
                        .flatMap(selector -> hub
                                .templates()
                                .candidates(selector, policy.key().namespace())
                                .stream())
                        .filter(template -> PolicyIndex.specificity(policy, template) > 0)
                        .map(Unstructured::id)
                        .toList(),
                lane);
    }

    private void wake(List<ObjectId> templates, Lane lane) {
        queue.addAll(templates, lane);
    }
}
