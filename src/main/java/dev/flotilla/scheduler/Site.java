package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Gvk;
import java.util.HashSet;
import java.util.Set;

/** One cluster of a {@link Fleet}. */
final class Site {
    private final Cluster cluster;
    private final String name;
    private final Set<Gvk> apis = new HashSet<>();
    private final boolean servesEverything;
    private final Capacity capacity;

    Site(Cluster cluster, boolean optimistic) {
        this.cluster = cluster;
        this.name = cluster.name();
        for (ClusterStatus.ApiEnablement group : cluster.status().apiEnablements()) {
            group.resources().forEach(resource -> apis.add(new Gvk(group.groupVersion(), resource.kind())));
        }
        boolean unobserved =
                cluster.metadata().uid().isEmpty() || cluster.status().equals(ClusterStatus.EMPTY);
        this.servesEverything = optimistic && unobserved && apis.isEmpty();
        this.capacity = Capacity.of(cluster);
    }

    Cluster cluster() {
        return cluster;
    }

    String name() {
        return name;
    }

    boolean serves(Gvk kind) {
        return servesEverything || apis.contains(kind);
    }

    Capacity capacity() {
        return capacity;
    }
}
