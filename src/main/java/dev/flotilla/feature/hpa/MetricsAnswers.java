package dev.flotilla.feature.hpa;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.query.MemberQuery;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Queries;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.MemberConnection;
import dev.flotilla.member.MemberConnections;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** In an agent, answers the hub's questions about metrics, once in each period. */
public final class MetricsAnswers implements Controller {
    private static final int WORKERS = 4;
    private static final Duration SHORTEST_PERIOD = Duration.ofMillis(100);

    private final Queries queries;
    private final Clusters clusters;
    private final MemberConnections connections;
    private final InstantSource clock;
    private final WorkQueue<Key> queue;

    public MetricsAnswers(
            Queries queries,
            Clusters clusters,
            MemberConnections connections,
            InstantSource clock,
            Dispatcher dispatcher) {
        this.queries = queries;
        this.clusters = clusters;
        this.connections = connections;
        this.clock = clock;
        queue = dispatcher.ownQueue("metrics", Names.HUB, WORKERS, this::answer);
    }

    @Override
    public void watch() {
        queries.onChange(Set.of(Kinds.FEDERATED_HPA), change -> {
            if (!change.statusOnly()) {
                queue.add(change.latest().key(), Lane.STATUS);
            }
        });
    }

    private void answer(Key key, Run run) {
        MemberQuery query = queries.find(key).orElse(null);
        MemberQuery.Metrics question = query == null ? null : query.spec().metrics();
        if (query == null || question == null) {
            return;
        }
        run.repeatAfter(Collections.max(List.of(SHORTEST_PERIOD, Duration.ofMillis(question.periodMillis()))));
        Optional<MemberConnection> member = connections.to(query.cluster());
        clusters.named(query.cluster()).filter(cluster -> member.isPresent()).ifPresent(cluster -> {
            Reading reading = MetricsReader.read(member.orElseThrow().server(), cluster, question, clock.instant());
            // The time makes each answer a change, by which the hub knows that it is fresh.
            queries.answer(
                    query,
                    new MemberQuery.Status(
                            query.metadata().generation(),
                            clock.instant().truncatedTo(ChronoUnit.MILLIS),
                            reading.problem(),
                            reading.report(),
                            List.of()),
                    run);
        });
    }
}
