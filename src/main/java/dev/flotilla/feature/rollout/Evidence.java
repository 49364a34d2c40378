package dev.flotilla.feature.rollout;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Handover;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a template's copy in one cluster.
 *
 * @param away why the cluster can prove nothing for now, in words that follow its name; empty if it can
 * @param revision the one that its Work was rendered from
 * @param trouble why the copy is not healthy at that revision, likewise; empty if it is
 * @param watchedSince since when this process has been leading, and the cluster answering
 */
record Evidence(Cluster cluster, String away, int revision, String trouble, Instant watchedSince) {

    String name() {
        return cluster.name();
    }

    boolean present() {
        return away.isEmpty();
    }

    /** Empty if the copy is healthy at that revision. */
    String troubleAt(int wanted) {
        return revision == wanted ? trouble : "has not been sent it";
    }

    /** Why a cluster that the binding names can prove nothing; empty if it can. */
    static String away(Binding binding, Cluster cluster, boolean answers, @Nullable Work work) {
        if (!cluster.ready() || !answers) {
            return "is down";
        }
        if (binding.spec().dispatchSuspendedOn(cluster.name())) {
            return "is suspended";
        }
        boolean leaving = cluster.metadata().terminating()
                || !binding.spec().deliveredTo().contains(cluster.name());
        return leaving || (work != null && Handover.on(work).isPresent()) ? "is handing its share over" : "";
    }

    /** Strict: the member has observed this generation, and no replica of an older one is left. */
    static String troubleOf(Work work) {
        if (work.refused()) {
            return "refuses it: "
                    + Condition.find(work.status().conditions(), Work.APPLIED)
                            .map(Condition::message)
                            .orElse("");
        }
        if (!work.upToDate()) {
            return "has not applied it yet";
        }
        for (Copy copy : Copy.of(work)) {
            Gvk kind = copy.object().gvk();
            if (!copy.seen().healthy()) {
                return "is not healthy";
            }
            if (kind.group().equals("apps") && copy.seen().isRollingOut(kind)) {
                return "still runs older replicas";
            }
        }
        return "";
    }
}
