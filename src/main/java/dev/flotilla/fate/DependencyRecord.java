package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.interpreter.Source;
import dev.flotilla.matching.LabelSelectors;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/**
 * What a workload refers to, as its binding records it. Being stored, it does not depend on an interpreter that is
 * broken, not yet loaded or deleted.
 */
public final class DependencyRecord {
    private DependencyRecord() {}

    /** What a binding refers to, confined to its own namespace. */
    public static List<ResourceSelector> of(Binding parent) {
        String recorded = parent.metadata().annotation(Annotations.DEPENDENCIES);
        if (recorded.isEmpty()
                || !parent.spec().propagateDeps()
                || !parent.key().namespaced()) {
            return List.of();
        }
        return within(parent.key().namespace(), parse(recorded));
    }

    /** Terms under which to index a parent, so that {@link #termsOf(ObjectId)} finds it. */
    public static List<String> termsOf(Binding parent) {
        return of(parent).stream()
                .map(reference -> term(reference.gvk(), parent.key().namespace(), reference.name()))
                .distinct()
                .toList();
    }

    /** Terms under which an object's possible parents are indexed. */
    public static List<String> termsOf(ObjectId object) {
        return List.of(
                term(object.gvk(), object.namespace(), object.name()), term(object.gvk(), object.namespace(), ""));
    }

    /**
     * The binding with what the interpreter says now. What a user's script has named stays when the script is deleted,
     * since nothing else knows of it; only a script's answer, or switching {@code propagateDeps} off, takes it back.
     *
     * @param source who answers for the kind; empty if nobody does
     */
    public static Binding record(Binding parent, Optional<Source> source, Supplier<List<ResourceSelector>> answer) {
        Meta meta = parent.metadata();
        if (!parent.spec().propagateDeps() || !parent.key().namespaced()) {
            return parent.withMetadata(meta.withAnnotation(Annotations.DEPENDENCIES, "")
                    .withAnnotation(Annotations.SCRIPTED_DEPENDENCIES, "")
                    .withoutFinalizer(Finalizers.DEPENDENCIES));
        }
        if (source.isEmpty()) {
            return parent;
        }
        List<ResourceSelector> references = answer.get();
        if (source.get().isUsers()) {
            meta = with(meta, Annotations.SCRIPTED_DEPENDENCIES, references);
        } else {
            references = Stream.concat(
                            references.stream(), parse(meta.annotation(Annotations.SCRIPTED_DEPENDENCIES)).stream())
                    .distinct()
                    .toList();
        }
        return parent.withMetadata(
                with(meta, Annotations.DEPENDENCIES, references).withFinalizer(Finalizers.DEPENDENCIES));
    }

    public static boolean refersTo(Binding parent, Unstructured object) {
        return parent.key().namespace().equals(object.key().namespace()) && names(of(parent), object);
    }

    /** Whether one of the references of a workload in the object's namespace is to it. */
    public static boolean names(List<ResourceSelector> references, Unstructured object) {
        return within(object.key().namespace(), references).stream()
                .filter(reference ->
                        reference.gvk().groupKind().equals(object.gvk().groupKind()))
                .anyMatch(reference -> reference.name().isEmpty()
                        ? reference.labelSelector() != null
                                && LabelSelectors.matches(
                                        reference.labelSelector(),
                                        object.metadata().labels())
                        : reference.name().equals(object.name()));
    }

    private static List<ResourceSelector> within(String namespace, List<ResourceSelector> references) {
        return references.stream()
                .filter(reference ->
                        reference.namespace().isEmpty() || reference.namespace().equals(namespace))
                .toList();
    }

    /** Another order is not worth a write. */
    private static Meta with(Meta meta, String annotation, List<ResourceSelector> references) {
        String recorded = meta.annotation(annotation);
        boolean same = !recorded.isEmpty() && Set.copyOf(parse(recorded)).equals(Set.copyOf(references));
        return same ? meta : meta.withAnnotation(annotation, Json.text(references));
    }

    private static String term(Gvk kind, String namespace, String name) {
        return kind.groupKind() + "/" + namespace + "/" + name;
    }

    /** Nothing for an annotation that someone has mangled; the parent's next refresh writes it again. */
    private static List<ResourceSelector> parse(String recorded) {
        if (recorded.isEmpty()) {
            return List.of();
        }
        try {
            ResourceSelector[] references = Json.MAPPER.readValue(recorded, ResourceSelector[].class);
            return references == null
                    ? List.of()
                    : Stream.of(references).filter(Objects::nonNull).toList();
        } catch (JacksonException mangled) {
            return List.of();
        }
    }
}
