package dev.flotilla.feature.remedy;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Remedy;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.policy.ClusterNames;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;

/** Lists on each Cluster the actions that Remedy objects call for. Carrying them out is for other controllers. */
public final class RemedyController implements Controller {
    private final Clusters clusters;

    private final Store<Remedy> remedies;
    private final WorkQueue<Key> queue;

    public RemedyController(Clusters clusters, ApiServer hub, InformerRegistry registry, Dispatcher dispatcher) {
        this.clusters = clusters;

        this.remedies = new Store<>(hub, registry, Remedy.class, Kinds.REMEDY);
        this.queue = dispatcher.queue("remedy", this::reconcile);
    }

    @Override
    public void watch() {
        clusters.onChange(change -> {
            if (change.affects(cluster ->
                    List.of(cluster.status().conditions(), cluster.status().remedyActions()))) {
                queue.add(change.latest().key(), change.lane());
            }
        });
        remedies.onChange(change -> clusters.cached().forEach(cluster -> queue.add(cluster.key(), change.lane())));
    }

    /** Sorted, without repeats. */
    static List<String> actions(Cluster cluster, List<Remedy> remedies) {
        return remedies.stream()
                .filter(remedy -> !remedy.metadata().terminating() && applies(remedy.spec(), cluster))
                .flatMap(remedy -> remedy.spec().actions().stream())
                .distinct()
                .sorted()
                .toList();
    }

    private static boolean applies(Remedy.Spec remedy, Cluster cluster) {
        ClusterNames named = remedy.clusterAffinity();
        return (named == null || named.clusterNames().contains(cluster.name()))
                && (remedy.decisionMatches().isEmpty()
                        || remedy.decisionMatches().stream().anyMatch(match -> holds(match, cluster)));
    }

    private static boolean holds(Remedy.DecisionMatch match, Cluster cluster) {
        Remedy.ConditionTest test = match.clusterConditionMatch();
        return test != null
                && Condition.find(cluster.status().conditions(), test.conditionType())
                        .filter(condition -> condition.status().equals(test.conditionStatus())
                                == test.operator().equals("Equal"))
                        .isPresent();
    }

    private void reconcile(Key key, Run run) {
        clusters.find(key)
                .ifPresent(cluster -> clusters.updateStatus(
                        cluster,
                        cluster.withStatus(cluster.status().withRemedyActions(actions(cluster, remedies.all()))),
                        run));
    }
}
