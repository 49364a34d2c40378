package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.query.MemberQuery;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Queries;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.MemberConnections;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers the members' metrics for the hub's autoscalers. No worker of the hub's waits for a member. */
public final class Readings implements Controller {
    private static final int WORKERS_FOR_EACH_MEMBER = 4;

    /** A reading is used for this many periods. */
    private static final int SHELF_LIFE = 3;

    private record Source(String cluster, Key autoscaler) {}

    private record Taken(MemberQuery.@Nullable Metrics question, Reading reading, Instant time) {}

    private record Asked(MemberQuery.Metrics question, Set<String> clusters) {}

    private final Clusters clusters;
    private final Queries queries;
    private final MemberConnections connections;
    private final Dispatcher dispatcher;
    private final InstantSource clock;
    private final Duration period;
    private final Map<Key, Asked> asked = new ConcurrentHashMap<>();
    private final Map<Source, Taken> taken = new ConcurrentHashMap<>();
    private final Map<String, WorkQueue<Key>> readers = new ConcurrentHashMap<>();
    private final List<Consumer<Key>> listeners = new CopyOnWriteArrayList<>();

    public Readings(
            Clusters clusters,
            Queries queries,
            MemberConnections connections,
            Dispatcher dispatcher,
            InstantSource clock,
            HpaSettings settings) {
        this.clusters = clusters;
        this.queries = queries;
        this.connections = connections;
        this.dispatcher = dispatcher;
        this.clock = clock;
        this.period = settings.period();
    }

    @Override
    public void watch() {
        queries.onChange(Set.of(Kinds.FEDERATED_HPA), change -> {
            MemberQuery query = change.latest();
            Key autoscaler = query.spec().subject().key();
            // Only a new answer counts: one that was there at the start may be of any age, and clocks differ.
            if (change.before() != null && change.affects(MemberQuery::status)) {
                query.answer()
                        .ifPresent(answer -> take(
                                new Source(query.cluster(), autoscaler),
                                query.spec().metrics(),
                                new Reading(answer.metrics(), answer.problem())));
            } else if (!asked.containsKey(autoscaler)) {
                listeners.forEach(listener -> listener.accept(autoscaler));
            }
        });
        clusters.onChange(change -> {
            if (change.after() == null) {
                Optional.ofNullable(readers.remove(change.latest().name())).ifPresent(WorkQueue::close);
            }
        });
    }

    @Override
    public void onLeading() {
        taken.clear();
    }

    /** Hears of an autoscaler that should not wait for its next turn. */
    void onNews(Consumer<Key> listener) {
        listeners.add(listener);
    }

    /** The latest reading of each cluster. The next ones are taken shortly before a period has passed. */
    SortedMap<String, Reading> of(FederatedHpa autoscaler, ObjectId target, Set<String> holders, Run run) {
        var question = new MemberQuery.Metrics(target, Measure.wantedBy(autoscaler.spec()), period.toMillis());
        remember(autoscaler.key(), new Asked(question, Set.copyOf(holders)));
        var readings = new TreeMap<String, Reading>();
        var pulled = new TreeSet<String>();
        for (String name : holders) {
            Cluster cluster = clusters.named(name).filter(Cluster::ready).orElse(null);
            if (cluster == null || cluster.hasForeignAgent()) {
                readings.put(
                        name,
                        Reading.failed(cluster == null ? "it is not Ready" : "Karmada's agent reports no metrics"));
                continue;
            }
            var source = new Source(name, autoscaler.key());
            taken.compute(
                    source,
                    (ignored, last) -> last != null && question.equals(last.question())
                            ? last
                            : new Taken(question, Reading.AWAITED, clock.instant()));
            Optional<Reading> latest = latest(source, question);
            readings.put(name, latest.orElseGet(() -> Reading.failed("it has no recent reading")));
            if (cluster.pushed()) {
                readerOf(name)
                        .addAfter(
                                autoscaler.key(),
                                isLacking(latest) ? Duration.ZERO : period.minus(period.dividedBy(5)),
                                Lane.STATUS);
            } else if (!cluster.metadata().terminating()) {
                pulled.add(name);
            }
        }
        queries.ask(new MemberQuery.Spec(subjectOf(autoscaler.key()), question), pulled, run);
        return readings;
    }

    void forget(Key autoscaler, Run run) {
        remember(autoscaler, null);
        queries.withdraw(subjectOf(autoscaler), run);
    }

    private void remember(Key autoscaler, @Nullable Asked now) {
        Asked before = now == null ? asked.remove(autoscaler) : asked.put(autoscaler, now);
        if (before != null) {
            before.clusters().stream()
                    .filter(cluster -> now == null || !now.clusters().contains(cluster))
                    .forEach(cluster -> taken.remove(new Source(cluster, autoscaler)));
        }
    }

    private Optional<Reading> latest(Source source, MemberQuery.@Nullable Metrics question) {
        return Optional.ofNullable(taken.get(source))
                .filter(last -> Objects.equals(last.question(), question)
                        && last.time().plus(period.multipliedBy(SHELF_LIFE)).isAfter(clock.instant()))
                .map(Taken::reading);
    }

    private static boolean isLacking(Optional<Reading> latest) {
        return latest.orElse(Reading.AWAITED).equals(Reading.AWAITED);
    }

    private WorkQueue<Key> readerOf(String cluster) {
        return readers.computeIfAbsent(
                cluster,
                ignored -> dispatcher.ownQueue(
                        "metrics",
                        cluster,
                        WORKERS_FOR_EACH_MEMBER,
                        (autoscaler, run) -> read(new Source(cluster, autoscaler))));
    }

    private void read(Source source) {
        Asked wanted = asked.get(source.autoscaler());
        if (wanted != null) {
            // Without a connection, the last reading runs out by itself.
            connections
                    .to(source.cluster())
                    .ifPresent(member -> clusters.named(source.cluster())
                            .ifPresent(cluster -> take(
                                    source,
                                    wanted.question(),
                                    MetricsReader.read(member.server(), cluster, wanted.question(), clock.instant()))));
        }
    }

    private void take(Source source, MemberQuery.@Nullable Metrics question, Reading reading) {
        Asked wanted = asked.get(source.autoscaler());
        if (wanted == null
                || !wanted.clusters().contains(source.cluster())
                || !wanted.question().equals(question)) {
            return;
        }
        boolean first = isLacking(latest(source, question));
        taken.put(source, new Taken(question, reading, clock.instant()));
        if (first) {
            listeners.forEach(listener -> listener.accept(source.autoscaler()));
        }
    }

    private static ObjectId subjectOf(Key autoscaler) {
        return ObjectId.of(Kinds.FEDERATED_HPA.gvk(), autoscaler);
    }
}
