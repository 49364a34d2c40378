package dev.flotilla.kube.election;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Lease-based election among replicas. A leader trusts its lease for less time than the others respect it, each by
 * its own monotonic clock, so two never write at once however their wall clocks differ. fabric8's elector cannot
 * fence like this: it judges a lease by the wall clock of its holder, and only calls back some time after losing it.
 */
public final class LeaderElection {
    public static final Key LEASE = new Key(Names.SYSTEM_NAMESPACE, "flotilla");

    private static final Logger LOG = LoggerFactory.getLogger(LeaderElection.class);
    private static final Duration LEASE_DURATION = Duration.ofSeconds(15);
    private static final Duration TRUSTED_FOR = Duration.ofSeconds(10);
    /** A second less than the lease, for a request's way to its server. */
    private static final Duration LANDED_WITHIN = Duration.ofSeconds(14);

    private static final Duration RENEW_EVERY = Duration.ofSeconds(2);

    private final ApiServer server;
    private final Key key;
    private final String identity;
    private final InstantSource clock;
    private final LongSupplier nanoTime;

    private volatile boolean holding;
    private volatile long renewedNanos;
    // Guarded by this.
    private String seenVersion = "";
    private long seenNanos;
    private boolean resigned;

    public LeaderElection(ApiServer server, Key key, String identity, InstantSource clock, LongSupplier nanoTime) {
        this.server = server;
        this.key = key;
        this.identity = identity;
        this.clock = clock;
        this.nanoTime = nanoTime;
    }

    /** Checked before every write. It turns false by itself, even while a renewal hangs. */
    public boolean leading() {
        return holding && nanoTime.getAsLong() - renewedNanos < TRUSTED_FOR.toNanos();
    }

    /** For how long a write that starts now may take; empty unless {@link #leading}. */
    public Optional<Duration> safeFor() {
        Duration left = LANDED_WITHIN.minusNanos(nanoTime.getAsLong() - renewedNanos);
        return leading() ? Optional.of(left) : Optional.empty();
    }

    /** Takes or renews the lease if that is due. Call it about twice a second. */
    public synchronized void step() {
        long started = nanoTime.getAsLong();
        if (resigned || (holding && started - renewedNanos < RENEW_EVERY.toNanos())) {
            return;
        }
        try {
            Optional<ObjectNode> lease = server.get(Kinds.LEASE, key);
            if (!available(lease)) {
                holding = false;
                return;
            }
            take(lease);
            renewedNanos = started;
            holding = true;
        } catch (ApiException failure) {
            LOG.debug("could not take or renew the lease: {}", failure.getMessage());
        }
    }

    /** Stops leading for good, and frees the lease so that a standby need not wait for it to run out. */
    public synchronized void resign() {
        resigned = true;
        holding = false;
        try {
            server.get(Kinds.LEASE, key)
                    .filter(lease -> holderOf(lease).equals(identity))
                    .ifPresent(lease -> {
                        lease.withObjectProperty("spec").put("holderIdentity", "");
                        server.replace(Kinds.LEASE, lease);
                    });
        } catch (ApiException failure) {
            LOG.warn("could not release the lease, which will run out instead: {}", failure.getMessage());
        }
    }

    private boolean available(Optional<ObjectNode> lease) {
        String holder = lease.map(LeaderElection::holderOf).orElse("");
        if (lease.isPresent() && (holder.isEmpty() || holder.equals(identity))) {
            seenVersion = "";
            return true;
        }
        // A lease that was deleted is respected like one that stopped changing: its holder may not know yet.
        String version = lease.map(
                        found -> found.at("/metadata/resourceVersion").asString(""))
                .orElse(seenVersion);
        if (!version.equals(seenVersion)) {
            seenVersion = version;
            seenNanos = nanoTime.getAsLong();
        }
        return version.isEmpty() || nanoTime.getAsLong() - seenNanos > LEASE_DURATION.toNanos();
    }

    private void take(Optional<ObjectNode> found) {
        ObjectNode lease = found.orElseGet(() -> Json.object().set("metadata", Json.tree(key)));
        String now = Leases.timestamp(clock.instant());
        ObjectNode spec = lease.withObjectProperty("spec");
        if (!holderOf(lease).equals(identity)) {
            spec.put("acquireTime", now)
                    .put("leaseTransitions", spec.path("leaseTransitions").asInt(-1) + 1);
        }
        spec.put("holderIdentity", identity)
                .put("leaseDurationSeconds", LEASE_DURATION.toSeconds())
                .put("renewTime", now);
        if (found.isPresent()) {
            server.replace(Kinds.LEASE, lease);
        } else {
            server.create(Kinds.LEASE, lease);
        }
    }

    private static String holderOf(ObjectNode lease) {
        return lease.at("/spec/holderIdentity").asString("");
    }
}
