package dev.flotilla.agent;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.delivery.MemberAgent;
import dev.flotilla.delivery.MemberAgents;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import dev.flotilla.member.Access;
import java.util.Map;
import java.util.Set;

/** Runs the one {@link MemberAgent} of an agent's process, for as long as its Cluster is in pull mode. */
public final class PullMode implements Controller {
    /** The process has its own connection to the member, so this never changes and is never used. */
    private static final Access OWN_MEMBER = new Access("the agent's own cluster", "", "", false, "", null);

    private final String cluster;
    private final Clusters clusters;
    private final MemberAgents agents;
    private final MemberAgent.Mode mode;
    private final Job roster;

    public PullMode(
            AgentSettings settings,
            Clusters clusters,
            MemberAgents agents,
            AskedClearance clearance,
            InformerRegistry registry,
            Events events,
            Dispatcher dispatcher) {
        this.cluster = settings.cluster();
        this.clusters = clusters;
        this.agents = agents;
        mode = new MemberAgent.Mode(ignored -> OWN_MEMBER, clearance);
        roster = dispatcher.standbyJob("agents", Names.HUB, this::startOrStop);
        String namespace = Names.executionNamespace(cluster);
        registry.narrow(Kinds.WORK, Map.of(ApiServer.NAMESPACE, namespace));
        registry.narrow(Kinds.MEMBER_QUERY, Map.of(ApiServer.NAMESPACE, namespace));
        registry.narrow(Kinds.CLUSTER, Map.of("fieldSelector", "metadata.name=" + cluster));
        events.confineTo(namespace);
    }

    @Override
    public void watch() {
        clusters.onChange(change -> {
            if (change.affects(Cluster::pushed)) {
                roster.soon();
            }
        });
    }

    private void startOrStop() {
        agents.runOnly(clusters.isPulled(cluster) ? Set.of(cluster) : Set.of(), mode);
    }
}
