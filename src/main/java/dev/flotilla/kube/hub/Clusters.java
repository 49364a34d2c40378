package dev.flotilla.kube.hub;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The hub's Clusters. */
public final class Clusters extends Store<Cluster> {
    /** The APIService of their group. */
    public static final ObjectId API =
            ObjectId.of(Kinds.API_SERVICE.gvk(), Key.clusterScoped("v1alpha1.cluster.karmada.io"));

    private final Index<Cluster, String, Key> byMember =
            index(cluster -> Stream.of(cluster.metadata().annotation(Annotations.MEMBER_UID))
                    .filter(uid -> !uid.isEmpty())
                    .toList());

    public Clusters(ApiServer hub, InformerRegistry registry) {
        super(hub, registry, Cluster.class, Kinds.CLUSTER);
    }

    /** Whether {@link #API} leads to a server of its own, as on a hub that Karmada set up. */
    public static boolean isAggregated(Unstructured api) {
        return api.tree().path("spec").hasNonNull("service");
    }

    /** See {@link #find}. */
    public Optional<Cluster> named(String name) {
        return find(Key.clusterScoped(name));
    }

    /** Like {@link #named}, but empty for one that is being deleted. */
    public Optional<Cluster> staying(String name) {
        return named(name).filter(cluster -> !cluster.metadata().terminating());
    }

    /** Whether a cluster is in pull mode, as far as the cache knows. */
    public boolean isPulled(String name) {
        return peek(Key.clusterScoped(name))
                .filter(cluster -> !cluster.pushed())
                .isPresent();
    }

    /** Those that remember a member by the UID of its {@code kube-system} namespace. */
    public List<Cluster> ofMember(String uid) {
        return peek(byMember.get(uid));
    }
}
