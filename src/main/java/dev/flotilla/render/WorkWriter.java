package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Marks;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Names, creates and updates the Works of bindings and of namespaces. */
final class WorkWriter {
    /**
     * Where an object's Work in one cluster goes.
     *
     * @param existing the Work to update; null to create one
     * @param previous that one, or the one being deleted whose copy is taken over; null if there is neither
     * @param duplicates further Works for the same copy, which a leader with a stale cache can make
     */
    record Slot(
            String name, @Nullable Work existing, @Nullable Work previous, List<Work> duplicates) {
        WorkRenderer.Target in(Cluster cluster) {
            return new WorkRenderer.Target(cluster, name, previous);
        }

        boolean hasSpecOf(Work wanted) {
            return existing != null && existing.spec().equals(wanted.spec());
        }
    }

    private final Works works;

    WorkWriter(Works works) {
        this.works = works;
    }

    /** Empty if a Work that is being deleted must go first; its deletion wakes the caller. */
    Optional<Slot> slot(Unstructured template, String cluster) {
        ObjectId id = template.id();
        List<Work> ours = works.holding(id, cluster).stream()
                .filter(WorkWriter::isRendered)
                .toList();
        List<Work> live = ours.stream()
                .filter(work -> !work.metadata().terminating())
                .sorted(Comparator.comparing(
                        work -> !work.templateUid().equals(template.metadata().uid())))
                .toList();
        if (!live.isEmpty()) {
            Work kept = live.get(0);
            return Optional.of(new Slot(kept.name(), kept, kept, live.subList(1, live.size())));
        }
        // A predecessor's copy is deleted before the new template's is made, unless the brake holds it.
        if (ours.stream()
                .anyMatch(work -> !work.templateUid().equals(template.metadata().uid()) && !Marks.isHeld(work))) {
            return Optional.empty();
        }
        // The same template is wanted again while its Work is being deleted. A successor takes the copy over, in place.
        Predicate<String> taken = name ->
                works.find(new Key(Names.executionNamespace(cluster), name)).isPresent();
        String name = Names.work(id, taken);
        return taken.test(name)
                ? Optional.empty()
                : Optional.of(new Slot(name, null, ours.isEmpty() ? null : ours.get(0), List.of()));
    }

    /** Two Works would take one copy from one another for ever. */
    void dropDuplicates(Slot slot, Run run) {
        slot.duplicates().forEach(duplicate -> works.delete(duplicate, run));
    }

    /** Returns whether anything was written. Others' labels, annotations and finalizers stay. */
    boolean write(Slot slot, Work wanted, Run run) {
        Work existing = slot.existing();
        if (existing == null) {
            works.create(wanted, run);
            return true;
        }
        var labels = new HashMap<>(existing.metadata().labels());
        labels.putAll(wanted.metadata().labels());
        var annotations = new HashMap<>(existing.metadata().annotations());
        annotations.keySet().removeAll(Rendered.OPTIONAL_ANNOTATIONS);
        annotations.putAll(wanted.metadata().annotations());
        Meta merged = Marks.erased(existing.metadata().withLabels(labels).withAnnotations(annotations))
                .withAnnotation(Annotations.HELD_BACK, heldBack(existing, wanted))
                .withFinalizer(Finalizers.WORK);
        // A Work that Karmada or an earlier release wrote is not written again only to name its source.
        Meta compared = existing.source().isEmpty() ? merged.withAnnotation(Annotations.SOURCE, "") : merged;
        if (compared.equals(existing.metadata()) && slot.hasSpecOf(wanted)) {
            return false;
        }
        // Replaced, because a merge patch would drop the nulls in a manifest.
        works.replace(new Work(merged, wanted.spec(), existing.status()), run);
        return true;
    }

    /** A hash of what was dispatched before a suspension, for as long as something else is wanted; otherwise empty. */
    private static String heldBack(Work existing, Work wanted) {
        if (!wanted.spec().suspendDispatching()) {
            return "";
        }
        String noted =
                existing.spec().suspendDispatching() ? existing.metadata().annotation(Annotations.HELD_BACK) : "";
        String dispatched =
                noted.isEmpty() ? Json.digest(Json.tree(existing.spec().workload())) : noted;
        return dispatched.equals(Json.digest(Json.tree(wanted.spec().workload()))) ? "" : dispatched;
    }

    /** As opposed to written by hand or by another controller. */
    private static boolean isRendered(Work work) {
        return work.binding().isPresent() || NamespaceWorks.isOne(work);
    }
}
