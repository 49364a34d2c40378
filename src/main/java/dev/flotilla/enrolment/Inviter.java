package dev.flotilla.enrolment;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterDescription;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.json.Json;
import dev.flotilla.crd.Definitions;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The hub's side: makes a Cluster, an agent's rights and the invitation to them. A second run replaces the first. */
public final class Inviter {
    /** Kubernetes issues no shorter token. */
    private static final Duration SHORTEST = Duration.ofMinutes(10);

    private static final Duration LONGEST_INVITATION = Duration.ofDays(1);
    private static final Duration LONGEST_CREDENTIAL = Duration.ofDays(365);

    /** What becomes of the agent that a cluster has already. */
    public enum Predecessor {
        /** There must be none. */
        NONE,
        /** Its credentials are revoked. */
        REPLACED,
        /** So they are, and the name passes to whichever member accepts. */
        REBUILT
    }

    public record Terms(Duration invitationLifetime, Duration credentialLifetime, Predecessor predecessor) {
        public Terms {
            if (invitationLifetime.compareTo(SHORTEST) < 0 || invitationLifetime.compareTo(LONGEST_INVITATION) > 0) {
                throw new IllegalArgumentException("--valid-for must be between 10m and 24h");
            }
            if (credentialLifetime.compareTo(SHORTEST) < 0 || credentialLifetime.compareTo(LONGEST_CREDENTIAL) > 0) {
                throw new IllegalArgumentException("--credential-lifetime must be between 10m and 365d");
            }
        }
    }

    private final ApiServer hub;
    private final String name;
    private final InstantSource clock;

    public Inviter(ApiServer hub, String name, InstantSource clock) {
        if (!name.matches(Cluster.NAME)) {
            throw new IllegalArgumentException("'" + name + "' cannot name a cluster: it " + Cluster.NAME_MESSAGE);
        }
        this.hub = hub;
        this.name = name;
        this.clock = clock;
    }

    /** A push cluster stays one until its agent arrives, so that it is never without someone to serve it. */
    public Invitation invite(ClusterDescription description, HubAddress address, Terms terms) {
        var grant = new Grant(AgentAccount.fresh(name));
        var revocation = new Revocation(hub);
        requireAdmission();
        Cluster existing = hub.get(Kinds.CLUSTER, Key.clusterScoped(name))
                .map(found -> Json.read(found, Cluster.class))
                .orElse(null);
        if (Writes.metadata(hub, Kinds.NAMESPACE, grant.executionNamespace())
                        .filter(Meta::terminating)
                        .isPresent()
                || (existing != null && existing.metadata().terminating())) {
            throw refusal("a cluster of that name is still being removed");
        }
        if (existing != null && terms.predecessor() == Predecessor.NONE && revocation.hasAgent(name)) {
            throw refusal("it has an agent already; pass --replace to revoke that agent's credentials");
        }
        Request write = clusterWrite(grant, description, existing, terms.predecessor());
        // The hub judges the Cluster before anything is revoked.
        hub.send(write.with("dryRun", "All"));
        revocation.revokeAll(name);
        Cluster cluster = Json.read(hub.send(write), Cluster.class);

        Writes.ensureNamespace(hub, Names.CLUSTER_NAMESPACE);
        Writes.ensureNamespace(hub, grant.executionNamespace().name());
        Instant now = Timestamps.now(clock);
        Instant end = now.plus(terms.invitationLifetime());
        Writes.ensure(hub, grant.anchor(cluster.metadata().uid()));
        Writes.ensure(hub, grant.invitation(end));
        grant.rights().forEach(part -> Writes.ensure(hub, part));

        ObjectNode request = Credential.request(terms.invitationLifetime());
        request.withObject("/spec/boundObjectRef")
                .put("name", grant.account().name())
                .setAll(Json.tree(Kinds.SECRET.gvk()));
        return new Invitation(
                grant.account(),
                address,
                cluster.metadata().annotation(Annotations.MEMBER_UID),
                Credential.issue(hub, grant.account(), request, now).token(),
                end,
                terms.credentialLifetime());
    }

    /** Without it, the rights would let an agent rewrite its Cluster. */
    private void requireAdmission() {
        for (ObjectNode definition : Definitions.admissionPolicies()) {
            ObjectId id = ObjectId.of(definition);
            if (id.gvk().equals(Kinds.ADMISSION_BINDING.gvk())
                    && hub.get(Kinds.ADMISSION_BINDING, id.key()).isEmpty()) {
                throw refusal("the hub lacks the admission policy " + id.name()
                        + "; run this release's `flotilla serve` against it first");
            }
        }
    }

    private Request clusterWrite(
            Grant grant, ClusterDescription description, @Nullable Cluster existing, Predecessor predecessor) {
        ObjectNode cluster = description.toCluster(name).setAll(Json.tree(Kinds.CLUSTER.gvk()));
        ObjectNode annotations = cluster.withObject("/metadata/annotations");
        ObjectNode spec = cluster.withObjectProperty("spec");
        if (existing == null) {
            annotations.put(Grant.INVITED, grant.account().name());
            spec.put("syncMode", ClusterSpec.PULL);
            return Request.of(Verb.POST, Kinds.CLUSTER, Key.clusterScoped(""), Json.dropNulls(cluster));
        }
        boolean neverUsed = Standing.isVacant(existing)
                && !existing.metadata().annotation(Grant.INVITED).isEmpty();
        annotations.put(Grant.INVITED, neverUsed ? grant.account().name() : null);
        if (predecessor == Predecessor.REBUILT) {
            annotations.putNull(Annotations.MEMBER_UID);
            spec.putNull("id").put("syncMode", ClusterSpec.PULL);
        }
        return Request.of(Verb.PATCH, Kinds.CLUSTER, existing.key(), cluster);
    }

    private IllegalStateException refusal(String why) {
        return new IllegalStateException("cannot invite " + name + ": " + why);
    }
}
