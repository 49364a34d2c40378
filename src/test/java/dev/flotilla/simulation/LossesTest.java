package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Ways to lose a copy that need one exact order of events. */
class LossesTest extends SettledWorkload {
    private static final Key POLICY = WEB;

    LossesTest() {
        super("{clusterAffinity: {clusterNames: [east]}}");
    }

    @Test
    void aCopyThatIsLeavingIsPreservedIfThatIsAskedForInTime() {
        world.down.add("east");
        moveToWest();
        assertThat(world.hub.all(Kinds.WORK)).anyMatch(Trees::terminating);

        hub.patch(Kinds.POLICY, POLICY, yaml("spec: {preserveResourcesOnDeletion: true}"));
        simulation.settle();
        hub.delete(Kinds.DEPLOYMENT, WEB, "");
        simulation.settle();
        world.down.clear();
        simulation.settle();
        simulation.settle();

        assertThat(east.all(Kinds.DEPLOYMENT)).singleElement().matches(Predicate.not(Intent::isCopy));
        assertThat(east.find(Manifests.CONFIG_MAP, CONFIG)).isNotNull();
    }

    @Test
    void anEditThatIsTakenBackBeforeTheSchedulerHearsOfItCostsNoCopy() {
        String uid = Trees.uid(east.find(Kinds.DEPLOYMENT, WEB));
        world.down.add("east");
        moveToWest();

        simulation.watches().stream()
                .filter(watch -> watch.type().equals(Kinds.POLICY))
                .forEach(watch -> watch.stalledUntil = Long.MAX_VALUE);
        hub.patch(Kinds.POLICY, POLICY, yaml("spec: {placement: {clusterAffinity: {clusterNames: [east]}}}"));
        world.down.clear();
        simulation.settle();
        simulation.heal();
        simulation.settle();

        assertThat(east.all(Kinds.DEPLOYMENT)).map(Trees::uid).containsExactly(uid);
        assertThat(east.find(Manifests.CONFIG_MAP, CONFIG)).isNotNull();
        Convergence.check(world);
    }

    @Test
    void aFormerLeadersDeletionThatLandsLateTakesNoCopy() {
        String uid = Trees.uid(east.find(Kinds.DEPLOYMENT, WEB));
        simulation.network.holdsDeletions = true;
        hub.patch(Kinds.POLICY, POLICY, yaml("spec: {placement: {clusterAffinity: {clusterNames: [west]}}}"));
        simulation.settle(Duration.ofSeconds(3));
        assertThat(simulation.network.delayed).isNotEmpty();

        hub.patch(Kinds.POLICY, POLICY, yaml("spec: {placement: {clusterAffinity: {clusterNames: [east, west]}}}"));
        simulation.restart();
        simulation.settle();
        simulation.network.landDelayed();

        assertThat(east.all(Kinds.DEPLOYMENT)).map(Trees::uid).containsExactly(uid);
    }

    @Test
    void deletingADependencysBindingCostsNoCopy() {
        String uid = Trees.uid(east.find(Manifests.CONFIG_MAP, CONFIG));

        hub.delete(Kinds.BINDING, new Key("default", "config-configmap"), "");
        simulation.settle();

        assertThat(east.all(Manifests.CONFIG_MAP)).map(Trees::uid).containsExactly(uid);
        Convergence.check(world);
    }

    @Test
    void aPolicyThatIsMalformedOnTheFirstListReleasesNothing() {
        simulation.dropLease();
        hub.patch(Kinds.POLICY, POLICY, yaml("spec: {priority: high}"));
        long version = world.hub.version();

        simulation.restart();
        simulation.settle();

        assertThat(world.hub.version()).as("the one write says why").isEqualTo(version + 1);
        assertThat(world.hub
                        .find(Kinds.BINDING, new Key("default", "web-deployment"))
                        .at("/status/conditions")
                        .toString())
                .contains(BindingStatus.UPDATE_REFUSED);
    }

    @Test
    void anOverrideThatIsMalformedOnTheFirstListHoldsWhatItSelects() {
        simulation.dropLease();
        hub.create(Kinds.OVERRIDE, yaml("""
                metadata: {namespace: default, name: odd}
                spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], overrideRules: text}
                """));
        hub.patch(Kinds.DEPLOYMENT, WEB, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", 2, 1, "config"));
        hub.patch(Manifests.CONFIG_MAP, CONFIG, Manifests.template(Manifests.CONFIG_MAP, CONFIG, "red", 2, 0, ""));

        simulation.restart();
        simulation.settle();

        assertThat(Trees.annotation(east.find(Kinds.DEPLOYMENT, WEB), Manifests.EDITION))
                .isEqualTo("1");
        assertThat(Trees.annotation(east.find(Manifests.CONFIG_MAP, CONFIG), Manifests.EDITION))
                .isEqualTo("2");
    }

    @Test
    void aDependencyOfAWorkloadThatIsPlacedNowhereGetsNoBinding() {
        var spare = new Key("default", "spare");
        hub.create(
                Kinds.POLICY,
                Samples.policy("default", Kinds.DEPLOYMENT, "idle", "{clusterAffinity: {clusterNames: [none]}}"));
        hub.patch(Kinds.POLICY, new Key("default", "idle"), yaml("spec: {propagateDeps: true}"));
        simulation.settle();
        hub.create(Manifests.CONFIG_MAP, Manifests.template(Manifests.CONFIG_MAP, spare, "red", 1, 0, ""));
        hub.create(
                Kinds.DEPLOYMENT,
                Manifests.template(Kinds.DEPLOYMENT, new Key("default", "idle"), "red", 1, 1, "spare"));
        simulation.settle();

        assertThat(world.hub.all(Kinds.BINDING))
                .map(Trees::name)
                .containsExactly("config-configmap", "idle-deployment", "web-deployment");
    }

    private void moveToWest() {
        hub.patch(Kinds.POLICY, POLICY, yaml("spec: {placement: {clusterAffinity: {clusterNames: [west]}}}"));
        simulation.settle();
    }
}
