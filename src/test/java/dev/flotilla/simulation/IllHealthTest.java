package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Application failover, for a copy in east that never turns healthy. */
class IllHealthTest {
    private static final Key WEB = new Key("default", "web");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            duplicated to all, it stays and says why | {}                                                    | Gracefully | east west | true
            one that is never purged is not put back | {}                                                    | Never      | west      | false
            a divided one moves                      | {replicaScheduling: {replicaSchedulingType: Divided}} | Gracefully | west      | false
            so does one with a second term           | {clusterAffinities: [{affinityName: a, clusterNames: [east]}, {affinityName: b, clusterNames: [west]}]} | Gracefully | west | false
            """)
    void itComesToRest(String rule, String placement, String purgeMode, String clusters, boolean blocked) {
        var world = new World(1, null);
        var hub = new MemoryServer(world.hub);
        try (var simulation = new Simulation(world, new DeletionOracle(world), 1, true)) {
            world.stalled.add("east");
            List.of("east", "west").forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
            hub.create(Kinds.POLICY, Samples.policy("default", Kinds.DEPLOYMENT, "web", placement));
            hub.patch(
                    Kinds.POLICY,
                    WEB,
                    yaml(
                            "spec: {propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: 10}, purgeMode: %s}}}",
                            purgeMode));
            simulation.settle();
            hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", 1, 2, ""));

            simulation.settle(Duration.ofMinutes(1));

            ObjectNode binding = world.hub.all(Kinds.BINDING).get(0);
            assertThat(Intent.scheduled(binding)).containsExactly(clusters.split(" ", -1));
            assertThat(Trees.holds(binding, "EvictionBlocked")).isEqualTo(blocked);
        }
    }
}
