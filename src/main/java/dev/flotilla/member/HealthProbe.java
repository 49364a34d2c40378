package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.hub.Clusters;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** Keeps one member connected and probes it. {@link #probe} never runs twice at a time. */
public final class HealthProbe {
    private static final Logger LOG = LoggerFactory.getLogger(HealthProbe.class);

    private static final int FAILURES_BEFORE_RECONNECTING = 2;

    /** Hears what the probes and the member's pods call for. */
    public interface Listener {
        /** For each new connection, and each return from trouble. */
        void onConnected();

        void probeAfter(Duration delay);

        /** A pod that may belong to a workload of that name has begun or ceased to be in trouble. */
        void onTrouble(Key workload);

        void onPodsListed();
    }

    /** One connection, and whom it leads to. */
    private static final class Link {
        final Access access;
        final MemberConnection member;

        /** Null until the member has answered; empty if it will not say. */
        @Nullable
        String identity;

        Link(Access access, MemberConnection member) {
            this.access = access;
            this.member = member;
        }
    }

    private final String name;
    private final Function<Access, MemberConnection> connector;
    private final Clusters clusters;
    private final Observations observations;
    private final InstantSource clock;
    private final Listener listener;

    // Guarded by this.
    private @Nullable Link link;
    private boolean closed;

    private int failures;
    private volatile @Nullable MemberConnection usable;

    /** Nothing happens until the first probe. */
    public HealthProbe(
            String name,
            Function<Access, MemberConnection> connector,
            Clusters clusters,
            Observations observations,
            InstantSource clock,
            Listener listener) {
        this.name = name;
        this.connector = connector;
        this.clusters = clusters;
        this.observations = observations;
        this.clock = clock;
        this.listener = listener;
    }

    /** Empty while the member does not answer. */
    public Optional<MemberConnection> connection() {
        return Optional.ofNullable(usable);
    }

    public synchronized void close() {
        closed = true;
        disconnect();
        observations.forget(name);
    }

    /**
     * Returns whether the member is healthy.
     *
     * @param credentials throws {@link IllegalArgumentException} naming what is missing
     */
    public boolean probe(Cluster cluster, Function<Cluster, Access> credentials) {
        Link current;
        try {
            current = linkFor(credentials.apply(cluster));
        } catch (IllegalArgumentException unusable) {
            disconnect();
            return unhealthy(Observation.COLLECTION_FAILED, "The credentials are unusable: " + unusable.getMessage());
        }
        String identity;
        try {
            checkHealth(current.member.server());
            identity = identify(current);
        } catch (ApiException failure) {
            // A frozen connection looks open for ever, so all of them are dropped, and the requests waiting on them.
            if (failures + 1 >= FAILURES_BEFORE_RECONNECTING) {
                disconnect();
            }
            String reason = switch (failure.code()) {
                case 0 -> Observation.NOT_REACHABLE;
                case 401, 403 -> Observation.COLLECTION_FAILED;
                default -> Observation.NOT_READY;
            };
            return unhealthy(reason, failure.getMessage());
        }
        Optional<String> objection = Identity.objection(cluster, identity, clusters.ofMember(identity));
        if (objection.isPresent()) {
            disconnect();
            return unhealthy(Identity.MISMATCH, objection.get());
        }
        if (usable == null || failures > 0) {
            failures = 0;
            current.member.server().reconnect();
            usable = current.member;
            listener.onConnected();
        }
        collect(current, cluster, identity);
        return true;
    }

    private synchronized void disconnect() {
        usable = null;
        if (link != null) {
            link.member.close();
            link = null;
        }
    }

    private synchronized Link linkFor(Access access) {
        if (closed) {
            throw new NotReadyException("the connection to " + name + " is closed");
        }
        if (link == null || !link.access.equals(access)) {
            disconnect();
            try {
                link = new Link(access, connector.apply(access));
            } catch (RuntimeException malformed) {
                throw new IllegalArgumentException("the caBundle is malformed", malformed);
            }
        }
        return link;
    }

    private static void checkHealth(ApiServer server) {
        try {
            server.fetch("/readyz", "*/*");
        } catch (ApiException failure) {
            if (failure.notFound()) {
                server.fetch("/healthz", "*/*");
            } else if (!failure.throttled()) {
                // A member that throttles us is up.
                throw failure;
            }
        }
    }

    /** Asked at every probe, since an address can come to lead elsewhere. */
    private String identify(Link current) {
        try {
            current.identity =
                    RegistrationObjects.identityOf(current.member.server()).orElse("");
        } catch (ApiException | NotReadyException failure) {
            if (failure instanceof ApiException refusal && refusal.forbidden()) {
                current.identity = "";
            } else if (current.identity == null
                    || failures > 0
                    || (failure instanceof ApiException refusal && !refusal.serverTrouble())) {
                throw failure;
            }
        }
        return Objects.requireNonNull(current.identity);
    }

    private void collect(Link current, Cluster cluster, String identity) {
        PodWatch pods = current.member.watchPods(listener);
        String version = "";
        Discovery discovery = null;
        try {
            discovery = Discovery.read(current.member.server());
            current.member.keepOnly(discovery);
            version = Json.parse(current.member.server().fetch("/version", "application/json"))
                    .path("gitVersion")
                    .asString("");
        } catch (ApiException | JacksonException failure) {
            LOG.debug("discovery of {} failed: {}", name, failure.getMessage());
        }
        Instant counted = clock.instant();
        Usage.Summary usage = pods.usage(cluster.spec().resourceModels());
        if (pods.isListing() && cluster.status().conditions().isEmpty()) {
            // A new cluster that is shown Ready before its capacity would be passed over by the first workloads.
            return;
        }
        observe(true, Observation.READY, "The cluster is healthy.", identity, version, discovery, usage, counted);
    }

    private boolean unhealthy(String reason, String message) {
        if (failures++ == 0) {
            LOG.warn("cluster {} is unhealthy: {}", name, message);
        }
        observe(false, reason, message, "", "", null, null, clock.instant());
        return false;
    }

    private synchronized void observe(
            boolean healthy,
            String reason,
            String message,
            String identity,
            String version,
            @Nullable Discovery discovery,
            Usage.@Nullable Summary usage,
            Instant counted) {
        if (closed) {
            return;
        }
        Observation last = observations.of(name).orElse(null);
        Instant since = last != null && last.healthy() == healthy ? last.since() : clock.instant();
        // A cluster that was never usable has not been flapping, so it need not prove itself for long.
        boolean first = last == null || (last.first() && (healthy || !last.healthy()));
        observations.record(
                name,
                new Observation(healthy, since, first, reason, message, identity, version, discovery, usage, counted));
    }
}
