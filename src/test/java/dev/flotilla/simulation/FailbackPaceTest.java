package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailbackPaceTest {
    private static final Key EAST = Key.clusterScoped("east");

    private final World world = new World(1, null);
    private final MemoryServer hub = new MemoryServer(world.hub);

    @Test
    void workloadsReturnOneAtATimeEvenAcrossRestarts() {
        var oracle = new DeletionOracle(world);
        try (var simulation = new Simulation(world, oracle, 1, true)) {
            List.of("east", "west").forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
            hub.create(Kinds.CLUSTER_REBALANCE_POLICY, yaml("""
                    metadata: {name: all}
                    spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], failback: {afterSeconds: 1}}
                    """));
            hub.patch(Kinds.CLUSTER, EAST, yaml("spec: {taints: [{key: drain, effect: NoSchedule}]}"));
            simulation.settle();
            for (String name : List.of("a", "b", "c", "d")) {
                hub.create(Kinds.POLICY, Samples.policy("default", Kinds.DEPLOYMENT, name, "{replicaScheduling: {}}"));
                hub.create(
                        Kinds.DEPLOYMENT,
                        Manifests.template(Kinds.DEPLOYMENT, new Key("default", name), "red", 1, 2, ""));
            }
            simulation.settle();
            var returned = new LinkedHashMap<String, Instant>();
            oracle.afterEachBinding = binding -> {
                if (Intent.scheduled(binding).contains(EAST.name())) {
                    returned.putIfAbsent(Trees.name(binding), world.instant());
                }
            };

            hub.patch(Kinds.CLUSTER, EAST, yaml("spec: {taints: []}"));
            for (int step = 0; step < 1000 && returned.size() < 2; step++) {
                simulation.run(5);
            }
            simulation.restart();
            simulation.settle();

            List<Instant> times = List.copyOf(returned.values());
            assertThat(times).hasSize(4);
            for (int index = 1; index < times.size(); index++) {
                assertThat(times.get(index)).isAfter(times.get(index - 1).plusSeconds(1));
            }
        }
    }
}
