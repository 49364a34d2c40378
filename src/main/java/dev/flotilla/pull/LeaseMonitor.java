package dev.flotilla.pull;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.election.Leases;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.Observations;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows pull members' Leases, and marks a Cluster as Unknown once its agent's has run out. */
public final class LeaseMonitor implements Controller {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseMonitor.class);
    private static final int WORKERS = 4;
    private static final ObjectId NAMESPACE =
            ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(Names.CLUSTER_NAMESPACE));

    private record Named(String cluster, Heartbeat.Lease lease) {}

    private final ApiServer hub;
    private final InformerRegistry registry;
    private final Clusters clusters;
    private final Templates templates;
    private final Observations observations;
    private final InstantSource clock;
    private final Counter expiries;
    private final Job opening;
    private final WorkQueue<String> queue;
    private final Map<String, Heartbeat> heartbeats = new ConcurrentHashMap<>();

    /** Null until there is a pull member. */
    private volatile @Nullable Informer<Named> leases;

    public LeaseMonitor(
            ApiServer hub,
            InformerRegistry registry,
            Clusters clusters,
            Templates templates,
            Observations observations,
            InstantSource clock,
            Dispatcher dispatcher,
            MeterRegistry meters) {
        this.hub = hub;
        this.registry = registry;
        this.clusters = clusters;
        this.templates = templates;
        this.observations = observations;
        this.clock = clock;
        expiries = Counter.builder("flotilla.agent.leases.expired")
                .description("Times that a pull member was marked Unknown")
                .register(meters);
        opening = dispatcher.standbyJob("lease-watch", Names.HUB, this::open);
        // With workers of its own, so that neither a renewal nor an outage is stuck behind a backlog.
        queue = dispatcher.ownQueue("lease", Names.HUB, WORKERS, this::reconcile);
    }

    @Override
    public void watch() {
        clusters.onChange(change -> {
            if (change.versions().stream().anyMatch(cluster -> !cluster.pushed())) {
                if (leases == null) {
                    opening.soon();
                }
                queue.add(change.latest().name(), Lane.USER);
            }
        });
    }

    @Override
    public void onLeading() {
        startOver();
    }

    private void open() {
        if (leases == null) {
            registry.open(
                    Names.HUB,
                    hub,
                    Kinds.LEASE,
                    Map.of(ApiServer.NAMESPACE, Names.CLUSTER_NAMESPACE),
                    object -> new Named(ObjectId.of(object).name(), Heartbeat.Lease.of(object)),
                    informer -> {
                        leases = informer;
                        informer.onChange(change -> queue.add(change.latest().cluster(), Lane.USER));
                        // A list follows every outage, in which no agent could renew.
                        informer.onSync(this::startOver);
                    });
        }
    }

    private void startOver() {
        heartbeats.clear();
        clusters.cached().stream()
                .filter(cluster -> !cluster.pushed())
                .forEach(cluster -> queue.add(cluster.name(), Lane.USER));
    }

    private void reconcile(String name, Run run) {
        Cluster cluster = clusters.named(name).filter(found -> !found.pushed()).orElse(null);
        if (cluster == null) {
            heartbeats.remove(name);
            observations.hear(name, null);
            return;
        }
        Informer<Named> informer = leases;
        if (informer == null || informer.failure().isPresent()) {
            observations.hear(name, null);
            throw new NotReadyException("the agents' Leases cannot be followed at the moment");
        }
        Heartbeat.Lease lease =
                informer.find(Leases.ofAgent(name)).map(Named::lease).orElse(Heartbeat.Lease.NONE);
        Instant now = clock.instant();
        Heartbeat heartbeat = heartbeats.compute(
                name,
                (ignored, last) ->
                        last == null ? Heartbeat.found(lease, cluster, now) : last.next(lease, cluster, now));
        observations.hear(name, heartbeat.contact());
        if (now.isBefore(heartbeat.runsOutAt())) {
            run.repeatAfter(Duration.between(
                    now, now.isBefore(heartbeat.lateAt()) ? heartbeat.lateAt() : heartbeat.runsOutAt()));
        } else if (!Heartbeat.isUnknown(cluster)) {
            markUnknown(cluster, lease, heartbeat, run);
        }
        if (lease.equals(Heartbeat.Lease.NONE) && templates.find(NAMESPACE).isEmpty()) {
            // An agent has no right to make it.
            templates
                    .store(NAMESPACE.gvk())
                    .create(
                            Json.object()
                                    .set(
                                            "metadata",
                                            Json.tree(
                                                    Meta.named(NAMESPACE.key()).withLabel(Labels.SYSTEM, "true"))),
                            run);
        }
    }

    private void markUnknown(Cluster cluster, Heartbeat.Lease cached, Heartbeat heartbeat, Run run) {
        Heartbeat.Lease stored;
        try {
            stored = hub.get(Kinds.LEASE, Leases.ofAgent(cluster.name()))
                    .map(Heartbeat.Lease::of)
                    .orElse(Heartbeat.Lease.NONE);
        } catch (ApiException failure) {
            if (failure.code() == 0) {
                // A hub that does not answer us does not answer the agent either.
                heartbeats.remove(cluster.name());
            }
            throw failure;
        }
        if (!stored.equals(cached)) {
            throw new NotReadyException("the Lease of " + cluster.name() + " is newer on the hub than in the cache");
        }
        boolean reported = Condition.find(cluster.status().conditions(), ClusterStatus.READY)
                .isPresent();
        var unknown = new Condition(
                ClusterStatus.READY,
                Condition.UNKNOWN,
                reported ? "ClusterStatusUnknown" : "ClusterStatusNeverUpdated",
                reported
                        ? "Its agent has not renewed its Lease for "
                                + heartbeat.lease().toSeconds() + " s."
                        : "No agent has reported for it yet.",
                Timestamps.now(clock),
                0);
        ClusterStatus status = cluster.status();
        clusters.updateStatus(
                cluster, cluster.withStatus(status.withConditions(unknown.setIn(status.conditions()))), run);
        expiries.increment();
        LOG.warn("cluster {} is unknown: {}", cluster.name(), unknown.message());
    }
}
