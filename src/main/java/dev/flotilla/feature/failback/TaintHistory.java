package dev.flotilla.feature.failback;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.json.Notes;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.matching.Tolerations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * When a Cluster's taints were lifted, which the Cluster itself does not say.
 *
 * @param generation the Cluster's, as last seen
 * @param since nothing is known of the time before
 * @param present the taints of that generation
 */
record TaintHistory(long generation, Instant since, List<Taint> present, List<Lifted> lifted) {
    private static final int MOST_LIFTED = 16;

    record Lifted(Taint taint, Instant time) {
        Lifted {
            Objects.requireNonNull(taint);
            Objects.requireNonNull(time);
        }
    }

    TaintHistory {
        Objects.requireNonNull(since);
    }

    /** The history, brought up to the Cluster's generation. */
    static TaintHistory updated(Cluster cluster, Instant now) {
        long generation = cluster.metadata().generation();
        List<Taint> taints = cluster.spec().taints().stream()
                .map(taint -> new Taint(taint.key(), taint.value(), taint.effect(), null))
                .toList();
        TaintHistory last = on(cluster).orElse(null);
        if (last != null && last.generation == generation) {
            return last;
        }
        if (last == null || last.generation + 1 != generation) {
            // A taint may have come and gone in the generations that nobody saw.
            return new TaintHistory(generation, now, taints, List.of());
        }
        var lifted = new ArrayList<>(last.lifted);
        lifted.removeIf(each -> taints.contains(each.taint()));
        last.present.stream()
                .filter(taint -> !taints.contains(taint))
                .forEach(taint -> lifted.add(new Lifted(taint, now)));
        Instant since = last.since;
        while (lifted.size() > MOST_LIFTED) {
            since = lifted.remove(0).time();
        }
        return new TaintHistory(generation, since, taints, lifted);
    }

    /** Whether a cluster is Ready and free of taints that a placement does not tolerate for good. */
    static boolean isFit(Cluster cluster, Placement placement) {
        return cluster.ready()
                && !cluster.metadata().terminating()
                && cluster.spec().taints().stream().noneMatch(taint -> repels(taint, placement));
    }

    /** Since when it has been fit without a break; empty if it is not, or its history is behind. */
    static Optional<Instant> fitSince(Cluster cluster, Placement placement) {
        // That date is in whole seconds, and the wait must pass in full.
        Optional<Instant> ready = Condition.find(cluster.status().conditions(), ClusterStatus.READY)
                .map(Condition::lastTransitionTime)
                .map(time -> time.plusSeconds(1));
        return on(cluster)
                .filter(history -> history.generation == cluster.metadata().generation() && isFit(cluster, placement))
                .flatMap(history -> Stream.concat(
                                Stream.concat(Stream.of(history.since), ready.stream()),
                                history.lifted.stream()
                                        .filter(each -> repels(each.taint(), placement))
                                        .map(Lifted::time))
                        .max(Comparator.naturalOrder()));
    }

    /** Replicas that came under a toleration with a time limit would only be evicted again. */
    private static boolean repels(Taint taint, Placement placement) {
        return Tolerations.firstMatch(placement.clusterTolerations(), taint)
                .filter(toleration -> toleration.tolerationSeconds() == null
                        || !taint.effect().equals(Taint.NO_EXECUTE))
                .isEmpty();
    }

    private static Optional<TaintHistory> on(Cluster cluster) {
        return Notes.read(cluster.metadata().annotation(Annotations.TAINT_HISTORY), TaintHistory.class);
    }
}
