package dev.flotilla.enrolment;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import java.util.ArrayList;
import java.util.List;

/** Takes agents' rights away. Every step can be repeated. */
public final class Revocation {
    private final ApiServer hub;

    public Revocation(ApiServer hub) {
        this.hub = hub;
    }

    /** Ends a cluster's invitations and credentials, and the rights that {@code karmadactl register} gave its agent. */
    public void revokeAll(String cluster) {
        grantsOf(cluster).forEach(this::revoke);

        String name = karmadasRole(cluster);
        hub.delete(Grant.CLUSTER_ROLE_BINDING, Key.clusterScoped(name), "");
        hub.delete(Kinds.CLUSTER_ROLE, Key.clusterScoped(name), "");
        for (Key key : List.of(
                new Key(Names.CLUSTER_NAMESPACE, name + "-secret"),
                new Key(Names.executionNamespace(cluster), name + "-work"))) {
            hub.delete(Grant.ROLE_BINDING, key, "");
            hub.delete(Grant.ROLE, key, "");
        }
    }

    /** Whether an agent has accepted an invitation for the cluster, or has been registered by karmadactl. */
    boolean hasAgent(String cluster) {
        return hub.get(Grant.CLUSTER_ROLE_BINDING, Key.clusterScoped(karmadasRole(cluster)))
                        .isPresent()
                || grantsOf(cluster).stream().anyMatch(this::isAccepted);
    }

    /** The anchor is marked first and goes last, so the controller finishes a revocation that is interrupted. */
    void revoke(Grant grant) {
        hub.delete(Kinds.CLUSTER_ROLE, grant.anchorKey(), "");
        grant.rights().forEach(part -> Writes.remove(hub, part.type(), part.key()));
        hub.delete(Kinds.SECRET, grant.account().key(), "");
        Writes.remove(hub, Kinds.CLUSTER_ROLE, grant.anchorKey());
    }

    private boolean isAccepted(Grant grant) {
        Key key = grant.account().key();
        return hub.get(Grant.ACCOUNT, key).isPresent()
                && hub.get(Kinds.SECRET, key).isEmpty();
    }

    private List<Grant> grantsOf(String cluster) {
        var grants = new ArrayList<Grant>();
        hub.list(
                Request.of(Verb.GET, Kinds.CLUSTER_ROLE, Key.clusterScoped(""), null)
                        .with("labelSelector", Grant.AGENT_OF + "=" + cluster),
                role -> Grant.ofAnchor(ObjectId.of(role).name()).ifPresent(grants::add));
        return grants;
    }

    private static String karmadasRole(String cluster) {
        return "system:karmada:" + cluster + ":agent";
    }
}
