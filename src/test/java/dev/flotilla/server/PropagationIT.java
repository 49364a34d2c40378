package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.ObjectText;
import dev.flotilla.api.work.Work;
import dev.flotilla.bench.Benchmark;
import dev.flotilla.cli.ObjectFiles;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class PropagationIT {
    private static final String FIRST = "{clusterAffinity: {clusterNames: [member1]}}";

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;

    @BeforeEach
    void start() {
        scene.fleet.startControlPlane();
    }

    @Test
    void theSampleIsDividedBecomesReadyScalesAndGoes() {
        for (ObjectText.Entry entry : ObjectFiles.read(List.of("config/samples/nginx.yaml"))) {
            entry.object().withObjectProperty("metadata").put("namespace", scene.namespace);
            hub.create(
                    Gvk.of(entry.object()).equals(Kinds.POLICY.gvk()) ? Kinds.POLICY : Kinds.DEPLOYMENT,
                    entry.object());
        }
        soon().untilAsserted(() -> {
            ObjectNode template = hub.get(Kinds.DEPLOYMENT, scene.key("nginx")).orElseThrow();
            assertThat(template.at("/status/readyReplicas").asInt(0)).isEqualTo(6);
            assertThat(template.at("/status/observedGeneration")).isEqualTo(template.at("/metadata/generation"));
        });
        assertThat(scene.copies(Kinds.DEPLOYMENT, "/spec/replicas"))
                .isEqualTo(Map.of("member1/nginx", "3", "member2/nginx", "2", "member3/nginx", "1"));

        hub.patch(Kinds.DEPLOYMENT, scene.key("nginx"), yaml("spec: {replicas: 1}"));
        soon().untilAsserted(() ->
                assertThat(scene.copies(Kinds.DEPLOYMENT, "/spec/replicas")).isEqualTo(Map.of("member1/nginx", "1")));

        hub.delete(Kinds.DEPLOYMENT, scene.key("nginx"), "");
        soon().untilAsserted(() -> assertThat(scene.works()).isEmpty());
        assertThat(scene.uids(Kinds.DEPLOYMENT)).isEmpty();
    }

    @Test
    void aDependencyThatAppearsLaterFollowsItsWorkload() {
        scene.place(Kinds.DEPLOYMENT, FIRST, "propagateDeps: true");
        ObjectNode web = Samples.deployment(scene.namespace, "web", 1);
        web.withObject("/spec/template/spec").setAll(yaml("volumes: [{name: settings, configMap: {name: settings}}]"));
        hub.create(Kinds.DEPLOYMENT, web);
        soon().untilAsserted(() -> assertThat(scene.uids(Kinds.DEPLOYMENT)).containsOnlyKeys("member1/web"));
        hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "settings", "one"));
        soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).containsOnlyKeys("member1/settings"));

        hub.patch(
                Kinds.POLICY,
                scene.key("deployments"),
                yaml("spec: {placement: {clusterAffinity: {clusterNames: [member2]}}}"));
        soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).containsOnlyKeys("member2/settings"));
    }

    @Test
    void deletingAWorkOrABindingByHandCostsNoCopy() {
        scene.place(CONFIG_MAP, FIRST, "");
        hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "settings", "one"));
        soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).hasSize(1));
        Map<String, String> uids = scene.uids(CONFIG_MAP);

        Work work = scene.works().get(0);
        hub.delete(Kinds.WORK, work.key(), "");
        soon().until(() -> hub.get(Kinds.WORK, work.key()).isEmpty());
        hub.delete(Kinds.BINDING, scene.key("settings-configmap"), "");
        scene.setValue("settings", "two");
        soon().untilAsserted(() ->
                assertThat(scene.copies(CONFIG_MAP, "/data/value")).containsValue("two"));
        assertThat(scene.uids(CONFIG_MAP)).isEqualTo(uids);
    }

    @Test
    void aTypoInAnAffinityRemovesNothingAndIsReported() {
        scene.place(CONFIG_MAP, FIRST, "");
        hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "settings", "one"));
        soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).hasSize(1));
        hub.patch(
                Kinds.POLICY,
                scene.key("configmaps"),
                yaml("spec: {placement: {clusterAffinity: {clusterNames: [mebmer2]}}}"));
        soon().untilAsserted(() ->
                assertThat(scene.warnings()).anyMatch(warning -> warning.startsWith("ScheduleBindingFailed")));
        assertThat(scene.uids(CONFIG_MAP)).containsOnlyKeys("member1/settings");
    }

    @Test
    void preservedObjectsAndTheirNamespaceOutliveTheHubs() {
        scene.place(CONFIG_MAP, FIRST, "preserveResourcesOnDeletion: true");
        hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "settings", "one"));
        soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).hasSize(1));
        Key namespace = Key.clusterScoped(scene.namespace);
        hub.delete(Kinds.NAMESPACE, namespace, "");

        ApiServer holder = scene.fleet.member("member1");
        soon().until(() -> !holder.get(Kinds.NAMESPACE, namespace)
                .orElseThrow()
                .at("/metadata/labels")
                .has(Labels.MANAGED));
        soon().until(() -> scene.fleet
                .member("member2")
                .get(Kinds.NAMESPACE, namespace)
                .map(found -> found.path("metadata").has("deletionTimestamp"))
                .orElse(true));
        assertThat(Unstructured.of(holder.get(Kinds.NAMESPACE, namespace).orElseThrow())
                        .metadata()
                        .terminating())
                .isFalse();
        assertThat(Unstructured.of(holder.get(CONFIG_MAP, scene.key("settings")).orElseThrow())
                        .metadata()
                        .labels())
                .isEmpty();
    }

    @Test
    void aRebalancerMovesAWorkloadBackToItsFirstChoice() {
        String label = "flotilla.test/" + scene.namespace;
        scene.place(
                Kinds.DEPLOYMENT,
                "{replicaScheduling: {replicaSchedulingType: Divided}, clusterAffinities: ["
                        + "{affinityName: first, labelSelector: {matchLabels: {" + label
                        + ": home}}}, {affinityName: second, clusterNames: [member2]}]}",
                "");
        hub.create(Kinds.DEPLOYMENT, Samples.deployment(scene.namespace, "web", 1));
        soon().untilAsserted(() -> assertThat(scene.uids(Kinds.DEPLOYMENT)).containsOnlyKeys("member2/web"));
        hub.patch(Kinds.CLUSTER, Key.clusterScoped("member1"), yaml("metadata: {labels: {%s: home}}", label));

        hub.create(
                Kinds.REBALANCER,
                yaml(
                        "{metadata: {name: %1$s}, spec: {ttlSecondsAfterFinished: 0, workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: %1$s, name: web}]}}",
                        scene.namespace));
        soon().untilAsserted(() -> assertThat(scene.uids(Kinds.DEPLOYMENT)).containsOnlyKeys("member1/web"));
        soon().until(() ->
                hub.get(Kinds.REBALANCER, Key.clusterScoped(scene.namespace)).isEmpty());
    }

    @Test
    @Tag("drill")
    void theLoadBenchmarkRuns() throws InterruptedException {
        var results = new ArrayList<Benchmark.Figures>();
        var benchmark = new Benchmark(hub, Duration.ofSeconds(90), Duration.ZERO, line -> {}, results::add);
        assertThatThrownBy(() -> benchmark.runHollow(1, 1)).hasMessageContaining("need a hub of their own");
        benchmark.run(3, true);
        Benchmark.Figures figures = results.get(0);
        assertThat(figures.clusters()).isEqualTo(3);
        assertThat(figures.readySeconds()).isGreaterThanOrEqualTo(figures.appliedSeconds());
        // At least a claim, a binding and three Works.
        assertThat(figures.hubWritesPerWorkload()).isGreaterThan(5);
    }
}
