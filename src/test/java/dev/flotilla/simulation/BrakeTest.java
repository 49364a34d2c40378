package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.brake.HeldDeletions;
import dev.flotilla.testing.Samples;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** The brake, in cases that the seeded histories do not play. */
class BrakeTest extends SettledWorkload {
    private static final Key BUDGET = Key.clusterScoped("default");
    private static final Key EAST = Key.clusterScoped("east");
    private static final HeldDeletions.Filter ALL = new HeldDeletions.Filter("", "");

    private final HeldDeletions held = new HeldDeletions(hub);

    BrakeTest() {
        super("{}");
    }

    @Test
    void aHeldWorkloadKeepsWhatItMountsAndIsApprovedClusterByCluster() {
        budget("maxDeletions: 0, resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]");
        delete(Kinds.DEPLOYMENT, WEB);
        assertThat(heldCopies()).containsExactly("east web", "west web");

        assertThat(held.approve(new HeldDeletions.Filter("other", ""))).isZero();
        assertThat(held.approve(new HeldDeletions.Filter("default", "west"))).isEqualTo(1);
        simulation.settle();

        assertThat(heldCopies()).containsExactly("east web");
        assertThat(east.find(Manifests.CONFIG_MAP, CONFIG)).isNotNull();
        assertThat(world.members.get("west").all(Manifests.CONFIG_MAP)).isEmpty();
    }

    @Test
    void aTrippedBrakeHoldsLaterDeletionsThoughTheWindowHasRoomAgain() {
        Key other = new Key("default", "other");
        hub.create(Kinds.POLICY, Samples.policy("default", Kinds.DEPLOYMENT, "other", "{}"));
        hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, other, "red", 1, 1, ""));
        budget("maxDeletions: 1, windowSeconds: 10, resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]");
        delete(Kinds.DEPLOYMENT, WEB);
        simulation.restart();

        delete(Kinds.DEPLOYMENT, other);

        assertThat(heldCopies()).hasSize(3).contains("east other", "west other");
    }

    @Test
    void deletionsThatAreFarEnoughApartPass() {
        budget("maxDeletions: 2, windowSeconds: 10");
        hub.patch(Kinds.POLICY, WEB, yaml("spec: {placement: {clusterAffinity: {clusterNames: [west]}}}"));
        simulation.settle();

        delete(Kinds.DEPLOYMENT, WEB);

        assertThat(world.hub.all(Kinds.WORK)).isEmpty();
    }

    @Test
    void aMoveIsNotCountedAndANarrowedPolicyIs() {
        budget("maxDeletions: 0");
        hub.create(Kinds.CLUSTER, Manifests.cluster("north", "gold"));
        place("[east, west]");
        place("[north, west]");
        assertThat(east.all(Kinds.DEPLOYMENT)).isEmpty();
        assertThat(east.all(Manifests.CONFIG_MAP)).isEmpty();

        place("[west]");

        assertThat(heldCopies()).containsExactly("north web");
        assertThat(world.hub
                        .find(Kinds.BINDING, new Key("default", "web-deployment"))
                        .toString())
                .contains("DeletionHeld");
    }

    @Test
    void removingTheBudgetLetsGoWhatItHeld() {
        budget("maxDeletions: 0");
        delete(Kinds.DEPLOYMENT, WEB);
        hub.patch(Kinds.DELETION_BUDGET, BUDGET, yaml("spec: {maxDeletions: 100}"));
        simulation.settle();
        assertThat(heldCopies()).hasSize(2);

        delete(Kinds.DELETION_BUDGET, BUDGET);

        assertThat(world.hub.all(Kinds.WORK)).isEmpty();
    }

    @Test
    void aRemovedClusterOutlastsItsDrainTimeAndAnOutage() {
        budget("maxDeletions: 0");
        delete(Kinds.CLUSTER, EAST);
        world.down.add("east");
        simulation.settle();
        simulation.settle();
        world.down.clear();
        simulation.settle();
        simulation.settle();
        assertThat(world.hub.find(Kinds.CLUSTER, EAST)).isNotNull();
        assertThat(heldCopies()).containsExactly("east web");

        held.approve(ALL);
        simulation.settle();

        assertThat(world.hub.find(Kinds.CLUSTER, EAST)).isNull();
        assertThat(east.all(Kinds.DEPLOYMENT)).isEmpty();
    }

    @Test
    void aDefinitionStaysWhileAnObjectOfItsKindIsHeld() {
        Key widget = new Key("default", "one");
        hub.create(Kinds.CRD, Manifests.template(Kinds.CRD, Manifests.DEFINITION, "red", 1, 0, ""));
        ObjectNode policy =
                yaml("{metadata: {name: widgets}, spec: {placement: {clusterAffinity: {clusterNames: [east]}}}}");
        policy.withArray("/spec/resourceSelectors")
                .add(Manifests.selector(Kinds.CRD))
                .add(Manifests.selector(Manifests.WIDGET));
        hub.create(Kinds.CLUSTER_POLICY, policy);
        hub.create(Manifests.WIDGET, Manifests.template(Manifests.WIDGET, widget, "red", 1, 0, ""));
        budget("maxDeletions: 0, resourceSelectors: [{apiVersion: example.com/v1, kind: Widget}]");

        delete(Kinds.CRD, Manifests.DEFINITION);
        assertThat(heldCopies()).containsExactly("east one");
        assertThat(Trees.alive(east.find(Kinds.CRD, Manifests.DEFINITION))).isTrue();

        held.approve(ALL);
        simulation.settle();
        simulation.settle();
        assertThat(east.all(Kinds.CRD)).isEmpty();
    }

    @Test
    void aWorkThatWasWrittenAndDeletedByHandIsHeldToo() {
        var work = new Key(Names.executionNamespace("east"), "manual");
        var copy = new Key("default", "manual");
        ObjectNode object = Manifests.named(work);
        object.withArray("/spec/workload/manifests")
                .add(Manifests.named(copy).put("apiVersion", "v1").put("kind", "ConfigMap"));
        hub.create(Kinds.WORK, object);
        budget("maxDeletions: 0");

        delete(Kinds.WORK, work);

        assertThat(heldCopies()).containsExactly("east manual");
        assertThat(east.find(Manifests.CONFIG_MAP, copy)).isNotNull();
    }

    private void budget(String spec) {
        hub.create(Kinds.DELETION_BUDGET, yaml("{metadata: {name: default}, spec: {%s}}", spec));
        simulation.settle();
    }

    private void place(String clusters) {
        hub.patch(Kinds.POLICY, WEB, yaml("spec: {placement: {clusterAffinity: {clusterNames: %s}}}", clusters));
        simulation.settle();
    }

    private void delete(ResourceType type, Key key) {
        hub.delete(type, key, "");
        simulation.settle();
    }

    private List<String> heldCopies() {
        return held.list(ALL).stream()
                .map(entry -> entry.cluster() + " " + entry.object().name())
                .toList();
    }
}
