package dev.flotilla.server;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.member.SelfRegistration;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.util.List;
import java.util.Map;
import org.springframework.context.ConfigurableApplicationContext;

/** One member of the shared fleet in pull mode, with its agent in this JVM, until this is closed. */
final class PulledMember implements AutoCloseable {
    final ConfigurableApplicationContext agent;

    private final TestFleet fleet = TestFleet.shared();
    private final Key key;

    PulledMember(String name) {
        key = Key.clusterScoped(name);
        fleet.startControlPlane();
        agent = AgentServer.start(
                new SelfRegistration(name, "", "", List.of(), Map.of()),
                fleet.kubeconfig(TestFleet.HUB),
                fleet.kubeconfig(name),
                List.of(
                        "--server.port=0",
                        "--flotilla.cluster-status-update-frequency=1s",
                        "--flotilla.cluster-lease-duration=4s"));
        Scene.soon().until(() -> !cluster().pushed() && !cluster().hasForeignAgent());
    }

    Cluster cluster() {
        return Json.read(fleet.hub().get(Kinds.CLUSTER, key).orElseThrow(), Cluster.class);
    }

    @Override
    public void close() {
        agent.close();
        fleet.hub().patch(Kinds.CLUSTER, key, Samples.yaml("spec: {syncMode: Push}"));
        Scene.soon()
                .until(() -> cluster().ready()
                        && cluster().spec().taints().isEmpty()
                        && cluster().status().agent().isEmpty());
    }
}
