package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class WideFleetTest {
    private static final int NAMESPACES = 5;

    @Test
    void aJoinTakesNoMoreReconcilesInALargerFleet() {
        assertThat(reconcilesOfAJoinTo(80)).isLessThan(reconcilesOfAJoinTo(4) * 3 / 2);
    }

    private static long reconcilesOfAJoinTo(int clusters) {
        var world = new World(1, null);
        var hub = new MemoryServer(world.hub);
        try (var simulation = new Simulation(world, new DeletionOracle(world), 1, false)) {
            IntStream.range(0, clusters).forEach(number -> hub.create(Kinds.CLUSTER, pulled("c" + number)));
            IntStream.range(0, NAMESPACES)
                    .forEach(
                            number -> hub.create(Kinds.NAMESPACE, Manifests.named(Key.clusterScoped("team" + number))));
            simulation.settle(Duration.ofSeconds(1));
            long before = simulation.network.reconciles;

            hub.create(Kinds.CLUSTER, pulled("late"));
            simulation.settle(Duration.ZERO);

            assertThat(world.hub.all(Kinds.WORK)).hasSize(NAMESPACES * (clusters + 1));
            return simulation.network.reconciles - before;
        }
    }

    private static ObjectNode pulled(String name) {
        ObjectNode cluster = Manifests.named(Key.clusterScoped(name));
        cluster.putObject("spec").put("syncMode", "Pull");
        return cluster;
    }
}
