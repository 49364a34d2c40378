package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import java.util.List;

/** Lets a command reach a member as the control plane does. */
public final class HubCredentials {
    private HubCredentials() {}

    /**
     * Connects with the token in the Cluster's Secret.
     *
     * @throws IllegalArgumentException if there is no such Cluster or token, or the server is another cluster
     */
    public static ApiServer connect(Transport transport, ApiServer hub, String name) {
        Cluster cluster = hub.get(Kinds.CLUSTER, Key.clusterScoped(name))
                .map(object -> Json.read(object, Cluster.class))
                .orElseThrow(() -> new IllegalArgumentException(
                        "the hub has no cluster named " + name + "; pass --cluster-kubeconfig"));
        if (!cluster.pushed()) {
            throw new IllegalArgumentException(
                    "it is in pull mode, so the hub has no token for it; pass --cluster and --cluster-kubeconfig");
        }
        ApiServer member = transport.connect(Access.of(
                        cluster, key -> hub.get(Kinds.SECRET, key).map(Unstructured::of))
                .toConfig());
        try {
            Identity.objection(cluster, RegistrationObjects.identityOf(member).orElse(""), List.of())
                    .ifPresent(why -> {
                        throw new IllegalArgumentException(why);
                    });
            return member;
        } catch (RuntimeException unusable) {
            member.close();
            throw unusable;
        }
    }
}
