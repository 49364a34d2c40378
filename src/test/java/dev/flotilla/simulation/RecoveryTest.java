package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Drift;
import dev.flotilla.recovery.Receipts;
import dev.flotilla.recovery.Recovery;
import dev.flotilla.testing.Samples;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** A hub that has gone back in time, or is new, writes nothing until that is accepted. */
class RecoveryTest extends SettledWorkload {
    private static final Key OTHER = new Key("default", "other");

    private final Recovery recovery = new Recovery(hub);

    RecoveryTest() {
        super("{}");
    }

    @ParameterizedTest(name = "revision bumped: {0}")
    @ValueSource(booleans = {false, true})
    void aRestoredHubShowsWhatItWouldUndoAndWaits(boolean bumped) {
        long backup = world.hub.version();
        hub.patch(Kinds.DEPLOYMENT, WEB, yaml("spec: {replicas: 7}"));
        addOther();
        simulation.settle();
        List<ObjectNode> running = east.all(Kinds.DEPLOYMENT);
        long version = east.version();

        simulation.restore(backup, bumped);
        simulation.settle();
        addOther();
        hub.delete(Manifests.CONFIG_MAP, CONFIG, "");
        simulation.restart();
        simulation.settle();

        assertThat(east.version()).isEqualTo(version);
        assertThat(recovery.list()).extracting(Recovery.Held::reason).containsExactly("HubRestored", "HubRestored");
        assertThat(steps()).containsExactlyInAnyOrder("change web", "take over other", "delete config");
        assertThat(recovery.list().get(0).steps())
                .flatExtracting(Recovery.Step::differences)
                .contains(new Drift("/spec/replicas", "", "1", "7"));

        accept();

        assertThat(east.find(Kinds.DEPLOYMENT, WEB).at("/spec/replicas").asInt())
                .isEqualTo(1);
        assertThat(east.all(Kinds.DEPLOYMENT))
                .map(Trees::uid)
                .isEqualTo(running.stream().map(Trees::uid).toList());
        assertThat(east.find(Manifests.CONFIG_MAP, CONFIG)).isNull();
        assertThat(world.hub.all(Kinds.WORK)).allMatch(work -> Trees.holds(work, "Applied"));
        simulation.requireQuietRestart();
    }

    @Test
    void aCopyThatHasLostItsLabelRestsUntilTheAcceptance() {
        long backup = world.hub.version();
        addOther();
        simulation.settle();
        simulation.restore(backup, true);
        simulation.settle();

        new MemoryServer(east)
                .patch(Manifests.CONFIG_MAP, CONFIG, yaml("metadata: {labels: {%s: null}}", Labels.MANAGED));
        long version = east.version();
        simulation.settle();
        assertThat(east.version()).isEqualTo(version);

        accept();
        assertThat(Trees.label(east.find(Manifests.CONFIG_MAP, CONFIG), Labels.MANAGED))
                .isEqualTo("true");
    }

    @Test
    void aClusterThatARestoreLeftWithoutItsFinalizerGetsThatBeforeItsNamespace() {
        var north = Key.clusterScoped("north");
        var namespace = Key.clusterScoped("karmada-es-north");
        hub.create(Kinds.CLUSTER, Manifests.cluster("north", "gold"));
        long backup = world.hub.version();
        simulation.settle();
        Watch clusters = simulation.watches().stream()
                .filter(watch -> watch.toString().startsWith("hub clusters"))
                .findFirst()
                .orElseThrow();

        simulation.restore(backup, true);
        clusters.stalledUntil = Long.MAX_VALUE;
        for (int step = 0; step < 10_000 && world.hub.find(Kinds.NAMESPACE, namespace) == null; step++) {
            simulation.run(1);
        }

        assertThat(world.hub.find(Kinds.NAMESPACE, namespace)).isNotNull();
        assertThat(Trees.finalizers(world.hub.find(Kinds.CLUSTER, north))).isNotEmpty();
    }

    /** Karmada's typed clients write a status without the fields that they do not know. */
    @Test
    void aClientThatReplacesAClustersStatusHoldsNothing() {
        ObjectNode cluster =
                world.hub.find(Kinds.CLUSTER, Key.clusterScoped("east")).deepCopy();
        cluster.withObjectProperty("status").retain("conditions", "apiEnablements");
        hub.replaceStatus(Kinds.CLUSTER, cluster);
        simulation.restart();
        hub.patch(Kinds.DEPLOYMENT, WEB, yaml("spec: {replicas: 7}"));
        simulation.settle();

        assertThat(recovery.list()).isEmpty();
        assertThat(east.find(Kinds.DEPLOYMENT, WEB).at("/spec/replicas").asInt())
                .isEqualTo(7);
    }

    @Test
    void aRestoreThatLosesNoDeliveryHoldsNothing() {
        long backup = world.hub.version();
        hub.create(Manifests.CONFIG_MAP, Manifests.template(Manifests.CONFIG_MAP, OTHER, "red", 1, 0, ""));
        simulation.settle();

        simulation.restore(backup, true);
        hub.patch(Kinds.DEPLOYMENT, WEB, yaml("spec: {replicas: 7}"));
        simulation.settle();

        assertThat(recovery.list()).isEmpty();
        assertThat(east.find(Kinds.DEPLOYMENT, WEB).at("/spec/replicas").asInt())
                .isEqualTo(7);
    }

    @ParameterizedTest(name = "as {0}")
    @ValueSource(strings = {"east", "renamed"})
    void anotherHubsCopyIsNotOverwrittenUntilThatIsAccepted(String name) {
        ObjectNode theirs = Manifests.template(Kinds.DEPLOYMENT, OTHER, "red", 1, 5, "");
        theirs.withObject("/metadata/labels").put(Labels.MANAGED, "true");
        theirs.withObject("/metadata/annotations").put(Annotations.WORK_NAMESPACE, Names.executionNamespace(name));
        var member = new MemoryServer(east);
        String uid = Trees.uid(member.create(Kinds.DEPLOYMENT, theirs));
        ObjectNode receipt = Json.object();
        receipt.putObject("data").put("theirs", Json.text(new Receipts.Receipt("theirs", name, "another", 1)));
        member.patch(Manifests.CONFIG_MAP, Receipts.CONFIG_MAP, receipt);

        addOther();
        hub.patch(Kinds.POLICY, OTHER, yaml("spec: {conflictResolution: Overwrite}"));
        simulation.settle();
        assertThat(east.find(Kinds.DEPLOYMENT, OTHER).at("/spec/replicas").asInt())
                .isEqualTo(5);

        recovery.accept("east", world.instant());
        simulation.settle();
        assertThat(east.find(Kinds.DEPLOYMENT, OTHER).at("/spec/replicas").asInt())
                .isEqualTo(1);
        assertThat(Trees.uid(east.find(Kinds.DEPLOYMENT, OTHER))).isEqualTo(uid);
    }

    private void addOther() {
        hub.create(Kinds.POLICY, Samples.policy("default", Kinds.DEPLOYMENT, "other", "{}"));
        hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, OTHER, "red", 1, 1, ""));
    }

    private List<String> steps() {
        return recovery.list().get(0).steps().stream()
                .map(step -> step.action() + " " + step.object().name())
                .toList();
    }

    private void accept() {
        recovery.list().forEach(held -> recovery.accept(held.cluster(), world.instant()));
        simulation.settle();
        assertThat(recovery.list()).isEmpty();
    }
}
