package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Brake;
import dev.flotilla.brake.Marks;
import dev.flotilla.brake.Needless;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.Handover;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.matching.Shares;
import java.time.InstantSource;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Looks after the Works of bindings that are no longer rendered: it marks those that wait, and deletes the rest. */
public final class WorkRetirer {
    private final Works works;
    private final Clusters clusters;
    private final Templates templates;
    private final Brake brake;
    private final Scope scope;
    private final InstantSource clock;

    public WorkRetirer(
            Works works, Clusters clusters, Templates templates, Brake brake, Scope scope, InstantSource clock) {
        this.works = works;
        this.clusters = clusters;
        this.templates = templates;
        this.brake = brake;
        this.scope = scope;
        this.clock = clock;
    }

    /**
     * Brings a Work's flags and marks up to date, and deletes it if its copy is to leave and the brake allows.
     *
     * @param siblings the object's Works, as the fate was decided on
     */
    Work retire(Work work, @Nullable Binding binding, Fate fate, List<Work> siblings, Run run) {
        boolean suspended = (binding == null || fate.leaves())
                ? work.spec().suspendDispatching()
                : binding.spec().dispatchSuspendedOn(work.cluster());
        boolean preserved = Copy.of(work).stream().anyMatch(copy -> Fates.preserves(binding, copy));
        Meta marked = work.metadata().terminating() ? work.metadata() : marked(work, binding, fate, siblings);
        Work flagged = works.update(work, work.withFlags(suspended, preserved).withMetadata(marked), run);
        if (!fate.leaves() || flagged.metadata().terminating()) {
            return flagged;
        }
        Work judged = fate instanceof Fate.Delete delete ? judge(flagged, binding, delete, siblings, run) : flagged;
        if (!Marks.isHeld(judged)) {
            works.delete(judged, run);
        } else if (!Marks.isHeld(work)) {
            // So that the binding says so.
            run.repeat();
        }
        return judged;
    }

    /** A copy that is wanted again has no replacement. */
    void forgetNewcomers(Work work, Binding binding, Run run) {
        if (!work.metadata().annotation(Annotations.REPLACED_BY).isEmpty()
                && binding.spec().deliveredTo().contains(work.cluster())) {
            works.find(work.key())
                    .ifPresent(current -> works.updateMetadata(
                            current, current.metadata().withAnnotation(Annotations.REPLACED_BY, ""), run));
        }
    }

    private Meta marked(Work work, @Nullable Binding binding, Fate fate, List<Work> siblings) {
        if (fate instanceof Fate.Delete) {
            // While the brake holds it, a drain must not take it for one that stays.
            return work.metadata().withAnnotation(Annotations.KEPT, "");
        }
        // A removed cluster that falls silent must not take what is held, and its credentials, away with it.
        boolean staysHeld = Marks.isHeld(work) && fate.isHeldFor(Fate.Reason.STRANDED);
        Meta marked = staysHeld ? work.metadata() : Marks.erased(work.metadata());
        if (!(fate instanceof Fate.Hold hold)) {
            return marked;
        }
        return (binding == null ? marked : withNewcomers(marked, work, binding.spec(), siblings))
                .withAnnotation(Annotations.KEPT, fate.keptAs())
                .withAnnotation(Annotations.HANDOVER, Handover.annotationOf(work, hold.awaited(), clock.instant()));
    }

    /** Once their Works are written, nothing else tells the clusters that replace a copy from those that had one. */
    private Meta withNewcomers(Meta marked, Work work, BindingSpec spec, List<Work> siblings) {
        if (spec.divided() && Shares.counted(spec)) {
            return marked;
        }
        var newcomers = new TreeSet<>(spec.deliveredTo());
        if (spec.placement() == null || newcomers.contains(work.cluster()) || !brake.covers(work)) {
            return marked;
        }
        siblings.stream()
                .filter(other -> !other.metadata().terminating())
                .forEach(other -> newcomers.remove(other.cluster()));
        newcomers.addAll(Needless.newcomersOf(work, siblings));
        return marked.withAnnotation(Annotations.REPLACED_BY, String.join(",", newcomers));
    }

    private Work judge(Work work, @Nullable Binding binding, Fate.Delete delete, List<Work> siblings, Run run) {
        if (clusters.named(work.cluster()).isEmpty() || staysAnyway(work)) {
            // No copy goes with this Work. If one does after all, the clearance asks the brake.
            return works.updateMetadata(work, Marks.erased(work.metadata()), run);
        }
        boolean needless = binding != null
                && !binding.metadata().terminating()
                && brake.covers(work)
                && Copy.of(work).stream()
                        .allMatch(copy -> Needless.is(
                                copy, binding, Copy.of(siblings), Needless.newcomersOf(work, siblings), this::isReady));
        return needless ? brake.excuse(work, run) : brake.ask(work, delete.cause(), run);
    }

    /** A Namespace that a policy no longer sends to a cluster goes there by itself. */
    private boolean staysAnyway(Work work) {
        return clusters.staying(work.cluster()).isPresent()
                && work.manifests().stream()
                        .map(Manifest::id)
                        .filter(id -> id.gvk().equals(Kinds.NAMESPACE.gvk()))
                        .flatMap(id -> templates.find(id).stream())
                        .anyMatch(found -> !found.metadata().terminating()
                                && found.metadata().uid().equals(work.templateUid())
                                && scope.propagatesByItself(found));
    }

    private boolean isReady(String cluster) {
        return clusters.named(cluster).filter(Cluster::ready).isPresent();
    }
}
