package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PurgeTest {
    private static final Key WEB = new Key("default", "web");

    /** In most orders of events, another one happens to wake the binding. */
    @Test
    void aCopyStopsWaitingForAShareThatHasShrunkThoughNoMemberReports() {
        LongStream.rangeClosed(1, 20).forEach(PurgeTest::scaleToZero);
    }

    private static void scaleToZero(long seed) {
        var world = new World(seed, null);
        var hub = new MemoryServer(world.hub);
        try (var simulation = new Simulation(world, new DeletionOracle(world), 1, true)) {
            List.of("east", "west").forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
            hub.create(
                    Kinds.POLICY,
                    Samples.policy(
                            "default",
                            Kinds.DEPLOYMENT,
                            "web",
                            "{replicaScheduling: {replicaSchedulingType: Divided}}"));
            hub.patch(
                    Kinds.POLICY,
                    WEB,
                    yaml("spec: {suspension: {dispatching: true}, failover: {cluster: {purgeMode: Directly}}}"));
            hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", 1, 1, ""));
            simulation.settle();
            assertThat(world.hub.all(Kinds.WORK)).hasSize(1);

            hub.patch(Kinds.DEPLOYMENT, WEB, yaml("spec: {replicas: 0}"));
            simulation.settle();

            assertThat(world.hub.all(Kinds.WORK)).hasSize(2);
            assertThat(world.hub.all(Kinds.BINDING)).noneMatch(binding -> Trees.holds(binding, "MoveWaiting"));
        }
    }
}
