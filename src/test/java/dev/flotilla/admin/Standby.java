package dev.flotilla.admin;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.election.LeaderElection;
import dev.flotilla.testing.RunningControlPlane;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A second replica, which stays a standby because someone else keeps renewing the lease. */
final class Standby implements AutoCloseable {
    final RunningControlPlane server;

    private final AutoCloseable lease;

    Standby(TestFleet fleet) {
        lease = holdLease(fleet.hub());
        server = RunningControlPlane.start(
                fleet.kubeconfig(TestFleet.HUB), Map.of("flotilla.leader-election.enabled", "true"));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If renewals fail the replica leads, which the tests check.
    static AutoCloseable holdLease(ApiServer hub) {
        Key key = LeaderElection.LEASE;
        hub.delete(Kinds.LEASE, key, "");
        hub.create(
                Kinds.LEASE,
                Samples.yaml(
                        "{metadata: {namespace: %s, name: %s}, spec: {holderIdentity: another, leaseDurationSeconds: 600}}",
                        key.namespace(), key.name()));
        var count = new AtomicInteger();
        ScheduledExecutorService renewals = Executors.newSingleThreadScheduledExecutor();
        renewals.scheduleWithFixedDelay(
                () -> hub.patch(
                        Kinds.LEASE,
                        key,
                        Samples.yaml("spec: {renewTime: '2030-01-01T00:00:00.%06dZ'}", count.incrementAndGet())),
                0,
                2,
                TimeUnit.SECONDS);
        return () -> {
            renewals.shutdownNow();
            hub.delete(Kinds.LEASE, key, "");
        };
    }

    @Override
    public void close() throws Exception {
        server.close();
        lease.close();
    }
}
