package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.Samples;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/**
 * A member whose agent is Karmada's. No agent runs here: the test reports in its manner, and looks for the versions of
 * Works at which it would delete a copy.
 */
class ForeignAgentTest {
    private static final Key WEB = new Key("shop", "web");
    private static final Key NORTH = Key.clusterScoped("north");

    private final World world = new World(1, null, false);
    private final MemoryServer hub = new MemoryServer(world.hub);
    private final Simulation simulation = new Simulation(world, new DeletionOracle(world), 1, true);

    @BeforeEach
    void deliver() {
        World.CLUSTERS.forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        simulation.settle();
        hub.patch(Kinds.CLUSTER, NORTH, Samples.yaml("spec: {syncMode: Pull}"));
        hub.create(
                Kinds.LEASE,
                Samples.yaml(
                        "{metadata: {namespace: karmada-cluster, name: north}, spec: {leaseDurationSeconds: 600}}"));
        hub.create(Kinds.NAMESPACE, Manifests.named(Key.clusterScoped(WEB.namespace())));
        hub.create(
                Kinds.POLICY,
                Samples.policy(
                        WEB.namespace(), Kinds.DEPLOYMENT, WEB.name(), "{clusterAffinity: {clusterNames: [north]}}"));
        hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", 1, 2, ""));
        simulation.settle();
    }

    @AfterEach
    void stop() {
        simulation.close();
    }

    @Test
    void aDeletedTemplatesCopyIsDeleted() {
        hub.delete(Kinds.DEPLOYMENT, WEB, "");
        simulation.settle();

        assertThat(doomed()).containsExactly("Deployment");
    }

    @Test
    void anEvictionOntoItEndsOnlyOnceItsNewShareIsHealthy() {
        place(
                "{clusterAffinity: {clusterNames: [north, east]}, replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}");
        report(1);
        hub.patch(
                Kinds.CLUSTER,
                Key.clusterScoped("east"),
                Samples.yaml("spec: {taints: [{key: drain, effect: NoExecute}]}"));
        simulation.settle();
        assertThat(Intent.manifestOf(work()).at("/spec/replicas").asInt()).isEqualTo(2);

        report(1);
        assertThat(world.members.get("east").find(Kinds.DEPLOYMENT, WEB)).isNotNull();

        report(2);
        assertThat(world.members.get("east").find(Kinds.DEPLOYMENT, WEB)).isNull();
    }

    @Test
    void whatCannotLeaveARemovedClusterIsNeverShownAsDeleted() {
        report(2);
        hub.delete(Kinds.CLUSTER, NORTH, "");
        simulation.settle();

        assertThat(world.hub.find(Kinds.CLUSTER, NORTH)).isNull();
        assertThat(doomed()).isEmpty();
    }

    @Test
    void itsRightsOutlastTheWorksThatItMustFinish() {
        Key namespace = Key.clusterScoped(Names.executionNamespace("north"));
        ObjectNode byHand = Samples.yaml("metadata: {namespace: %s, name: by-hand}", namespace.name());
        byHand.withArray("/spec/workload/manifests")
                .add(Samples.configMap("default", "by-hand", "one")
                        .put("apiVersion", "v1")
                        .put("kind", "ConfigMap"));
        hub.create(Kinds.WORK, byHand);
        hub.delete(Kinds.CLUSTER, NORTH, "");
        simulation.settle();

        assertThat(doomed()).containsExactly("ConfigMap");
        assertThat(Trees.alive(world.hub.find(Kinds.NAMESPACE, namespace))).isTrue();

        world.hub.remove(Kinds.WORK, Trees.key(byHand));
        simulation.settle();

        assertThat(world.hub.find(Kinds.CLUSTER, NORTH)).isNull();
    }

    @Test
    void aSecondWorkForOneCopyGoesUnseen() {
        ObjectNode twin = work().deepCopy();
        twin.withObjectProperty("metadata").put("name", "twin").remove("resourceVersion");
        hub.create(Kinds.WORK, twin);
        simulation.settle();

        assertThat(works()).hasSize(1);
        assertThat(doomed()).isEmpty();
    }

    @Test
    void anEditThatIsTakenBackDeletesNothing() {
        report(2);
        hub.patch(Kinds.POLICY, WEB, Samples.yaml("spec: {placement: {clusterAffinity: {clusterNames: [east]}}}"));
        while (world.members.get("east").find(Kinds.DEPLOYMENT, WEB) == null) {
            simulation.run(1);
        }
        List<Watch> policies = simulation.watches().stream()
                .filter(watch -> watch.type().equals(Kinds.POLICY))
                .toList();
        policies.forEach(watch -> watch.stalledUntil = Long.MAX_VALUE);
        place("{clusterAffinity: {clusterNames: [north]}}");
        simulation.heal();
        simulation.settle();

        assertThat(doomed()).isEmpty();
    }

    @Test
    void aCopyThatIsWantedAgainGetsAWorkOfTheUsualNameBeforeTheAgentHasActed() {
        String name = Trees.name(work());
        hub.delete(Kinds.WORK, Trees.key(work()), "");
        simulation.settle();

        assertThat(works())
                .singleElement()
                .matches(Trees::alive)
                .extracting(Trees::name)
                .isEqualTo(name);
    }

    private void place(String placement) {
        hub.patch(Kinds.POLICY, WEB, Samples.yaml("spec: {placement: %s}", placement));
        simulation.settle();
    }

    /** Says Applied with no generation, and Healthy with so many replicas. */
    private void report(int available) {
        ObjectNode status = Samples.yaml(
                """
        status:
          conditions: [{type: Applied, status: 'True', reason: AppliedSuccessful}]
          manifestStatuses:
            - identifier: {kind: Deployment, name: web}
              health: Healthy
              status: {generation: 1, observedGeneration: 1, resourceTemplateGeneration: %s, availableReplicas: %s}
        """, Trees.annotation(Intent.manifestOf(work()), Annotations.TEMPLATE_GENERATION), available);
        hub.send(Request.of(Request.Verb.PATCH, Kinds.WORK, Trees.key(work()), status)
                .on("status"));
        simulation.settle();
    }

    /** The kinds of the copies that the agent has had a chance to delete. */
    private List<String> doomed() {
        return world.hub.log(Kinds.WORK).stream()
                .map(ObjectStore.Revision::after)
                .filter(work -> work != null
                        && Intent.clusterOf(work).equals("north")
                        && Trees.terminating(work)
                        && !work.at("/spec/preserveResourcesOnDeletion").asBoolean())
                .map(work -> Intent.manifestOf(work).path("kind").asString())
                .distinct()
                .toList();
    }

    private ObjectNode work() {
        return works().get(0);
    }

    private List<ObjectNode> works() {
        return world.hub.all(Kinds.WORK).stream()
                .filter(work -> Intent.clusterOf(work).equals("north") && Intent.isWorkload(Intent.manifestOf(work)))
                .toList();
    }
}
