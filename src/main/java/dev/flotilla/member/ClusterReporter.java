package dev.flotilla.member;

import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Names;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.InstantSource;

/** In an agent, writes what the probes find into its Cluster's status. The hub keeps the rest of the Cluster. */
public final class ClusterReporter implements Controller {
    private final Clusters clusters;
    private final Observations observations;
    private final MemberSettings settings;
    private final InstantSource clock;
    private final WorkQueue<String> queue;

    public ClusterReporter(
            Clusters clusters,
            Observations observations,
            MemberSettings settings,
            InstantSource clock,
            Dispatcher dispatcher) {
        this.clusters = clusters;
        this.observations = observations;
        this.settings = settings;
        this.clock = clock;
        // With a worker of its own, so that news of an outage is not stuck behind the Works' statuses.
        queue = dispatcher.ownQueue("cluster", Names.HUB, 1, this::report);
    }

    @Override
    public void watch() {
        // Not on the Cluster's own changes: two agents that disagreed would take turns as fast as they could.
        observations.onProbe(cluster -> queue.add(cluster, Lane.USER));
    }

    private void report(String name, Run run) {
        clusters.named(name)
                .filter(cluster -> !cluster.pushed())
                .ifPresent(cluster -> observations.of(name).ifPresent(seen -> {
                    ClusterStatus status = seen.applyTo(cluster.status(), settings, clock.instant());
                    clusters.updateStatus(cluster, cluster.withStatus(status.withAgent(ClusterStatus.OWN_AGENT)), run);
                }));
    }
}
