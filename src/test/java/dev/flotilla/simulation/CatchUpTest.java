package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** What was missed while no process led must arrive without the start-up backlog, which is held throughout. */
class CatchUpTest {
    private static final Key KEY = new Key("default", "config-7");

    private final World world = new World(1, null);
    private final MemoryServer hub = new MemoryServer(world.hub);
    private final ObjectStore member = world.members.get("east");
    private final Simulation simulation = new Simulation(world, new DeletionOracle(world), 1, false);
    private final UnexpectedErrors log = new UnexpectedErrors();

    @BeforeEach
    void settleALargeFleet() {
        hub.create(Kinds.CLUSTER, Manifests.cluster("east", "gold"));
        ObjectNode policy = Manifests.named(new Key("default", "all"));
        policy.withArray("/spec/resourceSelectors").add(Manifests.selector(Manifests.CONFIG_MAP));
        policy.withObject("/spec/placement");
        hub.create(Kinds.POLICY, policy);
        IntStream.rangeClosed(0, WorkQueue.MANY + 1)
                .forEach(number ->
                        hub.create(Manifests.CONFIG_MAP, template(new Key("default", "config-" + number), 1)));
        simulation.settle();
        simulation.dropLease();
    }

    @AfterEach
    void stop() {
        simulation.close();
        log.close();
        log.requireNone();
    }

    @Test
    void aNewTemplate() {
        var fresh = new Key("default", "fresh");
        hub.create(Manifests.CONFIG_MAP, template(fresh, 1));
        restartWithTheBacklogHeld();
        assertThat(settingOf(fresh)).isEqualTo("value-1");
    }

    @Test
    void anEdit() {
        hub.patch(Manifests.CONFIG_MAP, KEY, template(KEY, 2));
        restartWithTheBacklogHeld();
        assertThat(settingOf(KEY)).isEqualTo("value-2");
    }

    @Test
    void aWorkThatWasNeverDelivered() {
        ObjectNode work = Manifests.named(new Key("karmada-es-east", "by-hand"));
        var fresh = new Key("default", "fresh");
        work.withArray("/spec/workload/manifests")
                .add(template(fresh, 3).setAll(Manifests.selector(Manifests.CONFIG_MAP)));
        hub.create(Kinds.WORK, work);
        restartWithTheBacklogHeld();
        assertThat(settingOf(fresh)).isEqualTo("value-3");
    }

    @Test
    void driftIsLeftToTheBacklog() {
        new MemoryServer(member).patch(Manifests.CONFIG_MAP, KEY, template(KEY, 9));
        restartWithTheBacklogHeld();
        assertThat(settingOf(KEY)).isEqualTo("value-9");
        simulation.replicas.get(0).dispatcher.holdBacklog(false);
        simulation.settle();
        assertThat(settingOf(KEY)).isEqualTo("value-1");
    }

    private void restartWithTheBacklogHeld() {
        simulation.restart();
        simulation.replicas.get(0).dispatcher.holdBacklog(true);
        simulation.settle();
    }

    private String settingOf(Key key) {
        return new MemoryServer(member)
                .get(Manifests.CONFIG_MAP, key)
                .map(copy -> copy.at("/data/setting").asString())
                .orElse("no copy");
    }

    private static ObjectNode template(Key key, int edition) {
        return Manifests.template(Manifests.CONFIG_MAP, key, "team", edition, 0, "");
    }
}
