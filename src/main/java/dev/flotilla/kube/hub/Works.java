package dev.flotilla.kube.hub;

import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.StatusWriter;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Versions;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/** The hub's Works, and the one writer of their status. */
public final class Works extends Store<Work> implements Controller {
    private static final Duration STATUS_DELAY = Duration.ofMillis(200);

    /** Has the last word before a Work is deleted, for agents that delete its copy without asking. */
    @FunctionalInterface
    public interface Guard {
        /**
         * Whether the copy must stay although its Work goes.
         *
         * @throws NotReadyException if the Work must not go yet
         */
        boolean keepsCopyOf(Work work, Run run);
    }

    private Guard guard = (work, run) -> false;
    private final StatusWriter<Work> status;
    private final Index<Work, Key, Key> byBinding =
            index(work -> work.binding().stream().toList());
    private final Index<Work, String, Key> byCluster = index(work -> List.of(work.cluster()));
    private final Index<Work, Key, Key> byNamespace = index(work -> work.manifests().stream()
            .map(manifest -> new Key(manifest.id().namespace(), work.cluster()))
            .toList());
    private final Index<Work, String, Key> byObject = index(work ->
            work.manifests().stream().map(manifest -> manifest.id().identity()).toList());

    public Works(ApiServer hub, InformerRegistry registry, Dispatcher dispatcher, InstantSource clock) {
        super(hub, registry, Work.class, Kinds.WORK);
        status = new StatusWriter<>(
                "work-status", this, dispatcher, clock, STATUS_DELAY, work -> Duration.ZERO, Lane.RECORDS);
    }

    @Override
    public void onLeading() {
        status.forget();
    }

    public StatusWriter<Work> status() {
        return status;
    }

    /** In order of cluster name. */
    public List<Work> of(Key binding) {
        return peek(byBinding.get(binding));
    }

    /** Like {@link #of}, with the status that has not been written yet. */
    public List<Work> currentOf(Key binding) {
        return byBinding.get(binding).stream()
                .flatMap(key -> status.view(key).stream())
                .toList();
    }

    public List<Work> on(String cluster) {
        return peek(byCluster.get(cluster));
    }

    /** A cluster's Works that hold an object of a namespace, or a cluster-scoped one if that is empty. */
    public List<Work> in(String cluster, String namespace) {
        return peek(byNamespace.get(new Key(namespace, cluster)));
    }

    /** The Works, in any cluster, that hold an object. */
    public List<Work> holding(ObjectId object) {
        return peek(byObject.get(object.identity()));
    }

    /** The same in one cluster, at a cost that does not grow with the others. */
    public List<Work> holding(ObjectId object, String cluster) {
        String namespace = Names.executionNamespace(cluster);
        return peek(byObject.get(object.identity(), new Key(namespace, ""), new Key(namespace + " ", "")));
    }

    /** Lets a deleted Work go, and leaves the member as it is. */
    public void letGo(Work work, Run run) {
        updateMetadata(work, work.metadata().withoutFinalizer(Finalizers.WORK), run);
    }

    /** Only before the start. */
    public void guardDeletions(Guard deletions) {
        guard = deletions;
    }

    @Override
    public void delete(Work work, Run run) {
        if (guard.keepsCopyOf(work, run)) {
            abandon(work, run);
        } else {
            super.delete(work, run);
        }
    }

    /**
     * Deletes a Work so that no agent touches its copy. With no finalizer it is never seen as being deleted, and the
     * mark is for one that another's finalizer keeps.
     */
    public void abandon(Work work, Run run) {
        Work marked = work.withFlags(work.spec().suspendDispatching(), true)
                .withMetadata(work.metadata().withoutFinalizer(Finalizers.WORK));
        deleteUnchanged(update(work, marked, run), run);
    }

    /**
     * Whether another Work answers for the same copy. Of two that are both being deleted, the one written last does.
     * Each lets go only at the version that it compared, so they cannot leave the copy to one another.
     */
    public boolean hasSuccessor(Work work) {
        return work.manifests().size() == 1
                && holding(work.manifests().get(0).id(), work.cluster()).stream()
                        .filter(other -> !other.name().equals(work.name())
                                && (other.permanentId().equals(work.permanentId()) || isFromSameTemplate(other, work)))
                        .flatMap(other -> live(other.key()).stream())
                        .anyMatch(other -> !other.metadata().terminating() || versionOf(other) > versionOf(work));
    }

    private static boolean isFromSameTemplate(Work one, Work other) {
        return !one.templateUid().isEmpty() && one.templateUid().equals(other.templateUid());
    }

    private static long versionOf(Work work) {
        return Versions.parse(work.metadata().resourceVersion());
    }
}
