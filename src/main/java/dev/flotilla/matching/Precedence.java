package dev.flotilla.matching;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.Selecting;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the one policy of a kind that governs a template. A cluster-wide one wins, so that a tenant cannot step around
 * the platform's; then the closer match, then the first name. Thread-safe.
 */
public final class Precedence<T extends Selecting> {
    private final SelectorIndex<T> index = new SelectorIndex<>();

    public static <T extends Selecting> Precedence<T> among(Collection<T> policies) {
        var precedence = new Precedence<T>();
        policies.forEach(precedence::put);
        return precedence;
    }

    /** Replaces the policy of that key. One that is being deleted counts as absent. */
    public void put(T policy) {
        if (policy.metadata().terminating()) {
            remove(policy.key());
        } else {
            index.put(policy.key(), policy.resourceSelectors(), policy);
        }
    }

    public void remove(Key policy) {
        index.remove(policy);
    }

    public Optional<T> governing(ObjectId template, Map<String, String> labels) {
        return index.matching(template, labels).stream()
                .min(Comparator.<T, Boolean>comparing(policy -> policy.key().namespaced())
                        .thenComparing(policy -> -ResourceSelectors.specificity(
                                policy.resourceSelectors(), policy.key().namespace(), template, labels))
                        .thenComparing(ApiObject::name));
    }
}
