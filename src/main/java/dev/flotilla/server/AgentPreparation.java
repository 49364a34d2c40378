package dev.flotilla.server;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.member.SelfRegistration;

/** An agent registers once, and acts only while the hub confirms that its Cluster is this member's, in pull mode. */
final class AgentPreparation implements Preparation {
    private final HubConnection hub;
    private final ApiServer member;
    private final SelfRegistration registration;
    private String identity = "";
    private boolean registered;
    private boolean prepared;

    AgentPreparation(HubConnection hub, OwnMember member, SelfRegistration registration) {
        this.hub = hub;
        this.member = member.server();
        this.registration = registration;
    }

    @Override
    public String obstacle() {
        if (identity.isEmpty()) {
            try {
                identity = SelfRegistration.identityOf(member);
            } catch (ApiException failure) {
                return "The agent's own cluster cannot be used: " + failure.getMessage();
            }
        }
        try {
            // Never again, or the agent would undo its Cluster's removal, or its return to push mode.
            if (!registered) {
                registration.register(hub.server(), identity);
                registered = true;
            }
            return registration.objection(hub.server(), identity);
        } catch (ApiException failure) {
            if (failure.code() == 401 || failure.forbidden()) {
                return "The hub refuses this agent: " + failure.getMessage();
            }
            throw failure;
        }
    }

    @Override
    public void prepare(Runnable retryInformers) {
        if (prepared) {
            return;
        }
        Key namespace = Key.clusterScoped(Names.SYSTEM_NAMESPACE);
        if (hub.election().isPresent() && member.get(Kinds.NAMESPACE, namespace).isEmpty()) {
            member.create(Kinds.NAMESPACE, Json.object().set("metadata", Json.tree(Meta.named(namespace))));
        }
        retryInformers.run();
        prepared = true;
    }

    /** Its Works may be old by then, and the hub may have turned to push mode: a repair would roll the member back. */
    @Override
    public boolean pausesWithoutHub() {
        return true;
    }
}
