package dev.flotilla.admin.actuator;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Names;
import dev.flotilla.detector.WaitingList;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.server.Supervisor;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Gauges of the process, its informers and its clusters. They are worked out when scraped, and cost nothing otherwise. */
@Component
final class FleetMetrics {
    private static final String CLUSTER = "cluster";
    private static final Map<String, Predicate<Informer.State>> INFORMER_STATES = Map.of(
            "unsynced", informer -> !informer.synced(),
            "watching", informer -> informer.synced() && informer.watching(),
            "stale", informer -> informer.synced() && !informer.watching());

    private final Clusters clusters;
    private final InformerRegistry registry;

    private final MeterRegistry meters;

    /** So that one scrape walks the registry once, and not once for each series. */
    private final LoadingCache<InformerRegistry, Map<String, List<Informer.State>>> informersByCluster =
            Caffeine.newBuilder()
                    .expireAfterWrite(Duration.ofMillis(500))
                    .executor(Runnable::run)
                    .build(walked -> walked.states().stream().collect(Collectors.groupingBy(Informer.State::cluster)));

    FleetMetrics(
            Supervisor supervisor,
            Clusters clusters,
            InformerRegistry registry,
            Dispatcher dispatcher,
            WaitingList waitingList,
            MeterRegistry meters) {
        this.clusters = clusters;
        this.registry = registry;

        this.meters = meters;
        flag("flotilla.leader", "Whether this process runs the stages", dispatcher::leading);
        flag(
                "flotilla.ready",
                "Whether this process is ready",
                () -> supervisor.unreadyBecause().isEmpty());
        flag(
                "flotilla.hub.reachable",
                "Whether the hub answered the last check",
                () -> supervisor.hubProblem().isEmpty());
        Gauge.builder("flotilla.waiting.templates", waitingList::length)
                .description("Templates that no policy holds")
                .register(meters);
        informerGauges(Names.HUB);
        clusters.onChange(change -> {
            if (change.before() == null || change.after() == null) {
                follow(change.latest().key());
            }
        });
        clusters.cached().forEach(cluster -> follow(cluster.key()));
    }

    /** Gives a cluster its gauges, or takes away every series of one that is gone, whichever stage made it. */
    private synchronized void follow(Key cluster) {
        if (clusters.peek(cluster).isPresent()) {
            flag(
                    "flotilla.cluster.ready",
                    "Whether the member's Ready condition holds",
                    () -> clusters.peek(cluster).filter(Cluster::ready).isPresent(),
                    CLUSTER,
                    cluster.name());
            flag(
                    "flotilla.cluster.held",
                    "Whether delivery to the member waits for a recovery to be accepted",
                    () -> clusters.peek(cluster).flatMap(Cluster::hold).isPresent(),
                    CLUSTER,
                    cluster.name());
            informerGauges(cluster.name());
        } else if (!cluster.name().equals(Names.HUB)) {
            meters.getMeters().stream()
                    .filter(meter -> cluster.name().equals(meter.getId().getTag(CLUSTER)))
                    .forEach(meters::remove);
        }
    }

    private void informerGauges(String cluster) {
        INFORMER_STATES.forEach((state, holds) -> Gauge.builder(
                        "flotilla.informers",
                        () -> informersOf(cluster).filter(holds).count())
                .description("Informers that have yet to list, are watching, or have lost their watch")
                .tags(CLUSTER, cluster, "state", state)
                .register(meters));
        Gauge.builder(
                        "flotilla.informer.objects",
                        () -> informersOf(cluster)
                                .mapToLong(Informer.State::objects)
                                .sum())
                .description("Objects in the informers' caches")
                .tag(CLUSTER, cluster)
                .register(meters);
    }

    private Stream<Informer.State> informersOf(String cluster) {
        return informersByCluster.get(registry).getOrDefault(cluster, List.of()).stream();
    }

    private void flag(String name, String description, BooleanSupplier holds, String... tags) {
        Gauge.builder(name, () -> holds.getAsBoolean() ? 1 : 0)
                .description(description)
                .tags(tags)
                .register(meters);
    }
}
