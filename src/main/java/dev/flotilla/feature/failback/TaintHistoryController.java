package dev.flotilla.feature.failback;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.render.Governors;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** Keeps each Cluster's {@link TaintHistory}, for as long as there is a rebalance policy. */
public final class TaintHistoryController implements Controller {
    private final Clusters clusters;
    private final Governors<RebalancePolicy> policies;
    private final InstantSource clock;
    private final WorkQueue<Key> queue;

    public TaintHistoryController(
            Clusters clusters, Governors<RebalancePolicy> policies, InstantSource clock, Dispatcher dispatcher) {
        this.clusters = clusters;
        this.policies = policies;
        this.clock = clock;
        this.queue = dispatcher.queue("taint-history", this::reconcile);
    }

    @Override
    public void watch() {
        clusters.onChange(change -> {
            if (!change.statusOnly() && !policies.isEmpty()) {
                queue.add(change.latest().key(), Lane.USER);
            }
        });
        policies.onChange(change -> {
            if (change.before() == null) {
                queue.addAll(clusters.cached().stream().map(Cluster::key).toList(), change.lane());
            }
        });
    }

    private void reconcile(Key key, Run run) {
        clusters.find(key).filter(cluster -> !cluster.metadata().terminating()).ifPresent(cluster -> {
            TaintHistory history = TaintHistory.updated(cluster, clock.instant().truncatedTo(ChronoUnit.MILLIS));
            clusters.updateMetadata(
                    cluster, cluster.metadata().withAnnotation(Annotations.TAINT_HISTORY, Json.text(history)), run);
        });
    }
}
