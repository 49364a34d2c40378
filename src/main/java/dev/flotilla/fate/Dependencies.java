package dev.flotilla.fate;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Decides where an object goes because workloads need it. It stays in a cluster while any copy there may need it. */
public final class Dependencies {
    /** What is known of the workloads around an object. */
    public interface Surroundings {
        /** The bindings that may refer to it. */
        Collection<Binding> candidates(Unstructured object);

        /** Empty if it is gone or going. */
        Optional<Binding> binding(Key workload);

        List<Copy> copiesOf(Key workload);

        /** The clusters that have a copy of the object itself. */
        Set<String> clustersOf(Unstructured object);

        /** The bindings, existing or not, that have a copy in the same namespace of one of those clusters. */
        Set<Key> neighboursOf(Unstructured object);
    }

    private final Unstructured object;
    private final Surroundings surroundings;
    private final Interpreter interpreter;
    private final SortedMap<Key, Binding> parents = new TreeMap<>();
    private final SortedMap<Key, SortedMap<String, TargetCluster>> entries = new TreeMap<>();

    private Dependencies(Unstructured object, Surroundings surroundings, Interpreter interpreter) {
        this.object = object;
        this.surroundings = surroundings;
        this.interpreter = interpreter;
    }

    /** Decides.
     *
     * @param existing the object's own binding */
    public static Needs needs(
            Unstructured object, @Nullable Binding existing, Surroundings surroundings, Interpreter interpreter) {
        if (!object.key().namespaced()) {
            return Needs.NONE;
        }
        var decision = new Dependencies(object, surroundings, interpreter);
        decision.followParents();
        if (existing == null) {
            decision.recover();
        } else {
            existing.spec().requiredBy().forEach(decision::keepWhileNeeded);
            decision.keepForStragglers(existing.spec());
            decision.rememberWhileLeaving(existing.spec());
        }
        return new Needs(
                List.copyOf(decision.parents.values()),
                decision.entries.entrySet().stream()
                        .map(entry -> new BindingSpec.Parent(
                                entry.getKey().namespace(),
                                entry.getKey().name(),
                                List.copyOf(entry.getValue().values())))
                        .toList());
    }

    private void followParents() {
        for (Binding candidate : surroundings.candidates(object)) {
            if (!candidate.metadata().terminating() && DependencyRecord.refersTo(candidate, object)) {
                parents.put(candidate.key(), candidate);
                entries.put(candidate.key(), targetsOf(candidate.spec()));
            }
        }
    }

    private void keepWhileNeeded(BindingSpec.Parent earlier) {
        Key key = earlier.key();
        Binding workload = surroundings.binding(key).orElse(null);
        boolean movedOn = workload != null && !DependencyRecord.refersTo(workload, object);
        var left = new TreeMap<String, TargetCluster>();
        if (movedOn) {
            // It may have named the object again for a moment, and a copy be held at just that content.
            surroundings.clustersOf(object).forEach(cluster -> left.put(cluster, new TargetCluster(cluster, 0)));
        }
        earlier.clusters().forEach(target -> left.put(target.name(), target));
        left.keySet().removeAll(entries.getOrDefault(key, new TreeMap<>()).keySet());
        for (Copy copy : left.isEmpty() ? List.<Copy>of() : surroundings.copiesOf(key)) {
            TargetCluster target = left.get(copy.cluster());
            if (target != null && (!movedOn || mayNeed(copy, workload))) {
                keep(key, workload, target);
            }
        }
    }

    /** With the object's binding went the record of who needed it, so every workload beside its copies is asked. */
    private void recover() {
        Set<String> clusters = surroundings.clustersOf(object);
        for (Key key : clusters.isEmpty() ? Set.<Key>of() : surroundings.neighboursOf(object)) {
            Binding workload = surroundings.binding(key).orElse(null);
            if (workload != null && !workload.spec().propagateDeps()) {
                continue;
            }
            boolean refers = workload != null && DependencyRecord.refersTo(workload, object);
            for (Copy copy : surroundings.copiesOf(key)) {
                if (clusters.contains(copy.cluster())
                        && (refers || (couldReferTo(copy, workload) && mayNeed(copy, workload)))) {
                    keep(key, workload, new TargetCluster(copy.cluster(), Math.max(0, copy.share())));
                }
            }
        }
    }

    /** A parent's copy may be in a cluster that was never recorded for it, as when it began to refer while leaving. */
    private void keepForStragglers(BindingSpec existing) {
        Set<String> leaving = parents.isEmpty() ? Set.of() : leaving(existing);
        for (Binding parent : leaving.isEmpty() ? List.<Binding>of() : List.copyOf(parents.values())) {
            surroundings.copiesOf(parent.key()).stream()
                    .filter(copy -> leaving.contains(copy.cluster()) && DependencyRecord.refersTo(parent, object))
                    .forEach(copy ->
                            keep(parent.key(), parent, new TargetCluster(copy.cluster(), Math.max(0, copy.share()))));
        }
    }

    /** The clusters that have the object, and no reason to so far. */
    private Set<String> leaving(BindingSpec existing) {
        var leaving = new HashSet<>(surroundings.clustersOf(object));
        leaving.removeAll(existing.shares().keySet());
        entries.values().forEach(targets -> leaving.removeAll(targets.keySet()));
        return leaving;
    }

    /** A workload that runs beside a leaving copy stays on record, so that it is asked once more before the deletion. */
    private void rememberWhileLeaving(BindingSpec existing) {
        List<Key> former = existing.requiredBy().stream()
                .map(BindingSpec.Parent::key)
                .filter(key -> !entries.containsKey(key))
                .toList();
        if (former.isEmpty()) {
            return;
        }
        Set<String> leaving = leaving(existing);
        for (Key key : former) {
            if (surroundings.copiesOf(key).stream().anyMatch(copy -> leaving.contains(copy.cluster()))) {
                entries.put(key, new TreeMap<>());
            }
        }
    }

    private void keep(Key key, @Nullable Binding workload, TargetCluster target) {
        entries.computeIfAbsent(key, ignored -> new TreeMap<>()).putIfAbsent(target.name(), target);
        if (workload != null) {
            parents.put(key, workload);
        }
    }

    /** Without this, a copy whose content is not known would count as needing everything beside it. */
    private boolean couldReferTo(Copy copy, @Nullable Binding workload) {
        boolean likely = copy.running() != null
                || Kinds.POD_DEPENDENCIES.contains(object.gvk())
                || (workload != null
                        && DependencyRecord.of(workload).stream()
                                .anyMatch(reference -> reference
                                        .gvk()
                                        .groupKind()
                                        .equals(object.gvk().groupKind())));
        return likely
                && interpreter
                        .source(copy.object().gvk(), Operation.DEPENDENCIES)
                        .isPresent();
    }

    /** By what the copy really runs, whatever its template says by now. In doubt, it does. */
    private boolean mayNeed(Copy copy, @Nullable Binding workload) {
        Supplier<ObjectNode> running = copy.running();
        try {
            return running == null
                    || ((workload == null || workload.spec().propagateDeps())
                            && DependencyRecord.names(interpreter.dependencies(running.get()), object));
        } catch (InterpreterException unknown) {
            return true;
        }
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
}
