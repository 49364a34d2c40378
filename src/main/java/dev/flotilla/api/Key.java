package dev.flotilla.api;

import java.util.Comparator;

/** An object's place within its kind. The namespace is empty for a cluster-scoped object. */
public record Key(String namespace, String name) implements Comparable<Key> {
    private static final Comparator<Key> ORDER =
            Comparator.comparing(Key::namespace).thenComparing(Key::name);

    public static Key clusterScoped(String name) {
        return new Key("", name);
    }

    public boolean namespaced() {
        return !namespace.isEmpty();
    }

    @Override
    public int compareTo(Key other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return namespaced() ? namespace + "/" + name : name;
    }
}
