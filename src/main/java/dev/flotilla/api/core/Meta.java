package dev.flotilla.api.core;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An object's metadata, less its managed fields. */
@RecordBuilder
public record Meta(
        String namespace,
        String name,
        String uid,
        String resourceVersion,
        long generation,
        @Nullable Instant creationTimestamp,
        @Nullable Instant deletionTimestamp,
        Map<String, String> labels,
        Map<String, String> annotations,
        List<String> finalizers,
        List<Owner> ownerReferences)
        implements MetaBuilder.With {

    public record Owner(
            String apiVersion, String kind, String name, String uid, boolean controller, boolean blockOwnerDeletion) {
        public static Owner controller(Gvk kind, Meta owner) {
            return new Owner(kind.apiVersion(), kind.kind(), owner.name(), owner.uid(), true, true);
        }
    }

    public Meta {
        // Compact, since the caches hold very many of these.
        labels = Map.copyOf(labels);
        annotations = Map.copyOf(annotations);
        finalizers = List.copyOf(finalizers);
        ownerReferences = List.copyOf(ownerReferences);
    }

    public static Meta named(Key key) {
        return new Meta(key.namespace(), key.name(), "", "", 0, null, null, Map.of(), Map.of(), List.of(), List.of());
    }

    public Key key() {
        return new Key(namespace, name);
    }

    public boolean terminating() {
        return deletionTimestamp != null;
    }

    /** Whether the object certainly differs from that earlier version in nothing but status. */
    public boolean onlyStatusChangedSince(Meta earlier) {
        return generation > 0 && equals(earlier.withResourceVersion(resourceVersion));
    }

    /** Empty if absent. */
    public String label(String key) {
        return labels.getOrDefault(key, "");
    }

    /** Empty if absent. */
    public String annotation(String key) {
        return annotations.getOrDefault(key, "");
    }

    /** Sets a label; an empty value removes it. */
    public Meta withLabel(String key, String value) {
        return withLabels(with(labels, key, value));
    }

    /** Sets an annotation; an empty value removes it. */
    public Meta withAnnotation(String key, String value) {
        return withAnnotations(with(annotations, key, value));
    }

    public Meta withFinalizer(String finalizer) {
        return finalizers.contains(finalizer)
                ? this
                : withFinalizers(
                        Stream.concat(finalizers.stream(), Stream.of(finalizer)).toList());
    }

    public Meta withoutFinalizer(String finalizer) {
        return withFinalizers(
                finalizers.stream().filter(each -> !each.equals(finalizer)).toList());
    }

    private static Map<String, String> with(Map<String, String> entries, String key, String value) {
        if (value.isEmpty() ? !entries.containsKey(key) : value.equals(entries.get(key))) {
            return entries;
        }
        var changed = new HashMap<>(entries);
        changed.compute(key, (ignored, old) -> value.isEmpty() ? null : value);
        return changed;
    }
}
