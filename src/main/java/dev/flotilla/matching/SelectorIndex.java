package dev.flotilla.matching;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.core.ResourceSelector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the owners whose selectors match an object, without looking at the others. Thread-safe.
 *
 * <p>Each selector is filed in a tree, under the path of facts that it requires: kind and namespace, then its name or
 * each of its labels. A search follows only the facts that are true of the object. Negative requirements cannot be
 * filed, so selectors that differ in nothing else are checked one by one.
 */
public final class SelectorIndex<T> {
    /** Several {@code In} requirements multiply a selector's paths; those that would pass this are only checked. */
    private static final int MOST_PATHS = 256;

    private sealed interface Fact {}

    private record Scope(String groupKind, String namespace) implements Fact {}

    private record Named(String name) implements Fact {}

    private record Labelled(String key, String value) implements Fact {}

    private record HasLabel(String key) implements Fact {}

    private record Entry<T>(List<ResourceSelector> selectors, T value) {}

    private static final class Node {
        final Map<Fact, Node> children = new HashMap<>();
        final Set<Key> owners = new HashSet<>();
    }

    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private final Map<Key, Entry<T>> entries = new HashMap<>();
    private final Node root = new Node();

    /** Replaces what the owner had. A namespaced owner matches only in its own namespace. */
    public void put(Key owner, List<ResourceSelector> selectors, T value) {
        lock.writeLock().lock();
        try {
            remove(owner);
            entries.put(owner, new Entry<>(List.copyOf(selectors), value));
            for (List<Fact> path : paths(owner, selectors)) {
                Node node = root;
                for (Fact fact : path) {
                    node = node.children.computeIfAbsent(fact, ignored -> new Node());
                }
                node.owners.add(owner);
            }
        } finally {
            lock.writeLock().unlock();
        }
    }

    public void remove(Key owner) {
        lock.writeLock().lock();
        try {
            Entry<T> old = entries.remove(owner);
            if (old != null) {
                paths(owner, old.selectors()).forEach(path -> unfile(root, path, owner));
            }
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** The value of each owner that selects the object, once, in the order of the owners' keys. */
    public List<T> matching(ObjectId object, Map<String, String> labels) {
        var facts = new ArrayList<Fact>(2 * labels.size() + 1);
        facts.add(new Named(object.name()));
        labels.forEach((key, value) -> {
            facts.add(new Labelled(key, value));
            facts.add(new HasLabel(key));
        });
        lock.readLock().lock();
        try {
            var owners = new TreeSet<Key>();
            collect(root.children.get(new Scope(object.gvk().groupKind(), "")), facts, owners);
            if (!object.namespace().isEmpty()) {
                collect(root.children.get(new Scope(object.gvk().groupKind(), object.namespace())), facts, owners);
            }
            var values = new ArrayList<T>(owners.size());
            for (Key owner : owners) {
                Entry<T> entry = Objects.requireNonNull(entries.get(owner));
                if (ResourceSelectors.specificity(entry.selectors(), owner.namespace(), object, labels) > 0) {
                    values.add(entry.value());
                }
            }
            return values;
        } finally {
            lock.readLock().unlock();
        }
    }

    private static void collect(@Nullable Node node, List<Fact> facts, Set<Key> owners) {
        if (node == null) {
            return;
        }
        owners.addAll(node.owners);
        if (!node.children.isEmpty()) {
            facts.forEach(fact -> collect(node.children.get(fact), facts, owners));
        }
    }

    private static void unfile(Node node, List<Fact> path, Key owner) {
        if (path.isEmpty()) {
            node.owners.remove(owner);
            return;
        }
        Node child = node.children.get(path.get(0));
        if (child != null) {
            unfile(child, path.subList(1, path.size()), owner);
            if (child.owners.isEmpty() && child.children.isEmpty()) {
                node.children.remove(path.get(0));
            }
        }
    }

    private static List<List<Fact>> paths(Key owner, List<ResourceSelector> selectors) {
        var all = new ArrayList<List<Fact>>();
        for (ResourceSelector selector : selectors) {
            String namespace = owner.namespaced() ? owner.namespace() : selector.namespace();
            List<List<Fact>> paths = List.of(List.of(new Scope(selector.gvk().groupKind(), namespace)));
            for (List<Fact> choices : requirements(selector)) {
                if (paths.size() == 1 || (long) paths.size() * choices.size() <= MOST_PATHS) {
                    paths = extend(paths, choices);
                }
            }
            all.addAll(paths);
        }
        return all;
    }

    /** Each element lists facts of which one must be true. */
    private static List<List<Fact>> requirements(ResourceSelector selector) {
        if (!selector.name().isEmpty()) {
            return List.of(List.of(new Named(selector.name())));
        }
        var required = new ArrayList<List<Fact>>();
        LabelSelector labels = selector.labelSelector();
        if (labels != null) {
            new TreeMap<>(labels.matchLabels())
                    .forEach((key, value) -> required.add(List.of(new Labelled(key, value))));
            for (Requirement requirement : labels.matchExpressions()) {
                if (requirement.operator().equals("In")) {
                    required.add(requirement.values().stream()
                            .<Fact>map(value -> new Labelled(requirement.key(), value))
                            .toList());
                } else if (requirement.operator().equals("Exists")) {
                    required.add(List.of(new HasLabel(requirement.key())));
                }
            }
        }
        return required;
    }

    private static List<List<Fact>> extend(List<List<Fact>> paths, List<Fact> choices) {
        return paths.stream()
                .flatMap(path -> choices.stream()
                        .map(choice ->
                                Stream.concat(path.stream(), Stream.of(choice)).toList()))
                .toList();
    }
}
