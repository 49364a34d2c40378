package dev.flotilla.kube.cache;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/** Objects' keys by something derived from their metadata or spec. It follows the caches whose changes it is given. */
public final class Index<T, V, K extends Comparable<K>> implements Consumer<Change<T>> {
    private final Function<T, K> keyOf;
    private final Function<T, ? extends Collection<V>> valuesOf;
    private final Map<V, NavigableSet<K>> keys = new HashMap<>();

    public Index(Function<T, K> keyOf, Function<T, ? extends Collection<V>> valuesOf) {
        this.keyOf = keyOf;
        this.valuesOf = valuesOf;
    }

    @Override
    public void accept(Change<T> change) {
        if (change.statusOnly()) {
            return;
        }
        T before = change.before();
        T after = change.after();
        Collection<V> stale = before == null ? List.of() : valuesOf.apply(before);
        Collection<V> fresh = after == null ? List.of() : valuesOf.apply(after);
        if (List.copyOf(stale).equals(List.copyOf(fresh))) {
            return;
        }
        K key = keyOf.apply(change.latest());
        synchronized (this) {
            for (V value : stale) {
                Set<K> found = keys.get(value);
                if (found != null && found.remove(key) && found.isEmpty()) {
                    keys.remove(value);
                }
            }
            fresh.forEach(value ->
                    keys.computeIfAbsent(value, ignored -> new TreeSet<>()).add(key));
        }
    }

    /** In order, so that whatever follows from them is repeatable. */
    public synchronized List<K> get(V value) {
        return List.copyOf(keys.getOrDefault(value, Collections.emptyNavigableSet()));
    }

    /** Those from one key up to another, which is left out. */
    public synchronized List<K> get(V value, K from, K to) {
        NavigableSet<K> found = keys.get(value);
        return found == null ? List.of() : List.copyOf(found.subSet(from, to));
    }

    /** The values that some object has, in no order. */
    public synchronized List<V> values() {
        return List.copyOf(keys.keySet());
    }

    /** Those under any value, in no order. */
    public synchronized List<K> all() {
        return keys.values().stream().flatMap(Set::stream).toList();
    }

    public synchronized int count(V value) {
        return keys.getOrDefault(value, Collections.emptyNavigableSet()).size();
    }
}
