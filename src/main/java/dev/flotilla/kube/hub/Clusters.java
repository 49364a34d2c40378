package dev.flotilla.kube.hub;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import java.util.Optional;

/** The hub's Clusters. */
public final class Clusters extends Store<Cluster> {
    public Clusters(ApiServer hub, InformerRegistry registry) {
        super(hub, registry, Cluster.class, Kinds.CLUSTER);
    }

    /** See {@link #find}. */
    public Optional<Cluster> named(String name) {
        return find(Key.clusterScoped(name));
    }

    /** Like {@link #named}, but empty for one that is being deleted. */
    public Optional<Cluster> staying(String name) {
        return named(name).filter(cluster -> !cluster.metadata().terminating());
    }
}
