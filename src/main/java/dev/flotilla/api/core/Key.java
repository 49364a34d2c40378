package dev.flotilla.api.core;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;

/** An object's place within its kind. The namespace is empty for a cluster-scoped object. */
public record Key(
        @JsonPropertyDescription("The object's namespace, if it has one.")
        String namespace,

        @JsonPropertyDescription("The object's name.") String name)
        implements Comparable<Key> {
    public static Key clusterScoped(String name) {
        return new Key("", name);
    }

    public boolean namespaced() {
        return !namespace.isEmpty();
    }

    @Override
    public int compareTo(Key other) {
        int byNamespace = namespace.compareTo(other.namespace);
        return byNamespace != 0 ? byNamespace : name.compareTo(other.name);
    }

    @Override
    public String toString() {
        return namespaced() ? namespace + "/" + name : name;
    }
}
