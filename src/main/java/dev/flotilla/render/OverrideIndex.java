package dev.flotilla.render;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.matching.SelectorIndex;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The override policies, found by the objects that they select. Thread-safe. */
public final class OverrideIndex {
    private final SelectorIndex<OverridePolicy> selective = new SelectorIndex<>();

    /** The namespaced ones again, less their label selectors: a cluster-scoped override may change an object's labels. */
    private final SelectorIndex<OverridePolicy> whateverLabels = new SelectorIndex<>();

    private final Supplier<List<Unreadable>> setAside;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    /** The policies without selectors, by namespace and then by name. */
    private final Map<String, Map<String, OverridePolicy>> universal = new HashMap<>();

    /** @param setAside the override policies that cannot be read */
    public OverrideIndex(Supplier<List<Unreadable>> setAside) {
        this.setAside = setAside;
    }

    /** One that follows the hub's cache. */
    public static OverrideIndex of(Store<OverridePolicy> overrides) {
        var index = new OverrideIndex(overrides::unreadable);
        overrides.indexWith(change -> {
            if (change.after() == null) {
                index.remove(change.latest().key());
            } else {
                index.put(change.latest());
            }
            index.listeners.forEach(Runnable::run);
        });
        return index;
    }

    /** Hears of each change on the hub. */
    void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** Replaces the policy of that key. One that is being deleted counts as absent. */
    public synchronized void put(OverridePolicy policy) {
        Key key = policy.key();
        remove(key);
        if (policy.metadata().terminating()) {
            return;
        }
        if (policy.spec().resourceSelectors().isEmpty()) {
            universal
                    .computeIfAbsent(key.namespace(), ignored -> new HashMap<>())
                    .put(key.name(), policy);
        } else {
            selective.put(key, policy.spec().resourceSelectors(), policy);
            if (key.namespaced()) {
                whateverLabels.put(
                        key,
                        policy.spec().resourceSelectors().stream()
                                .map(ResourceSelector::withoutLabels)
                                .toList(),
                        policy);
            }
        }
    }

    public synchronized void remove(Key key) {
        selective.remove(key);
        whateverLabels.remove(key);
        universal.computeIfPresent(key.namespace(), (ignored, policies) -> {
            policies.remove(key.name());
            return policies.isEmpty() ? null : policies;
        });
    }

    /**
     * The template with the overrides as they are now.
     *
     * @throws RenderException if one that may apply cannot be read
     */
    public synchronized Revision revisionOf(Unstructured template) {
        ObjectId id = template.id();
        for (Unreadable odd : setAside.get()) {
            if (odd.maySelect(id)) {
                throw new RenderException(odd.problem() + ", and may apply");
            }
        }
        var policies = new TreeMap<Key, OverridePolicy>();
        Consumer<OverridePolicy> add = policy -> policies.put(policy.key(), policy);
        universal.getOrDefault("", Map.of()).values().forEach(add);
        selective.matching(id, template.metadata().labels()).forEach(add);
        if (policies.keySet().stream().anyMatch(key -> !key.namespaced())) {
            whateverLabels.matching(id, Map.of()).forEach(add);
        }
        universal.getOrDefault(id.namespace(), Map.of()).values().forEach(add);
        return new Revision(template, List.copyOf(policies.values()));
    }
}
