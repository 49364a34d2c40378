package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Brake;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.Containers;
import dev.flotilla.fate.Disks;
import dev.flotilla.fate.Drain;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;

/** Decides when a removed Cluster's execution namespace may be deleted, and with it the Works that are left. */
final class ClusterRemoval {
    private static final String HELD = "held";

    private final Clusters clusters;
    private final Works works;
    private final Brake brake;
    private final Duration timeout;
    private final InstantSource clock;

    ClusterRemoval(Clusters clusters, Works works, Brake brake, Duration timeout, InstantSource clock) {
        this.clusters = clusters;
        this.works = works;
        this.brake = brake;
        this.timeout = timeout;
        this.clock = clock;
    }

    /** Whatever copy of a binding is still there by then is left running. */
    boolean isDrained(Cluster cluster, Run run) {
        if (brake.isFitted()) {
            works.requireCaughtUp();
        }
        Instant now = clock.instant();
        if (brake.holdsAnyOn(cluster.name())) {
            note(cluster, HELD, run);
            return false;
        }
        // What has just been approved gets the whole time, however long the approval took.
        String resumed = cluster.metadata().annotation(Annotations.DRAIN_RESUMED);
        if (resumed.equals(HELD)) {
            note(cluster, Long.toString(now.getEpochSecond()), run);
            return false;
        }
        Instant start = resumed.matches("[0-9]{1,12}")
                ? Instant.ofEpochSecond(Long.parseLong(resumed))
                : Objects.requireNonNullElse(cluster.metadata().deletionTimestamp(), now);
        if (!cluster.ready()) {
            return true;
        }
        Instant end = start.plus(timeout);
        if (end.isAfter(now)) {
            run.repeatAfter(Duration.between(now, end));
            if (!Drain.isOver(works.on(cluster.name()))) {
                return false;
            }
        }
        return clearsTheRest(cluster, run);
    }

    /**
     * Karmada's agent would delete the copy of every Work that goes with the namespace, and its rights go with that too. So
     * its Works go first: unseen if the copy is to stay, and otherwise while it can still finish them. It cannot tell
     * whether a Namespace or a CRD holds anything.
     */
    boolean isReadyToClose(Cluster cluster, Run run) {
        if (!cluster.hasForeignAgent()) {
            return true;
        }
        works.requireCaughtUp();
        for (Work work : Drain.workloadsLast(works.on(cluster.name()))) {
            if (work.metadata().terminating()) {
                continue;
            }
            boolean stays = !cluster.ready()
                    || work.binding().isPresent()
                    || work.spec().preserveResourcesOnDeletion()
                    || work.manifests().stream()
                            .map(Manifest::id)
                            .anyMatch(id -> Containers.isContainer(id) || Disks.isClaimOrVolume(id.gvk()));
            if (stays) {
                works.abandon(work, run);
            } else {
                works.delete(work, run);
            }
        }
        return !cluster.ready() || works.on(cluster.name()).isEmpty();
    }

    /** The copies that come from no binding go with the execution namespace, so the brake is asked before that. */
    private boolean clearsTheRest(Cluster cluster, Run run) {
        boolean cleared = true;
        for (Work work : works.on(cluster.name())) {
            if (work.binding().isEmpty() && !work.spec().preserveResourcesOnDeletion()) {
                cleared &= !Marks.isHeld(brake.ask(work, Fate.Cause.CLUSTER_REMOVED, run));
            }
        }
        return cleared;
    }

    private void note(Cluster cluster, String resumed, Run run) {
        clusters.updateMetadata(cluster, cluster.metadata().withAnnotation(Annotations.DRAIN_RESUMED, resumed), run);
    }
}
