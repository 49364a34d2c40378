package dev.flotilla.render;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Brake;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the Works of Namespaces from the garbage collector once there is a deletion budget, and deletes them in its
 * place. Without a budget the Namespace owns them, as under Karmada.
 */
public final class NamespaceWorks {
    private final Templates templates;
    private final Works works;
    private final Clusters clusters;
    private final Brake brake;

    public NamespaceWorks(Templates templates, Works works, Clusters clusters, Brake brake) {
        this.templates = templates;
        this.works = works;
        this.clusters = clusters;
        this.brake = brake;
    }

    /** Whether it was made for a Namespace that goes to every cluster. */
    static boolean isOne(Work work) {
        return isDisowned(work) || ownerOf(work).isPresent();
    }

    /** From then on, no Namespace may own its Works. */
    void onNewBudget(Consumer<Lane> listener) {
        brake.budgets().onChange(change -> {
            if (change.before() == null) {
                listener.accept(change.lane());
            }
        });
    }

    /** Wakes a deleted Namespace when what is inside it goes, or is held. */
    void watchContents(WorkQueue<NamespaceIn> queue) {
        works.onChange(change -> {
            if (change.before() != null
                    && !change.statusOnly()
                    && change.affects(work -> List.of(work.metadata().terminating(), Marks.isHeld(work)))) {
                String cluster = change.latest().cluster();
                change.latest().manifests().stream()
                        .map(manifest -> ObjectId.of(
                                Kinds.NAMESPACE.gvk(),
                                Key.clusterScoped(manifest.id().namespace())))
                        .filter(id -> templates.peek(id).isEmpty()
                                && !works.holding(id, cluster).isEmpty())
                        .forEach(id -> queue.add(new NamespaceIn(id, cluster), change.lane()));
            }
        });
    }

    /** A new Work, as it is to be created. */
    Rendered guarded(Rendered rendered) {
        Work work = rendered.work();
        return brake.isFitted() ? new Rendered(work.withMetadata(disowned(work)), rendered.overrides()) : rendered;
    }

    /** @param namespace null if the cache has none of that name */
    void settle(ObjectId id, String cluster, @Nullable Unstructured namespace, Run run) {
        for (Work work : works.holding(id, cluster)) {
            if (work.metadata().terminating()) {
                continue;
            }
            Work guarded = brake.isFitted() ? works.updateMetadata(work, disowned(work), run) : work;
            if (namespace != null
                    && !namespace.metadata().terminating()
                    && guarded.binding().isEmpty()
                    && clusters.staying(cluster).isPresent()) {
                // It is back, though perhaps as one that is not propagated, whose Works nothing else would write.
                works.updateMetadata(guarded, Marks.erased(guarded.metadata()), run);
            }
            // A removed cluster's go at the end of its drain.
            if (isDisowned(guarded)
                    && guarded.binding().isEmpty()
                    && clusters.named(cluster)
                            .filter(found -> found.metadata().terminating())
                            .isEmpty()
                    && namespace == null) {
                retire(guarded, id, run);
            }
        }
    }

    private void retire(Work work, ObjectId id, Run run) {
        if (templates.live(id).isPresent()) {
            throw new NotReadyException(id + " is on the hub but not yet in the cache");
        }
        works.requireCaughtUp();
        boolean occupied = works.in(work.cluster(), id.name()).stream()
                .anyMatch(inside -> Marks.isHeld(inside)
                        || (inside.binding().isPresent() && !inside.metadata().terminating()));
        if (occupied) {
            // Held with its content, it is listed and approved with it.
            brake.holdIfTripped(work, Fate.Cause.TEMPLATE_DELETED, run);
            return;
        }
        Work judged = brake.ask(work, Fate.Cause.TEMPLATE_DELETED, run);
        if (!Marks.isHeld(judged)) {
            works.delete(judged, run);
        }
    }

    private static boolean isDisowned(Work work) {
        return !work.metadata().annotation(Annotations.OF_NAMESPACE).isEmpty();
    }

    private static Meta disowned(Work work) {
        Meta metadata = work.metadata();
        return ownerOf(work)
                .map(owner -> metadata.withAnnotation(Annotations.OF_NAMESPACE, owner.uid())
                        .withOwnerReferences(metadata.ownerReferences().stream()
                                .filter(other -> !other.equals(owner))
                                .toList()))
                .orElse(metadata);
    }

    private static Optional<Meta.Owner> ownerOf(Work work) {
        return work.metadata().ownerReferences().stream()
                .filter(owner -> owner.kind().equals("Namespace"))
                .findFirst();
    }
}
