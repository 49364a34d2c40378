package dev.flotilla.pull;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Writes the {@link Endorsement} of each report by Karmada's agent, so that every stage reads it like one of ours. */
public final class ForeignReports implements Controller {
    private record Illness(long generation, Instant since) {}

    private final Works works;
    private final Clusters clusters;
    private final InstantSource clock;
    private final WorkQueue<Key> queue;

    /** The agent erases the date with each report. If a restart comes between, the clock only starts again. */
    private final Map<Key, Illness> illnesses = new ConcurrentHashMap<>();

    public ForeignReports(Works works, Clusters clusters, InstantSource clock, Dispatcher dispatcher) {
        this.works = works;
        this.clusters = clusters;
        this.clock = clock;
        queue = dispatcher.queue("endorsement", this::endorse);
    }

    @Override
    public void watch() {
        works.onChange(change -> {
            Work work = change.latest();
            if (change.after() == null) {
                illnesses.remove(work.key());
            } else if (clusters.peek(Key.clusterScoped(work.cluster()))
                    .filter(Cluster::hasForeignAgent)
                    .isPresent()) {
                remember(work);
                queue.add(work.key(), change.lane().atMost(Lane.STATUS));
            }
        });
        clusters.onChange(change -> {
            if (change.latest().hasForeignAgent()
                    && change.affects(cluster -> List.of(cluster.hasForeignAgent(), cluster.ready()))) {
                queue.addAll(
                        works.on(change.latest().name()).stream().map(Work::key).toList(), Lane.STATUS);
            }
        });
    }

    private void remember(Work work) {
        if (work.status().manifestStatuses().stream().noneMatch(report -> report.health() == Health.UNHEALTHY)) {
            illnesses.remove(work.key());
        }
        work.unhealthySince()
                .ifPresent(since -> illnesses.putIfAbsent(
                        work.key(), new Illness(work.metadata().generation(), since)));
        // A new rollout starts the clock again, since it is unhealthy for a while by nature.
        illnesses.computeIfPresent(
                work.key(),
                (key, illness) -> illness.generation() == work.metadata().generation()
                        ? illness
                        : new Illness(work.metadata().generation(), Timestamps.now(clock)));
    }

    private void endorse(Key key, Run run) {
        Work work =
                works.find(key).filter(found -> !found.metadata().terminating()).orElse(null);
        if (work != null
                && clusters.named(work.cluster())
                        .filter(cluster -> cluster.hasForeignAgent() && cluster.ready())
                        .isPresent()) {
            Instant since =
                    Optional.ofNullable(illnesses.get(key)).map(Illness::since).orElseGet(() -> Timestamps.now(clock));
            works.updateStatus(work, work.withStatus(Endorsement.of(work, since)), run);
        }
    }
}
