package dev.flotilla.api.core;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.flotilla.api.json.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** An object of any kind, such as a template or a member's copy: its metadata, and the rest as bytes. */
public final class Unstructured implements ApiObject {
    /** Keys under karmada.io that users set, unlike the rest, which the control plane writes. */
    private static final Set<String> USER_KEYS =
            Set.of(Labels.SKIP_NAMESPACE, Annotations.CONFLICT_RESOLUTION, Labels.RETAIN_REPLICAS);

    private final Gvk gvk;
    private final Meta metadata;
    private final byte[] json;
    private @Nullable String digest;

    private Unstructured(Gvk gvk, Meta metadata, byte[] json) {
        this.gvk = gvk;
        this.metadata = metadata;
        this.json = json;
    }

    /** Drops the managed fields from {@code tree} unless they are needed, and keeps no reference to it. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Unstructured of(ObjectNode tree) {
        ObjectNode metadata = tree.withObjectProperty("metadata");
        Gvk gvk = Gvk.of(tree);
        if (!needsManagedFields(gvk)) {
            metadata.remove("managedFields");
        }
        // In one place, so that an object is equal whether it came in a list or alone.
        for (String field : List.of("apiVersion", "kind")) {
            Optional.ofNullable(tree.remove(field)).ifPresent(value -> tree.set(field, value));
        }
        return new Unstructured(
                new Gvk(gvk.apiVersion().intern(), gvk.kind().intern()),
                Json.read(metadata, Meta.class),
                Json.bytes(tree));
    }

    /** Nothing else tells a Service's ports that a user wrote from those that the hub allocated. */
    public static boolean needsManagedFields(Gvk kind) {
        return kind.equals(Kinds.SERVICE.gvk());
    }

    public Gvk gvk() {
        return gvk;
    }

    public ObjectId id() {
        return ObjectId.of(gvk, key());
    }

    @Override
    public Meta metadata() {
        return metadata;
    }

    /** A new tree, which the caller may change. */
    @JsonValue
    public ObjectNode tree() {
        return Json.parse(json);
    }

    /** The same object with the labels, annotations and finalizers of {@code changed}. */
    public Unstructured withMetadata(Meta changed) {
        ObjectNode tree = tree();
        ObjectNode source = Json.tree(changed);
        ObjectNode target = tree.withObjectProperty("metadata");
        for (String field : List.of("labels", "annotations", "finalizers")) {
            target.remove(field);
            if (source.has(field)) {
                target.set(field, source.get(field));
            }
        }
        return of(tree);
    }

    /** A hash of what a user writes. Status and the control plane's own marks do not change it. */
    public String digest() {
        String known = digest;
        if (known == null) {
            ObjectNode content = tree();
            content.remove("status");
            ObjectNode marks = content.putObject("metadata");
            marks.set("labels", usersEntries(metadata.labels()));
            marks.set("annotations", usersEntries(metadata.annotations()));
            known = Json.digest(content);
            digest = known;
        }
        return known;
    }

    private static ObjectNode usersEntries(Map<String, String> marks) {
        ObjectNode kept = Json.object();
        marks.forEach((key, value) -> {
            if (USER_KEYS.contains(key)
                    || !(key.contains(".karmada.io") || Annotations.NEVER_DELIVERED.contains(key))) {
                kept.put(key, value);
            }
        });
        return kept;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Unstructured that && Arrays.equals(json, that.json);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(json);
    }

    @Override
    public String toString() {
        return id().toString();
    }
}
