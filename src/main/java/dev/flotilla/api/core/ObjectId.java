package dev.flotilla.api.core;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.Comparator;
import tools.jackson.databind.JsonNode;

/** An object of any kind, by name. */
public record ObjectId(
        @JsonPropertyDescription("The object's API version.") @Required
        String apiVersion,

        @JsonPropertyDescription("The object's kind.") @Required
        String kind,

        @JsonPropertyDescription("The object's namespace, if it has one.")
        String namespace,

        @JsonPropertyDescription("The object's name.") @Required
        String name)
        implements Comparable<ObjectId> {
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
