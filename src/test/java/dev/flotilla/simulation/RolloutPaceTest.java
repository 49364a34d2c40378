package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** One edit to many staged workloads, which go to east first and then to west. */
class RolloutPaceTest {
    private static final List<Key> WORKLOADS = IntStream.range(0, 100)
            .mapToObj(index -> new Key("default", "app" + index))
            .toList();

    private final World world = new World(1, null);
    private final MemoryServer hub = new MemoryServer(world.hub);
    private final Simulation simulation = new Simulation(world, new DeletionOracle(world), 1, true);

    @BeforeEach
    void settleThemAll() {
        List.of("east", "west").forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        hub.create(Kinds.CLUSTER_ROLLOUT_POLICY, yaml("""
                metadata: {name: all}
                spec:
                  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
                  stages: [{name: canary, clusters: {clusterNames: [east]}}]
                """));
        for (Key key : WORKLOADS) {
            hub.create(Kinds.POLICY, Samples.policy(key.namespace(), Kinds.DEPLOYMENT, key.name(), "{}"));
            hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, key, "red", 1, 1, ""));
        }
        simulation.settle();
    }

    @AfterEach
    void stop() {
        simulation.close();
    }

    @Test
    void aNextStageDoesNotWaitForTheOtherRollouts() {
        editThemAll();
        var writesWhenHealthy = new HashMap<Key, Long>();
        var writesInBetween = new HashMap<Key, Long>();
        for (int step = 0; step < 50_000 && writesInBetween.size() < WORKLOADS.size(); step++) {
            simulation.run(1);
            long writes = simulation.network.writes;
            edited("east").stream()
                    .filter(Controllers::isRolledOut)
                    .forEach(copy -> writesWhenHealthy.putIfAbsent(Trees.key(copy), writes));
            edited("west").stream()
                    .map(Trees::key)
                    .forEach(key -> writesInBetween.putIfAbsent(key, writes - writesWhenHealthy.get(key)));
        }

        assertThat(writesInBetween.values()).hasSameSizeAs(WORKLOADS).allMatch(writes -> writes < WORKLOADS.size());
    }

    @Test
    void rolloutsThatWaitForAMemberKeepNoOtherFromStarting() {
        world.stalled.add("east");
        editThemAll();

        simulation.settle(Duration.ofSeconds(1));

        assertThat(edited("east")).hasSameSizeAs(WORKLOADS);
        assertThat(edited("west")).isEmpty();
    }

    @Test
    void aClusterThatIsRelabelledIntoTheWaitingStageGetsTheEditAtOnce() {
        hub.patch(Kinds.CLUSTER_ROLLOUT_POLICY, Key.clusterScoped("all"), yaml("""
                spec: {stages: [{name: canary, clusters: {labelSelector: {matchLabels: {ring: canary}}}}]}
                """));
        makeCanary("east");
        simulation.settle();
        world.stalled.add("east");
        editThemAll();
        simulation.settle(Duration.ofSeconds(1));
        assertThat(edited("west")).isEmpty();

        makeCanary("west");
        simulation.settle(Duration.ZERO);

        assertThat(edited("west")).hasSameSizeAs(WORKLOADS);
    }

    @Test
    void thoseThatHaveYetToStartOutlastARestart() {
        editThemAll();
        for (int step = 0; step < 50_000 && edited("west").isEmpty(); step++) {
            simulation.run(1);
        }
        assertThat(world.hub.all(Kinds.ROLLOUT_RECORD))
                .anyMatch(record -> record.at("/spec/target").asInt() == 1);

        simulation.restart();
        simulation.settle();

        assertThat(edited("west")).hasSameSizeAs(WORKLOADS);
    }

    private void makeCanary(String cluster) {
        hub.patch(Kinds.CLUSTER, Key.clusterScoped(cluster), yaml("metadata: {labels: {ring: canary}}"));
    }

    private void editThemAll() {
        WORKLOADS.forEach(
                key -> hub.patch(Kinds.DEPLOYMENT, key, Manifests.template(Kinds.DEPLOYMENT, key, "red", 2, 1, "")));
    }

    private List<ObjectNode> edited(String member) {
        return world.members.get(member).all(Kinds.DEPLOYMENT).stream()
                .filter(copy -> Trees.annotation(copy, Manifests.EDITION).equals("2"))
                .toList();
    }
}
