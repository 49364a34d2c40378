package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RoomClaimsTest {

    @Test
    void aFailedProbeFreesNoRoom() {
        var world = new World(1, null);
        var hub = new MemoryServer(world.hub);
        try (var simulation = new Simulation(world, new DeletionOracle(world), 1, true)) {
            Kubelet.addNodes(world.members.get("east"), 4);
            hub.create(Kinds.CLUSTER, Manifests.cluster("east", "gold"));
            hub.create(
                    Kinds.POLICY,
                    Samples.policy(
                            "default",
                            Kinds.DEPLOYMENT,
                            "",
                            "{replicaScheduling: {replicaDivisionPreference: Aggregated}}"));
            simulation.settle();
            hub.create(Kinds.DEPLOYMENT, Kubelet.deployment(new Key("default", "first"), 3));
            simulation.settle(Duration.ofSeconds(2));
            assertThat(world.members.get("east").all(Kinds.POD)).hasSize(3);

            world.down.add("east");
            simulation.pass(Duration.ofSeconds(15));
            simulation.settle(Duration.ZERO);
            hub.create(Kinds.DEPLOYMENT, Kubelet.deployment(new Key("default", "second"), 3));
            simulation.settle(Duration.ZERO);

            assertThat(Trees.holds(world.hub.all(Kinds.CLUSTER).get(0), "Ready"))
                    .isTrue();
            assertThat(world.hub.all(Kinds.BINDING))
                    .hasSize(2)
                    .flatMap(Intent::scheduled)
                    .containsExactly("east");
        }
    }
}
