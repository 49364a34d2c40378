package dev.flotilla.detector;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingSpec.Parent;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.LabelSelectors;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Decides where an object goes because workloads need it. A parent's references are stored on its binding, so an
 * interpreter that is broken or not yet loaded withdraws nothing.
 */
public final class Dependencies {
    /**
     * What the workloads that depend on one object ask of it.
     *
     * @param parents the bindings that refer to it now
     * @param entries its {@code requiredBy}: those, and former ones whose copies are still on their way out
     */
    public record Needs(List<Binding> parents, List<Parent> entries) {
        public static final Needs NONE = new Needs(List.of(), List.of());

        /** The settings on which the parents disagree. They count only if the object has no policy of its own. */
        public List<String> disagreements() {
            var fields = new ArrayList<String>();
            if (parents.stream()
                            .map(parent -> parent.spec().conflictResolution())
                            .distinct()
                            .count()
                    > 1) {
                fields.add("conflictResolution (Overwrite wins)");
            }
            if (parents.stream().map(Dependencies::preserves).distinct().count() > 1) {
                fields.add("preserveResourcesOnDeletion (true wins)");
            }
            return fields;
        }

        Binding applyTo(Binding binding) {
            if (entries.isEmpty() && binding.spec().requiredBy().isEmpty()) {
                return binding;
            }
            var labels = new HashMap<>(binding.metadata().labels());
            labels.keySet().removeIf(key -> key.startsWith(Labels.DEPENDED_BY_PREFIX));
            parents.forEach(parent -> labels.put(Names.dependedByLabel(parent.key()), parent.permanentId()));
            BindingSpec spec = binding.spec().withRequiredBy(entries);
            // While only departing parents are left, their settings still govern the copies.
            if (spec.placement() == null && (!parents.isEmpty() || entries.isEmpty())) {
                boolean overwrite = parents.stream()
                        .anyMatch(parent -> parent.spec().conflictResolution() == ConflictResolution.OVERWRITE);
                spec = spec.withConflictResolution(overwrite ? ConflictResolution.OVERWRITE : ConflictResolution.ABORT)
                        .withPreserveResourcesOnDeletion(
                                parents.isEmpty() ? null : parents.stream().anyMatch(Dependencies::preserves));
            }
            return new Binding(binding.metadata().withLabels(labels), spec, binding.status());
        }
    }

    private Dependencies() {}

    /** What a binding refers to, confined to its own namespace. */
    public static List<ResourceSelector> of(Binding parent) {
        String recorded = parent.metadata().annotation(Annotations.DEPENDENCIES);
        if (recorded.isEmpty()
                || !parent.spec().propagateDeps()
                || !parent.key().namespaced()) {
            return List.of();
        }
        return parse(recorded).stream()
                .filter(reference -> reference.namespace().isEmpty()
                        || reference.namespace().equals(parent.key().namespace()))
                .toList();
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
     * What the workloads that refer to an object ask of it.
     *
     * @param candidates bindings that may refer to the object
     * @param existing the object's own binding
     * @param stillIn the clusters in which a parent has a Work; its dependencies never leave ahead of it
     * @param alive whether a binding exists and is not being deleted
     */
    public static Needs needs(
            Unstructured object,
            Collection<Binding> candidates,
            @Nullable Binding existing,
            Function<Key, Set<String>> stillIn,
            Predicate<Key> alive) {
        List<Parent> earlier = existing == null ? List.of() : existing.spec().requiredBy();
        if (candidates.isEmpty() && earlier.isEmpty()) {
            return Needs.NONE;
        }
        var parents = new TreeMap<Key, Binding>();
        var clusters = new TreeMap<Key, SortedMap<String, TargetCluster>>();
        for (Binding candidate : candidates) {
            if (!candidate.metadata().terminating() && refersTo(candidate, object)) {
                parents.put(candidate.key(), candidate);
                clusters.put(candidate.key(), targetsOf(candidate.spec()));
            }
        }
        for (Parent entry : earlier) {
            if (parents.containsKey(entry.key()) || !alive.test(entry.key())) {
                Set<String> occupied = stillIn.apply(entry.key());
                entry.clusters().stream()
                        .filter(target -> occupied.contains(target.name()))
                        .forEach(target -> clusters.computeIfAbsent(entry.key(), ignored -> new TreeMap<>())
                                .putIfAbsent(target.name(), target));
            }
        }
        return new Needs(
                List.copyOf(parents.values()),
                clusters.entrySet().stream()
                        .map(entry -> new Parent(
                                entry.getKey().namespace(),
                                entry.getKey().name(),
                                List.copyOf(entry.getValue().values())))
                        .toList());
    }

    static Binding record(Binding parent, List<ResourceSelector> references) {
        String recorded = parent.metadata().annotation(Annotations.DEPENDENCIES);
        boolean same = !recorded.isEmpty() && Set.copyOf(parse(recorded)).equals(Set.copyOf(references));
        Meta meta = parent.metadata().withFinalizer(Finalizers.DEPENDENCIES);
        return parent.withMetadata(same ? meta : meta.withAnnotation(Annotations.DEPENDENCIES, Json.text(references)));
    }

    static Binding forget(Binding parent) {
        return parent.withMetadata(parent.metadata()
                .withAnnotation(Annotations.DEPENDENCIES, "")
                .withoutFinalizer(Finalizers.DEPENDENCIES));
    }

    private static SortedMap<String, TargetCluster> targetsOf(BindingSpec parent) {
        var targets = new TreeMap<String, TargetCluster>();
        parent.gracefulEvictionTasks().stream()
                .filter(EvictionTask::keepsCopy)
                .forEach(task -> targets.put(
                        task.fromCluster(),
                        new TargetCluster(task.fromCluster(), Objects.requireNonNullElse(task.replicas(), 0))));
        parent.clusters().forEach(target -> targets.put(target.name(), target));
        return targets;
    }

    private static boolean refersTo(Binding parent, Unstructured object) {
        return parent.key().namespace().equals(object.key().namespace())
                && of(parent).stream()
                        .anyMatch(reference ->
                                reference.gvk().groupKind().equals(object.gvk().groupKind())
                                        && (reference.name().isEmpty()
                                                ? reference.labelSelector() != null
                                                        && LabelSelectors.matches(
                                                                reference.labelSelector(),
                                                                object.metadata()
                                                                        .labels())
                                                : reference.name().equals(object.name())));
    }

    private static boolean preserves(Binding parent) {
        return Boolean.TRUE.equals(parent.spec().preserveResourcesOnDeletion());
    }

    private static String term(Gvk kind, String namespace, String name) {
        return kind.groupKind() + "/" + namespace + "/" + name;
    }

    /** Nothing for an annotation that someone has mangled; the parent's next refresh writes it again. */
    private static List<ResourceSelector> parse(String recorded) {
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
