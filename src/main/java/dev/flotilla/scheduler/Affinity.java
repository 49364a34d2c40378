package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.policy.ClusterSelection;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.ClusterAffinities;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One way in which a placement names clusters: its {@code clusterAffinity}, or a term of {@code clusterAffinities}.
 *
 * @param name empty unless it is a term
 */
record Affinity(String name, @Nullable ClusterSelection selection, List<Placement.OverflowGroup> overflow) {
    /** In order of preference; never empty. Only workloads overflow. */
    static List<Affinity> of(Placement placement, boolean workload) {
        if (placement.clusterAffinity() != null || placement.clusterAffinities().isEmpty()) {
            return List.of(new Affinity("", placement.clusterAffinity(), List.of()));
        }
        return placement.clusterAffinities().stream()
                .map(term -> new Affinity(term.affinityName(), term, workload ? term.overflowAffinities() : List.of()))
                .toList();
    }

    /** 0 for the term itself, then the number of the first overflow group that matches; negative if none does. */
    int tier(Cluster cluster) {
        if (ClusterAffinities.matches(selection, cluster)) {
            return 0;
        }
        for (int index = 0; index < overflow.size(); index++) {
            if (ClusterAffinities.matches(overflow.get(index), cluster)) {
                return index + 1;
            }
        }
        return -1;
    }

    boolean covers(List<TargetCluster> targets, Fleet fleet) {
        return targets.stream()
                .allMatch(target -> fleet.cluster(target.name())
                        .filter(cluster -> tier(cluster) >= 0)
                        .isPresent());
    }

    String objection(Cluster cluster) {
        String why = selection == null
                ? ""
                : ClusterAffinities.objection(selection, cluster).orElse("");
        return (name.isEmpty() ? "outside the cluster affinity: " : "outside the affinity term " + name + ": ") + why;
    }
}
