package dev.flotilla.agent;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.election.Leases;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.Observations;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Renews the Lease by which the hub knows that this agent lives, and notes on it when the member does not answer. */
public final class LeaseRenewal implements Controller {
    private static final int RENEWALS_IN_A_LEASE = 4;

    private final ApiServer hub;
    private final Clusters clusters;
    private final Observations observations;
    private final AgentSettings settings;
    private final InstantSource clock;
    private final WorkQueue<String> queue;

    public LeaseRenewal(
            ApiServer hub,
            Clusters clusters,
            Observations observations,
            AgentSettings settings,
            InstantSource clock,
            Dispatcher dispatcher) {
        this.hub = hub;
        this.clusters = clusters;
        this.observations = observations;
        this.settings = settings;
        this.clock = clock;
        queue = dispatcher.ownQueue("lease", Names.HUB, 1, this::renew);
    }

    @Override
    public void watch() {
        observations.onContactChange(cluster -> queue.add(cluster, Lane.USER));
        clusters.onChange(change -> {
            if (change.affects(cluster -> List.of(cluster.metadata().uid(), cluster.pushed()))) {
                queue.add(settings.cluster(), Lane.USER);
            }
        });
    }

    private void renew(String name, Run run) {
        Cluster cluster = clusters.named(name).filter(found -> !found.pushed()).orElse(null);
        if (cluster == null) {
            return;
        }
        // First, so that no back-off outlasts the Lease.
        run.repeatAfter(settings.leaseDuration().dividedBy(RENEWALS_IN_A_LEASE));
        Key key = Leases.ofAgent(name);
        Optional<ObjectNode> stored = hub.get(Kinds.LEASE, key);
        Meta metadata = stored.map(lease -> Unstructured.of(lease).metadata())
                .orElse(Meta.named(key))
                .withAnnotation(Annotations.MEMBER_SILENT, observations.isSilent(name) ? "true" : "")
                .withOwnerReferences(List.of(new Meta.Owner(
                        Kinds.CLUSTER.gvk().apiVersion(),
                        Kinds.CLUSTER.gvk().kind(),
                        name,
                        cluster.metadata().uid(),
                        false,
                        false)));
        ObjectNode lease = Json.object().set("metadata", Json.tree(metadata));
        lease.putObject("spec")
                .put("holderIdentity", name)
                .put("leaseDurationSeconds", settings.leaseDuration().toSeconds())
                .put("renewTime", Leases.timestamp(clock.instant()));
        if (stored.isPresent()) {
            hub.replace(Kinds.LEASE, lease);
        } else {
            hub.create(Kinds.LEASE, lease);
        }
    }
}
