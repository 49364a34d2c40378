package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Room, autoscaling and Services, on real API servers. The third member is in pull mode throughout. */
class AcrossClustersIT {
    private static final String PULLED = "member3";
    private static final String BOTH = "{clusterAffinity: {clusterNames: [member1, member3]}, replicaScheduling: {}}";
    private static PulledMember pulled;

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;

    @BeforeAll
    static void startAgent() {
        pulled = new PulledMember(PULLED);
    }

    @AfterAll
    static void pushAgain() {
        pulled.close();
    }

    @AfterEach
    void removeWorkloads() {
        hub.delete(Kinds.NAMESPACE, Key.clusterScoped(scene.namespace), "");
    }

    @Test
    void aReplicaGoesOnlyWhereANodeHoldsItAndABurstFillsNoFurther() {
        scene.place(
                Kinds.DEPLOYMENT,
                "{clusterAffinity: {clusterNames: [member2, member3]}, replicaScheduling: {replicaDivisionPreference: Aggregated}}",
                "");
        // Two nodes of 16 cores hold two each, and two of 8 one each. The totals would allow eight.
        IntStream.range(0, 7).forEach(number -> hub.create(Kinds.DEPLOYMENT, requesting("app" + number, 1, "6")));
        hub.create(Kinds.DEPLOYMENT, requesting("huge", 1, "20"));
        soon().until(() -> readyReplicas() == 6);
        assertThat(scene.copies(Kinds.DEPLOYMENT, "/spec/replicas")).hasSize(6);
        soon().untilAsserted(
                        () -> assertThat(scene.warnings())
                                .anyMatch(
                                        warning -> warning.contains(
                                                "cpu is short: a pod asks for 20, and the largest node, member2-node1 in member2, has 16 in all")));

        String placed = scene.uids(Kinds.DEPLOYMENT).keySet().stream()
                .filter(copy -> copy.startsWith(PULLED))
                .findFirst()
                .orElseThrow();
        hub.delete(Kinds.DEPLOYMENT, scene.key(placed.substring(placed.indexOf('/') + 1)), "");
        soon().until(() -> !scene.uids(Kinds.DEPLOYMENT).containsKey(placed) && readyReplicas() == 6);
    }

    @Test
    void aWorkTellsWhyItsPodsDoNotRun() {
        scene.place(Kinds.DEPLOYMENT, BOTH, "");
        ObjectNode broken = Samples.deployment(scene.namespace, "broken", 2);
        broken.withObject("/spec/template/spec/containers/0").put("image", "nginx:broken");
        hub.create(Kinds.DEPLOYMENT, broken);
        hub.create(Kinds.DEPLOYMENT, requesting("huge", 2, "20"));
        soon().untilAsserted(() -> assertThat(scene.works().stream()
                        .flatMap(work -> work.troubles().stream()
                                .map(trouble -> work.cluster() + " " + trouble.reason() + " " + trouble.spare())))
                .containsExactlyInAnyOrder(
                        "member1 ImagePullBackOff 0",
                        "member3 ImagePullBackOff 0",
                        "member1 Unschedulable 1",
                        "member3 Unschedulable 1"));
    }

    @Test
    void anAutoscalerFollowsEveryKindOfMetricInBothModes() {
        scene.place(Kinds.DEPLOYMENT, BOTH, "");
        hub.create(Kinds.DEPLOYMENT, requesting("web", 2, "100m"));
        Stream.of("member1", PULLED)
                .forEach(name -> scene.member(name)
                        .create(
                                CONFIG_MAP,
                                yaml(
                                        "{metadata: {namespace: %s, name: simulated-load}, data: {cpu: 200m, rps: '0', hits: '0', queue: '0'}}",
                                        scene.namespace)));
        hub.create(Kinds.FEDERATED_HPA, yaml("""
            metadata: {namespace: %s, name: web}
            spec:
              scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
              minReplicas: 2
              maxReplicas: 20
              metrics:
                - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 100}}}
                - {type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: 10}}}
                - {type: Object, object: {describedObject: {apiVersion: apps/v1, kind: Deployment, name: web}, metric: {name: hits}, target: {type: AverageValue, averageValue: 10}}}
                - {type: External, external: {metric: {name: queue, selector: {matchLabels: {topic: orders}}}, target: {type: AverageValue, averageValue: 10}}}
              behavior: {scaleDown: {stabilizationWindowSeconds: 0}, scaleUp: {policies: [{type: Pods, value: 20, periodSeconds: 1}]}}
            """, scene.namespace));
        soon().until(() -> readyReplicas() == 4);
        setLoad(PULLED, "rps: '60'");
        soon().until(() -> readyReplicas() == 6);
        setLoad("member1", "hits: '80'");
        soon().until(() -> readyReplicas() == 8);
        setLoad(PULLED, "queue: '100'");
        soon().until(() -> readyReplicas() == 10);

        setLoad(PULLED, "cpu: '0', rps: '0', queue: null");
        setLoad("member1", "cpu: '0', hits: '0'");
        soon().untilAsserted(() -> assertThat(hub.get(Kinds.FEDERATED_HPA, scene.key("web"))
                        .orElseThrow()
                        .path("status")
                        .toString())
                .contains("does not scale down while these cannot be read: member3: queue"));
        String onHub = "--kubeconfig=" + TestFleet.shared().kubeconfig(TestFleet.HUB);
        assertThat(Outcome.ofFlotilla("explain", "deployment/web", "-n", scene.namespace, onHub)
                        .success())
                .contains("keeps it between 2 and 20 replicas", "member3: queue");
        soon().during(Duration.ofMillis(1500)).until(() -> readyReplicas() == 10);
        setLoad(PULLED, "queue: '0'");
        soon().until(() -> readyReplicas() == 2);
    }

    @Test
    void endpointsReachTheirConsumersFromPushAndPullMembers() {
        scene.place(Kinds.SERVICE_EXPORT, BOTH, "");
        scene.place(Kinds.SERVICE_IMPORT, "{clusterAffinity: {clusterNames: [member2]}}", "");
        hub.create(
                Kinds.SERVICE,
                yaml("{metadata: {namespace: %s, name: web}, spec: {ports: [{port: 80}]}}", scene.namespace));
        hub.create(
                Kinds.MULTI_CLUSTER_SERVICE,
                yaml("{metadata: {namespace: %s, name: web}, spec: {types: [CrossCluster]}}", scene.namespace));
        hub.create(
                Kinds.SERVICE_IMPORT,
                yaml(
                        "{metadata: {namespace: %s, name: web}, spec: {type: ClusterSetIP, ports: [{port: 80}]}}",
                        scene.namespace));
        hub.create(Kinds.SERVICE_EXPORT, yaml("metadata: {namespace: %s, name: web}", scene.namespace));
        ObjectNode definitions = yaml(
                "{metadata: {name: service-kinds}, spec: {resourceSelectors: [%s]}}",
                Stream.of(Kinds.SERVICE_EXPORT, Kinds.SERVICE_IMPORT)
                        .map(kind -> "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: "
                                + kind.qualifiedName() + "}")
                        .collect(Collectors.joining(", ")));
        hub.create(Kinds.CLUSTER_POLICY, definitions);
        try {
            Stream.of("member1", PULLED)
                    .forEach(name -> scene.member(name)
                            .create(
                                    Kinds.ENDPOINT_SLICE,
                                    yaml(
                                            "{metadata: {namespace: %s, name: web-a, labels: {kubernetes.io/service-name: web}}, addressType: IPv4, ports: [{port: 8080}], endpoints: [{addresses: [10.%s.0.1]}]}",
                                            scene.namespace, name.substring(6))));
            awaitEndpoints(Map.of(
                    "member1/member3-web-a",
                    "10.3.0.1",
                    "member3/member1-web-a",
                    "10.1.0.1",
                    "member2/member1-web-a",
                    "10.1.0.1",
                    "member2/member3-web-a",
                    "10.3.0.1",
                    "member2/imported-member1-web-a",
                    "10.1.0.1",
                    "member2/imported-member3-web-a",
                    "10.3.0.1"));
            soon().untilAsserted(() -> assertThat(scene.uids(Kinds.SERVICE))
                    .containsOnlyKeys("member1/web", "member2/web", "member3/web", "member2/derived-web"));
            soon().untilAsserted(() -> assertThat(hub.get(Kinds.MULTI_CLUSTER_SERVICE, scene.key("web"))
                            .orElseThrow()
                            .at("/status/conditions")
                            .findValuesAsString("status"))
                    .containsExactly("True", "True"));

            scene.member(PULLED).patch(Kinds.ENDPOINT_SLICE, scene.key("web-a"), yaml("endpoints: []"));
            scene.member("member1").delete(Kinds.ENDPOINT_SLICE, scene.key("web-a"), "");
            awaitEndpoints(Map.of(
                    "member1/member3-web-a", "", "member2/member3-web-a", "", "member2/imported-member3-web-a", ""));

            hub.delete(Kinds.MULTI_CLUSTER_SERVICE, scene.key("web"), "");
            hub.delete(Kinds.SERVICE_IMPORT, scene.key("web"), "");
            awaitEndpoints(Map.of());
            soon().untilAsserted(() -> assertThat(scene.uids(Kinds.SERVICE))
                    .containsOnlyKeys("member1/web", "member2/web", "member3/web"));
        } finally {
            hub.delete(Kinds.CLUSTER_POLICY, Key.clusterScoped("service-kinds"), "");
            // The hub's own are installed again at once, and belong to no policy.
            Stream.of(Kinds.SERVICE_EXPORT, Kinds.SERVICE_IMPORT)
                    .forEach(kind -> hub.delete(Kinds.CRD, Key.clusterScoped(kind.qualifiedName()), ""));
        }
    }

    private void awaitEndpoints(Map<String, String> expected) {
        soon().untilAsserted(() -> assertThat(scene.copies(Kinds.ENDPOINT_SLICE, "/endpoints/0/addresses/0"))
                .isEqualTo(expected));
    }

    private void setLoad(String member, String data) {
        scene.member(member).patch(CONFIG_MAP, scene.key("simulated-load"), yaml("data: {%s}", data));
    }

    private int readyReplicas() {
        return scene.copies(Kinds.DEPLOYMENT, "/status/readyReplicas").values().stream()
                .filter(count -> !count.isEmpty())
                .mapToInt(Integer::parseInt)
                .sum();
    }

    private ObjectNode requesting(String name, int replicas, String cpu) {
        ObjectNode deployment = Samples.deployment(scene.namespace, name, replicas);
        deployment
                .withObject("/spec/template/spec/containers/0/resources/requests")
                .put("cpu", cpu);
        return deployment;
    }
}
