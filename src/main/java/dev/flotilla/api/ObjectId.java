package dev.flotilla.api;

import java.util.Comparator;
import tools.jackson.databind.JsonNode;

/** An object of any kind, by name. */
public record ObjectId(String apiVersion, String kind, String namespace, String name) implements Comparable<ObjectId> {
    private static final Comparator<ObjectId> ORDER = Comparator.comparing(ObjectId::apiVersion)
            .thenComparing(ObjectId::kind)
            .thenComparing(ObjectId::namespace)
            .thenComparing(ObjectId::name);

    public static ObjectId of(Gvk gvk, Key key) {
        return new ObjectId(gvk.apiVersion(), gvk.kind(), key.namespace(), key.name());
    }

    public static ObjectId of(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        return of(
                Gvk.of(object),
                new Key(
                        metadata.path("namespace").asString(""),
                        metadata.path("name").asString("")));
    }

    public Gvk gvk() {
        return new Gvk(apiVersion, kind);
    }

    public Key key() {
        return new Key(namespace, name);
    }

    /** The full identity, which is the same at every API version. */
    public String identity() {
        return gvk().groupKind() + "/" + namespace + "/" + name;
    }

    @Override
    public int compareTo(ObjectId other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return kind + " " + key();
    }
}
