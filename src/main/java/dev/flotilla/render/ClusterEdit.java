package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.matching.ClusterAffinities;
import java.util.List;

/** What a change to a Cluster means for the content of its Works. */
final class ClusterEdit {
    private ClusterEdit() {}

    /**
     * Whether any of its Works may have to be rendered anew. Rendering goes through all of an object's clusters, so a
     * label that no override looks at must not start it.
     */
    static boolean changesContent(Change<Cluster> change, Store<OverridePolicy> overrides) {
        Cluster before = change.before();
        Cluster after = change.after();
        if (before == null
                || after == null
                || before.metadata().terminating() != after.metadata().terminating()) {
            return true;
        }
        return isDescribedAnew(change)
                && overrides.cached().stream()
                        .flatMap(override -> override.rules().stream())
                        .anyMatch(rule -> ClusterAffinities.matches(rule.targetCluster(), before)
                                != ClusterAffinities.matches(rule.targetCluster(), after));
    }

    /** Whether it differs in something that an override can select by. */
    static boolean isDescribedAnew(Change<Cluster> change) {
        return change.affects(cluster -> List.of(
                cluster.metadata().labels(),
                cluster.spec().provider(),
                cluster.spec().region(),
                cluster.spec().allZones()));
    }
}
