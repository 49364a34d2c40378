package dev.flotilla.server;

import dev.flotilla.api.core.Key;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Fence;
import dev.flotilla.kube.election.LeaderElection;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** This process's connection to its hub, and whether it may write there: the hub must be fit, and the lease ours. */
public final class HubConnection implements Fence, AutoCloseable {
    /** With no election there is no other leader, and a request has its usual time. */
    private static final Duration UNCONTESTED = Duration.ofSeconds(30);

    private final ApiServer server;
    private final @Nullable LeaderElection election;
    private volatile boolean permitted;

    /** @param leaseServer the hub itself, or an agent's member */
    HubConnection(
            ApiServer server, ApiServer leaseServer, Key lease, FlotillaProperties properties, InstantSource clock) {
        this.server = server;
        String identity = Objects.requireNonNullElse(System.getenv("HOSTNAME"), "flotilla") + "_" + UUID.randomUUID();
        election = properties.leaderElection().enabled()
                ? new LeaderElection(leaseServer, lease, identity, clock, System::nanoTime)
                : null;
    }

    /** The hub as this process's own user, on standbys too. For reviews and for requests made on a caller's behalf. */
    public ApiServer server() {
        return server;
    }

    @Override
    public Optional<Duration> safeFor() {
        if (!permitted) {
            return Optional.empty();
        }
        return election == null ? Optional.of(UNCONTESTED) : election.safeFor();
    }

    void permit(boolean fit) {
        permitted = fit;
    }

    Optional<LeaderElection> election() {
        return Optional.ofNullable(election);
    }

    @Override
    public void close() {
        server.close();
    }
}
