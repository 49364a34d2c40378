package dev.flotilla.pull;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Brake;
import dev.flotilla.clearance.HubClearance;
import dev.flotilla.fate.Containers;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Run;
import java.time.InstantSource;

/**
 * Karmada's agent deletes the copy of any deleted Work that is not marked as preserved. So for its members the hub's
 * last word comes before the Work is deleted, and a Work whose copy is to stay goes unseen.
 */
public final class ForeignDeletions implements Controller, Works.Guard {
    private final Works works;
    private final Clusters clusters;
    private final HubClearance clearance;
    private final Brake brake;
    private final Events events;
    private final InstantSource clock;

    public ForeignDeletions(
            Works works, Clusters clusters, HubClearance clearance, Brake brake, Events events, InstantSource clock) {
        this.works = works;
        this.clusters = clusters;
        this.clearance = clearance;
        this.brake = brake;
        this.events = events;
        this.clock = clock;
    }

    @Override
    public void watch() {
        works.guardDeletions(this);
    }

    @Override
    public boolean keepsCopyOf(Work work, Run run) {
        Cluster cluster =
                clusters.named(work.cluster()).filter(Cluster::hasForeignAgent).orElse(null);
        if (cluster == null || work.metadata().terminating()) {
            return false;
        }
        if (works.hasSuccessor(work)) {
            return true;
        }
        Work withdrawn = work.withMetadata(work.metadata().withDeletionTimestamp(clock.instant()));
        boolean keeps = false;
        for (Manifest manifest : work.manifests()) {
            keeps |= clearance
                    .fateOf(withdrawn, manifest, cluster)
                    .map(fate -> keeps(work, manifest, cluster, fate, run))
                    .orElse(true);
        }
        if (!keeps) {
            // It lacks the finalizer if an earlier attempt to abandon it came no further.
            works.updateMetadata(work, work.metadata().withFinalizer(Finalizers.WORK), run);
        }
        return keeps;
    }

    private boolean keeps(Work work, Manifest manifest, Cluster cluster, Fate decided, Run run) {
        if (decided instanceof Fate.Write && manifest.id().gvk().equals(Kinds.NAMESPACE.gvk())) {
            // It goes to every cluster by itself, under a Work that is made once this one has gone.
            return true;
        }
        if (!decided.leaves()) {
            if (decided.isHeldFor(Fate.Reason.UNCOUNTED)) {
                brake.ask(work, Fate.Cause.WORK_DELETED, run);
            }
            throw new NotReadyException("the copy in " + cluster.name() + " " + decided.describe());
        }
        // Nobody can look into the member, so a Namespace or a CRD counts as occupied unless it was deleted on the hub.
        Fate fate = Fates.inMember(
                decided,
                manifest.tree(),
                () -> Containers.isContainer(manifest.id())
                        && decided instanceof Fate.Delete delete
                        && !delete.cause().isAskedFor());
        if (!(fate instanceof Fate.Release release) || work.spec().preserveResourcesOnDeletion()) {
            // The agent itself takes the hub's marks off a preserved copy.
            return false;
        }
        events.warning(
                Events.Subject.of(Kinds.CLUSTER, cluster),
                "LeftBehind",
                manifest.id() + " in " + cluster.name() + " " + release.describe());
        return true;
    }
}
