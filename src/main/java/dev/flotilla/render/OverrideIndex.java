package dev.flotilla.render;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.matching.ResourceSelectors;
import dev.flotilla.matching.SelectorIndex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The override policies, found by the objects that they select. Thread-safe. */
public final class OverrideIndex {
    private final SelectorIndex<OverridePolicy> selective = new SelectorIndex<>();

    /** The policies without selectors, by namespace and then by name. */
    private final Map<String, Map<String, OverridePolicy>> universal = new HashMap<>();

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
        }
    }

    public synchronized void remove(Key key) {
        selective.remove(key);
        universal.computeIfPresent(key.namespace(), (ignored, policies) -> {
            policies.remove(key.name());
            return policies.isEmpty() ? null : policies;
        });
    }

    /** The policies of one namespace, or the cluster-scoped ones, in running order: the most specific writes last. */
    synchronized List<OverridePolicy> matching(String namespace, ObjectId object, Map<String, String> labels) {
        var policies =
                new ArrayList<>(universal.getOrDefault(namespace, Map.of()).values());
        for (OverridePolicy policy : selective.matching(object, labels)) {
            if (policy.key().namespace().equals(namespace)) {
                policies.add(policy);
            }
        }
        policies.sort(Comparator.comparingInt((OverridePolicy policy) -> Math.max(
                        ResourceSelectors.BY_KIND,
                        ResourceSelectors.specificity(policy.spec().resourceSelectors(), namespace, object, labels)))
                .thenComparing(OverridePolicy::name));
        return policies;
    }
}
