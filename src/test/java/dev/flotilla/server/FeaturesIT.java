package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The features that a policy or a taint switches on, each through the running control plane. */
class FeaturesIT {
    private static final String FIRST = "{clusterAffinity: {clusterNames: [member1]}}";
    private static final String FIRST_THEN_SECOND =
            "{clusterAffinities: [{affinityName: first, clusterNames: [member1]},"
                    + " {affinityName: second, clusterNames: [member2]}]}";
    private static final String FAIL_OVER =
            "propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: 1}, purgeMode: %s}}";

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;

    @BeforeEach
    void start() {
        scene.fleet.startControlPlane();
    }

    @Test
    void aSuspendedCopyKeepsItsContentAndWhatThatMounts() {
        scene.place(Kinds.DEPLOYMENT, FIRST, "propagateDeps: true");
        List.of("old", "new").forEach(name -> hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, name, name)));
        hub.create(Kinds.DEPLOYMENT, Samples.deployment(scene.namespace, "web", 1));
        mount("old");
        soon().untilAsserted(() -> assertThat(mounted()).isEqualTo(Map.of("member1/web", "old")));

        hub.patch(Kinds.POLICY, scene.key("deployments"), yaml("spec: {suspension: {dispatching: true}}"));
        soon().until(() -> scene.works().stream().anyMatch(work -> work.spec().suspendDispatching()));
        mount("new");
        soon().during(Duration.ofSeconds(1))
                .untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).containsOnlyKeys("member1/old", "member1/new"));
        assertThat(mounted()).isEqualTo(Map.of("member1/web", "old"));

        hub.patch(Kinds.POLICY, scene.key("deployments"), yaml("spec: {suspension: null}"));
        soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).containsOnlyKeys("member1/new"));
        assertThat(mounted()).isEqualTo(Map.of("member1/web", "new"));
    }

    @Test
    void anUnhealthyCopyGoesOnceItsReplacementIsReady() {
        scene.place(Kinds.DEPLOYMENT, FIRST_THEN_SECOND, FAIL_OVER.formatted("Gracefully"));
        createUnschedulableInFirst();

        soon().untilAsserted(() -> assertThat(scene.uids(Kinds.DEPLOYMENT)).containsOnlyKeys("member2/web"));
        assertThat(scene.copies(Kinds.DEPLOYMENT, "/status/readyReplicas")).containsEntry("member2/web", "1");
    }

    @Test
    void underADirectPurgeTheReplacementWaitsForTheOldCopysPods() {
        scene.place(Kinds.DEPLOYMENT, FIRST_THEN_SECOND, "");
        createUnschedulableInFirst();
        soon().untilAsserted(() -> assertThat(scene.uids(Kinds.DEPLOYMENT)).containsOnlyKeys("member1/web"));
        ApiServer first = scene.fleet.member("member1");
        Key pod = ObjectId.of(soon().until(() -> first.list(Kinds.POD, scene.namespace), pods -> !pods.isEmpty())
                        .get(0))
                .key();
        first.patch(Kinds.POD, pod, yaml("metadata: {finalizers: [flotilla.test/hold]}"));

        hub.patch(Kinds.POLICY, scene.key("deployments"), yaml("spec: {%s}", FAIL_OVER.formatted("Directly")));
        soon().during(Duration.ofSeconds(3))
                .untilAsserted(() -> assertThat(scene.uids(Kinds.DEPLOYMENT)).isEmpty());

        first.patch(Kinds.POD, pod, yaml("metadata: {finalizers: []}"));
        soon().untilAsserted(() -> assertThat(scene.uids(Kinds.DEPLOYMENT)).containsOnlyKeys("member2/web"));
    }

    @Test
    void aQuotaHoldsGrowthBackUntilItIsRaised() {
        hub.create(
                Kinds.QUOTA,
                yaml("{metadata: {namespace: %s, name: team}, spec: {overall: {cpu: 200m}}}", scene.namespace));
        soon().until(() -> hub.get(Kinds.QUOTA, scene.key("team")).orElseThrow().has("status"));
        scene.place(
                Kinds.DEPLOYMENT,
                "{clusterAffinity: {clusterNames: [member1]}, replicaScheduling: {replicaSchedulingType: Divided}}",
                "");
        ObjectNode web = Samples.deployment(scene.namespace, "web", 2);
        web.withObject("/spec/template/spec/containers/0/resources/requests").put("cpu", "100m");
        hub.create(Kinds.DEPLOYMENT, web);
        soon().untilAsserted(() -> assertThat(replicas()).containsExactly("2"));

        hub.patch(Kinds.DEPLOYMENT, scene.key("web"), yaml("spec: {replicas: 3}"));
        soon().untilAsserted(
                        () -> assertThat(scene.warnings()).anyMatch(warning -> warning.contains("allows 200m of cpu")));
        assertThat(replicas()).containsExactly("2");

        hub.patch(Kinds.QUOTA, scene.key("team"), yaml("spec: {overall: {cpu: 300m}}"));
        soon().untilAsserted(() -> assertThat(replicas()).containsExactly("3"));
    }

    @Test
    void aQuotaCountsOverridesDaemonSetsAndCronJobs() {
        hub.create(
                Kinds.QUOTA,
                yaml("{metadata: {namespace: %s, name: team}, spec: {overall: {cpu: '1'}}}", scene.namespace));
        ObjectNode pods = Samples.deployment(scene.namespace, "web", 1);
        pods.withObject("/spec/template/spec/containers/0/resources/requests").put("cpu", "100m");
        ObjectNode daemons = pods.deepCopy();
        daemons.withObjectProperty("spec").remove("replicas");
        ObjectNode job = yaml(
                "{metadata: %s, spec: {schedule: '@yearly', jobTemplate: {spec: {parallelism: 2, template: %s}}}}",
                pods.get("metadata"), pods.at("/spec/template"));
        job.withObject("/spec/jobTemplate/spec/template/spec").put("restartPolicy", "Never");
        Map.of(
                        Kinds.DEPLOYMENT,
                        pods,
                        ResourceType.namespaced("apps/v1", "DaemonSet", "daemonsets"),
                        daemons,
                        ResourceType.namespaced("batch/v1", "CronJob", "cronjobs"),
                        job)
                .forEach((type, template) -> {
                    scene.place(type, FIRST, "");
                    hub.create(type, template);
                });
        // One replica, four nodes and two pods of a run.
        soon().until(() -> usedCpu().equals("700m"));

        String larger =
                "spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], overrideRules: [{overriders: {plaintext: [{path: /spec/replicas, operator: replace, value: %d}]}}]}";
        hub.create(Kinds.OVERRIDE, yaml("{metadata: {namespace: %s, name: more}, " + larger + "}", scene.namespace, 5));
        soon().untilAsserted(() ->
                assertThat(scene.warnings()).anyMatch(warning -> warning.contains("bring the namespace to 1100m")));
        assertThat(replicas()).containsExactly("1");

        hub.patch(Kinds.OVERRIDE, scene.key("more"), yaml(larger, 4));
        soon().until(() -> usedCpu().equals("1"));
        soon().untilAsserted(() -> assertThat(replicas()).containsExactly("4"));
    }

    private String usedCpu() {
        return hub.get(Kinds.QUOTA, scene.key("team"))
                .orElseThrow()
                .at("/status/overallUsed/cpu")
                .asString("");
    }

    @Test
    @Tag("drill")
    void aCronRuleThatFellDueScalesTheCopies() {
        scene.place(Kinds.DEPLOYMENT, FIRST, "");
        hub.create(Kinds.DEPLOYMENT, Samples.deployment(scene.namespace, "web", 1));
        hub.create(Kinds.CRON_SCALER, yaml("""
                metadata: {namespace: %s, name: web}
                spec:
                  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
                  rules: [{name: often, schedule: '* * * * *', targetReplicas: 2}]
                """, scene.namespace));

        soon().untilAsserted(() -> assertThat(replicas()).containsExactly("2"));
        hub.delete(Kinds.CRON_SCALER, scene.key("web"), "");
    }

    @Test
    void aTaintPolicyKeepsNewWorkloadsOffAClusterWhileItsConditionHolds() {
        Key policy = Key.clusterScoped(scene.namespace);
        String ready = "[{conditionType: Ready, operator: In, statusValues: ['True']}]";
        hub.create(Kinds.TAINT_POLICY, yaml("""
                metadata: {name: %s}
                spec:
                  targetClusters: {clusterNames: [member1]}
                  addOnConditions: %s
                  taints: [{key: flotilla.test/closed, effect: NoSchedule}]
                """, scene.namespace, ready));
        try {
            soon().until(() -> !taintsOfFirst().isEmpty());
            scene.place(CONFIG_MAP, "{clusterAffinity: {clusterNames: [member1, member2]}}", "");
            hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "settings", "one"));
            soon().during(Duration.ofSeconds(1))
                    .untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).containsOnlyKeys("member2/settings"));
        } finally {
            hub.patch(Kinds.TAINT_POLICY, policy, yaml("spec: {addOnConditions: null, removeOnConditions: %s}", ready));
            soon().until(() -> taintsOfFirst().isEmpty());
            hub.delete(Kinds.TAINT_POLICY, policy, "");
        }
        soon().untilAsserted(() ->
                assertThat(scene.uids(CONFIG_MAP)).containsOnlyKeys("member1/settings", "member2/settings"));
    }

    private void createUnschedulableInFirst() {
        hub.create(Kinds.OVERRIDE, yaml("""
                metadata: {namespace: %s, name: nowhere}
                spec:
                  overrideRules:
                    - targetCluster: {clusterNames: [member1]}
                      overriders: {plaintext: [{path: /spec/template/spec/nodeSelector, operator: add, value: {disk: none}}]}
                """, scene.namespace));
        hub.create(Kinds.DEPLOYMENT, Samples.deployment(scene.namespace, "web", 1));
    }

    private void mount(String configMap) {
        hub.patch(
                Kinds.DEPLOYMENT,
                scene.key("web"),
                yaml("spec: {template: {spec: {volumes: [{name: settings, configMap: {name: %s}}]}}}", configMap));
    }

    private Map<String, String> mounted() {
        return scene.copies(Kinds.DEPLOYMENT, "/spec/template/spec/volumes/0/configMap/name");
    }

    private Collection<String> replicas() {
        return scene.copies(Kinds.DEPLOYMENT, "/spec/replicas").values();
    }

    private JsonNode taintsOfFirst() {
        return hub.get(Kinds.CLUSTER, Key.clusterScoped("member1"))
                .orElseThrow()
                .at("/spec/taints");
    }
}
