package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.detector.WaitingList;
import dev.flotilla.state.WorkloadStates;
import dev.flotilla.testing.Samples;
import org.junit.jupiter.api.Test;

/** What the stages record for the sake of a workload's state comes and goes with its cause. */
class RecordedCausesTest extends SettledWorkload {
    private static final String REFUSING = "metadata: {annotations: {flotilla.dev/duplicated-status: %s}}";

    RecordedCausesTest() {
        super("{}");
    }

    @Test
    void aRefusedUpdateFailsUntilItIsCorrected() {
        hub.patch(Kinds.POLICY, WEB, yaml(REFUSING, "most"));
        assertThat(causeOf(WEB)).startsWith("FAILING").endsWith("must be sum or least");
        simulation.requireQuietRestart();

        hub.patch(Kinds.POLICY, WEB, yaml(REFUSING, "null"));
        assertThat(causeOf(WEB)).startsWith("SETTLED");
    }

    @Test
    void aFailingOverrideNamesItsClustersUntilItGoes() {
        hub.create(Kinds.OVERRIDE, yaml("""
            metadata: {namespace: default, name: web}
            spec: {targetCluster: {clusterNames: [west]}, overriders: {plaintext: [{operator: remove, path: /absent}]}}
            """));
        assertThat(causeOf(WEB)).startsWith("FAILING its Work for west cannot be written, so older content runs there");

        hub.delete(Kinds.OVERRIDE, WEB, "");
        assertThat(causeOf(WEB)).startsWith("SETTLED");
    }

    @Test
    void aChangeIsHeldBackOnlyWhileThereIsOne() {
        hub.delete(Kinds.DEPLOYMENT, WEB, "");
        hub.create(Kinds.POLICY, Samples.policy("default", Manifests.CONFIG_MAP, "config", "{}"));
        assertThat(causeOf(CONFIG)).startsWith("SETTLED");
        hub.patch(Kinds.POLICY, CONFIG, yaml("spec: {suspension: {dispatching: true}}"));
        assertThat(causeOf(CONFIG)).startsWith("HELD dispatch to east, west is suspended");

        hub.patch(Manifests.CONFIG_MAP, CONFIG, yaml("data: {added: a}"));
        assertThat(causeOf(CONFIG)).startsWith("HELD a change is held back from east, west");
        simulation.requireQuietRestart();

        hub.patch(Manifests.CONFIG_MAP, CONFIG, yaml("data: {added: null}"));
        assertThat(causeOf(CONFIG)).startsWith("HELD dispatch to east, west is suspended");
    }

    @Test
    void aDependencyWhoseWorkloadIsGoneIsOnNoList() {
        hub.delete(Kinds.DEPLOYMENT, WEB, "");
        simulation.settle();

        assertThat(world.hub.all(Kinds.BINDING)).hasSize(1);
        assertThat(bean(WorkloadStates.class).all()).isEmpty();
        assertThat(bean(WaitingList.class).templates()).isEmpty();
    }

    @Test
    void aTemplateThatCannotGetABindingIsOnTheWaitingList() {
        var key = new Key("default", "api");
        hub.create(Kinds.POLICY, Samples.policy("default", Kinds.DEPLOYMENT, "api", "{}"));
        hub.patch(Kinds.POLICY, key, yaml(REFUSING, "most"));
        hub.create(Kinds.DEPLOYMENT, Samples.deployment("default", "api", 1));
        simulation.settle();

        assertThat(bean(WaitingList.class).templates())
                .extracting(ObjectId::key)
                .containsExactly(key);
    }

    private String causeOf(Key template) {
        simulation.settle();
        return bean(WorkloadStates.class).all().stream()
                .filter(workload -> workload.template().key().equals(template))
                .map(workload ->
                        workload.state() + " " + workload.assessment().first().text())
                .findFirst()
                .orElseThrow();
    }

    private <T> T bean(Class<T> type) {
        return simulation.replicas.get(0).beans.get(type);
    }
}
