package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** What holds between a hub and an agent when one of them is away. */
class PullTest {
    private static final Key WEB = new Key("default", "web");
    private static final Key NORTH = Key.clusterScoped(World.PULLED);

    private final World world = new World(1, null, true);
    private final MemoryServer hub = new MemoryServer(world.hub);
    private final Simulation simulation = new Simulation(world, new DeletionOracle(world), 1, true);
    private String uid;

    @BeforeEach
    void deliver() {
        World.CLUSTERS.forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        hub.create(
                Kinds.POLICY,
                Samples.policy(
                        WEB.namespace(), Kinds.DEPLOYMENT, WEB.name(), "{clusterAffinity: {clusterNames: [north]}}"));
        hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", 1, 2, ""));
        simulation.settle();
        uid = Trees.uid(copy());
    }

    @AfterEach
    void stop() {
        simulation.close();
    }

    @Test
    void nothingIsDeletedUntilTheControlPlaneHasAnswered() {
        simulation.stopAgent();
        hub.delete(Kinds.DEPLOYMENT, WEB, "");
        simulation.settle();
        simulation.dropLease();
        simulation.restartAgent();
        simulation.settle();

        assertThat(copy()).isNotNull();

        simulation.elect();
        simulation.settle();

        assertThat(copy()).isNull();
        assertThat(world.hub.all(Kinds.WORK)).isEmpty();
    }

    @Test
    void anAnswerThatTheAgentMissedIsNotActedOnLater() {
        placeOn("east");
        while (world.hub.all(Kinds.WORK).stream()
                .allMatch(work -> Trees.annotation(work, Annotations.CLEARANCE).isEmpty())) {
            simulation.run(1);
        }
        simulation.stopAgent();
        simulation.dropLease();
        placeOn("north");
        simulation.restartAgent();
        simulation.settle();
        simulation.elect();
        simulation.settle();

        assertThat(Trees.uid(copy())).isEqualTo(uid);
        assertThat(world.members.get("east").find(Kinds.DEPLOYMENT, WEB)).isNull();
    }

    @Test
    void aHubWithNoWorksIsNoReasonToDelete() {
        simulation.dropLease();
        world.hub.all(Kinds.WORK).forEach(work -> world.hub.remove(Kinds.WORK, Trees.key(work)));
        simulation.settle();
        simulation.restartAgent();
        simulation.settle();

        assertThat(Trees.uid(copy())).isEqualTo(uid);
    }

    @Test
    void aClusterIsUnknownAndTaintedWhileItsLeaseHasRunOut() {
        simulation.stopAgent();
        simulation.settle(Duration.ofSeconds(70));

        assertThat(readiness()).isEqualTo("Unknown");
        assertThat(taints()).containsExactly(Taint.UNREACHABLE);

        simulation.restartAgent();
        simulation.settle();

        assertThat(readiness()).isEqualTo("True");
        assertThat(taints()).isEmpty();
        assertThat(Trees.uid(copy())).isEqualTo(uid);
    }

    @Test
    void theHubsOwnOutageIsNotHeldAgainstAnAgent() {
        long before = world.hub.version();
        world.down.add(world.hub.name());
        simulation.settle(Duration.ofMinutes(3));
        world.down.clear();
        simulation.settle(Duration.ofMinutes(2));

        assertThat(world.hub.log(Kinds.CLUSTER)).noneMatch(revision -> revision.version() > before);
    }

    @Test
    void anAgentReportsThatItsMemberIsDown() {
        world.down.add(World.PULLED);
        simulation.settle();

        assertThat(readiness()).isEqualTo("False");
        assertThat(taints()).containsExactly(Taint.NOT_READY);
    }

    @Test
    void aClusterWhoseAgentIsDeadCanBeRemovedAndKeepsItsCopies() {
        simulation.stopAgent();
        hub.delete(Kinds.CLUSTER, NORTH, "");
        simulation.settle(Duration.ofSeconds(70));

        assertThat(world.hub.find(Kinds.CLUSTER, NORTH)).isNull();
        assertThat(Trees.uid(copy())).isEqualTo(uid);
    }

    @Test
    void aMemberThatIsRegisteredTwiceServesTheOlderClusterAlone() {
        String identity = Trees.annotation(world.hub.find(Kinds.CLUSTER, NORTH), Annotations.MEMBER_UID);
        ObjectNode older = Samples.yaml(
                "{metadata: {name: elder, uid: elder, creationTimestamp: '2020-01-01T00:00:00Z', annotations: {%s: %s}}, spec: {syncMode: Pull}}",
                Annotations.MEMBER_UID, identity);
        world.hub.load(Kinds.CLUSTER, older);
        simulation.settle();

        assertThat(world.hub.find(Kinds.CLUSTER, NORTH).at("/status/conditions").toString())
                .contains("registered already, as elder");

        hub.delete(Kinds.CLUSTER, Key.clusterScoped("elder"), "");
        simulation.settle();

        assertThat(readiness()).isEqualTo("True");
    }

    private void placeOn(String cluster) {
        hub.patch(
                Kinds.POLICY, WEB, Samples.yaml("spec: {placement: {clusterAffinity: {clusterNames: [%s]}}}", cluster));
    }

    private ObjectNode copy() {
        return world.members.get(World.PULLED).find(Kinds.DEPLOYMENT, WEB);
    }

    private String readiness() {
        return Condition.find(cluster().status().conditions(), ClusterStatus.READY)
                .orElseThrow()
                .status();
    }

    private List<String> taints() {
        return cluster().spec().taints().stream().map(Taint::key).toList();
    }

    private Cluster cluster() {
        return Json.read(world.hub.find(Kinds.CLUSTER, NORTH), Cluster.class);
    }
}
