package dev.flotilla.detector;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.kube.client.Versions;
import dev.flotilla.matching.ResourceSelectors;
import dev.flotilla.matching.SelectorIndex;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The policies in force, found by the templates that they select. Thread-safe. */
public final class PolicyIndex {
    private static final Comparator<Match> RANK = Comparator.<Match, Boolean>comparing(
                    match -> !match.policy().key().namespaced())
            .thenComparing(match -> -(long) match.policy().spec().priority())
            .thenComparing(match -> -match.specificity())
            .thenComparing(match -> match.policy().name());

    /**
     * A policy that selects a template.
     *
     * @param specificity 3 by name, 2 by labels, 1 by kind
     * @param specVersion the resource version at which the policy's present spec was first seen
     */
    public record Match(Policy policy, int specificity, long specVersion) {}

    private record Entry(Policy policy, long specVersion) {}

    private final SelectorIndex<Entry> bySelector = new SelectorIndex<>();
    private final Map<Key, Entry> byKey = new ConcurrentHashMap<>();

    /** A policy that is being deleted counts as absent. */
    public void put(Policy policy) {
        Meta meta = policy.metadata();
        if (meta.terminating()) {
            remove(policy.key());
            return;
        }
        Entry known = byKey.get(policy.key());
        long specVersion = known != null
                        && known.policy().metadata().uid().equals(meta.uid())
                        && known.policy().metadata().generation() == meta.generation()
                ? known.specVersion()
                : Versions.parse(meta.resourceVersion());
        var entry = new Entry(policy, specVersion);
        byKey.put(policy.key(), entry);
        bySelector.put(policy.key(), policy.spec().resourceSelectors(), entry);
    }

    public void remove(Key policy) {
        byKey.remove(policy);
        bySelector.remove(policy);
    }

    /** The policies that select a template, the one that would win first. */
    public List<Match> ranked(Unstructured template) {
        return bySelector.matching(template.id(), template.metadata().labels()).stream()
                .map(entry -> new Match(entry.policy(), specificity(entry.policy(), template), entry.specVersion()))
                .sorted(RANK)
                .toList();
    }

    /** Zero if the policy does not select the template. */
    public static int specificity(Policy policy, Unstructured template) {
        return ResourceSelectors.specificity(
                policy.spec().resourceSelectors(),
                policy.key().namespace(),
                template.id(),
                template.metadata().labels());
    }
}
