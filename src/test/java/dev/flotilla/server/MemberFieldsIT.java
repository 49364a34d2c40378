package dev.flotilla.server;

import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.Samples;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What members choose, fill in and refuse to change, kind by kind. */
class MemberFieldsIT {
    private static final String FIRST = "{clusterAffinity: {clusterNames: [member1]}}";
    private static final String PORT = "/spec/ports/0/nodePort";
    private static final ResourceType STATEFUL_SET = ResourceType.namespaced("apps/v1", "StatefulSet", "statefulsets");

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;
    private final ApiServer member = scene.member("member1");
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();

    @AfterEach
    void cleanUp() {
        cleanUps.forEach(Runnable::run);
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
        admissionregistration.k8s.io/v1 | ValidatingWebhookConfiguration | validatingwebhookconfigurations | /webhooks/0/clientConfig/caBundle
        admissionregistration.k8s.io/v1 | MutatingWebhookConfiguration   | mutatingwebhookconfigurations   | /webhooks/0/namespaceSelector/matchLabels/exempt
        """)
    void whatIsInjectedIntoAWebhookStays(String apiVersion, String kind, String plural, String pointer) {
        ResourceType type = ResourceType.clusterScoped(apiVersion, kind, plural);
        String hooks =
                "webhooks: [{name: idle.test.example, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: 'https://127.0.0.1:1/', caBundle: %s}, namespaceSelector: %s}]";
        Key key = propagate(type, hooks.formatted("Cg==", "{}"));

        Scene.writeAs("injector", member, type, key, hooks.formatted("dGVzdA==", "{matchLabels: {exempt: dGVzdA}}"));

        assertThat(afterAnEdit(type, key).at(pointer).asString("")).startsWith("dGVzdA");
    }

    @Test
    void anAggregatedRoleHasTheMembersRulesAndNeverTheHubs() {
        ResourceType type = ResourceType.clusterScoped("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles");
        String part =
                "{metadata: {name: %1$s-part, labels: {of: %1$s}}, rules: [{apiGroups: [''], verbs: [get], resources: [%2$s]}]}";
        create(hub, type, yaml(part, scene.namespace, "secrets"));
        create(member, type, yaml(part, scene.namespace, "pods"));
        Key key = propagate(
                type, "aggregationRule: {clusterRoleSelectors: [{matchLabels: {of: %s}}]}".formatted(scene.namespace));
        soon().until(() -> Stream.of(hub, member)
                .allMatch(server ->
                        !server.get(type, key).orElseThrow().path("rules").isEmpty()));

        ObjectNode edited = afterAnEdit(type, key);

        assertThat(edited.at("/rules/0/resources/0").asString("")).isEqualTo("pods");
        assertThat(hub.list(Kinds.WORK, Names.executionNamespace("member1")))
                .map(work -> work.at("/spec/workload/manifests/0"))
                .filteredOn(manifest -> manifest.has("aggregationRule"))
                .isNotEmpty()
                .noneMatch(manifest -> manifest.has("rules"));
    }

    @Test
    void aPodThatAdmissionChangedTakesANewImage() {
        ResourceType runtimes = ResourceType.clusterScoped("node.k8s.io/v1", "RuntimeClass", "runtimeclasses");
        create(hub, runtimes, yaml("{metadata: {name: %s}, handler: plain}", scene.namespace));
        create(
                member,
                runtimes,
                yaml(
                        "{metadata: {name: %s}, handler: plain, overhead: {podFixed: {cpu: 10m}}, scheduling: {nodeSelector: {sandboxed: a}, tolerations: [{key: sandboxed}]}}",
                        scene.namespace));
        create(hub, Kinds.PRIORITY_CLASS, yaml("{metadata: {name: %s}, value: 1}", scene.namespace));
        create(member, Kinds.PRIORITY_CLASS, yaml("{metadata: {name: %s}, value: 2}", scene.namespace));
        scene.place(Kinds.POD, FIRST, "");
        soon().until(() -> hub.create(
                        Kinds.POD,
                        yaml(
                                "{metadata: {namespace: %1$s, name: x}, spec: {runtimeClassName: %1$s, priorityClassName: %1$s, nodeSelector: {disk: fast}, containers: [{name: app, image: old}]}}",
                                scene.namespace))
                != null);
        soon().until(() -> scene.copies(Kinds.POD, "/spec/priority").containsValue("2"));

        hub.patch(Kinds.POD, scene.key("x"), yaml("spec: {containers: [{name: app, image: new}]}"));

        soon().until(() -> scene.copies(Kinds.POD, "/spec/containers/0/image").containsValue("new"));
    }

    @Test
    void aClaimThatWasBoundByHandAndGrownInTheMemberTakesEdits() {
        ResourceType classes = ResourceType.clusterScoped("storage.k8s.io/v1", "StorageClass", "storageclasses");
        create(
                member,
                classes,
                yaml(
                        "{metadata: {name: %s}, provisioner: test.example/none, allowVolumeExpansion: true}",
                        scene.namespace));
        create(
                member,
                ResourceType.clusterScoped("v1", "PersistentVolume", "persistentvolumes"),
                yaml(
                        "{metadata: {name: %s}, spec: {accessModes: [ReadWriteOnce], storageClassName: %<s, capacity: {storage: 2Gi}, hostPath: {path: /none}}}",
                        scene.namespace));
        scene.place(Kinds.CLAIM, FIRST, "");
        hub.create(
                Kinds.CLAIM,
                yaml(
                        "{metadata: {namespace: %s, name: x}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
                        scene.namespace));
        soon().until(() -> !scene.uids(Kinds.CLAIM).isEmpty());

        Scene.writeAs(
                "kubectl-patch",
                member,
                Kinds.CLAIM,
                scene.key("x"),
                "spec: {storageClassName: %1$s, volumeName: %1$s}".formatted(scene.namespace));
        soon().until(() -> scene.copies(Kinds.CLAIM, "/status/phase").containsValue("Bound"));
        Scene.writeAs("resizer", member, Kinds.CLAIM, scene.key("x"), "spec: {resources: {requests: {storage: 2Gi}}}");

        assertThat(afterAnEdit(Kinds.CLAIM, scene.key("x"))
                        .at("/spec/resources/requests/storage")
                        .asString())
                .isEqualTo("2Gi");
    }

    @Test
    void aPortThatTheHubChoseGivesWayAndOneThatAUserThenWritesDoesNot() {
        int hubs = hub.create(Kinds.SERVICE, service("x")).at(PORT).asInt();
        ObjectNode squatter = service("squatter");
        squatter.withObject("/spec/ports/0").put("nodePort", hubs);
        member.create(Kinds.SERVICE, squatter);
        scene.place(Kinds.SERVICE, "{clusterAffinity: {clusterNames: [member1, member2]}}", "");
        soon().until(() -> scene.uids(Kinds.SERVICE).size() == 2);
        assertThat(scene.copies(Kinds.SERVICE, PORT)).containsEntry("member2/x", Integer.toString(hubs));
        int own =
                member.get(Kinds.SERVICE, scene.key("x")).orElseThrow().at(PORT).asInt();
        assertThat(afterAnEdit(Kinds.SERVICE, scene.key("x")).at(PORT).asInt())
                .isEqualTo(own)
                .isNotEqualTo(hubs);

        member.delete(Kinds.SERVICE, scene.key("squatter"), "");
        hub.send(Request.of(
                        Request.Verb.APPLY,
                        Kinds.SERVICE,
                        scene.key("x"),
                        yaml(
                                "{apiVersion: v1, kind: Service, metadata: {name: x}, spec: {ports: [{port: 80, nodePort: %d}]}}",
                                hubs))
                .with("fieldManager", "user"));

        soon().untilAsserted(() ->
                assertThat(scene.copies(Kinds.SERVICE, PORT)).containsEntry("member1/x", Integer.toString(hubs)));
    }

    @Test
    void aTakeoverKeepsALiveServicesPorts() {
        ObjectNode balanced = service("x");
        balanced.withObjectProperty("spec").put("type", "LoadBalancer").put("externalTrafficPolicy", "Local");
        JsonNode before = member.create(Kinds.SERVICE, balanced).path("spec");
        hub.create(Kinds.SERVICE, balanced);

        scene.place(Kinds.SERVICE, FIRST, "conflictResolution: Overwrite");

        soon().until(() -> !scene.uids(Kinds.SERVICE).isEmpty());
        assertThat(afterAnEdit(Kinds.SERVICE, scene.key("x")).path("spec")).isEqualTo(before);
    }

    @Test
    void aStatefulSetThatIsMadeAnewWithLargerDisksKeepsItsPodsAndClaims() {
        scene.place(STATEFUL_SET, FIRST, "");
        hub.create(STATEFUL_SET, statefulSet("1Gi"));
        soon().until(() -> owned().size() == 2);
        List<String> before = owned();

        hub.delete(STATEFUL_SET, scene.key("x"), "", "", "Orphan");
        soon().until(() -> hub.get(STATEFUL_SET, scene.key("x")).isEmpty());
        hub.create(STATEFUL_SET, statefulSet("2Gi"));

        soon().until(() -> scene.copies(STATEFUL_SET, "/spec/volumeClaimTemplates/0/spec/resources/requests/storage")
                .containsValue("2Gi"));
        soon().until(() -> scene.copies(STATEFUL_SET, "/status/replicas").containsValue("1"));
        assertThat(owned()).isEqualTo(before);
    }

    @Test
    void aClaimThatIsMadeAnewIsNeverDeleted() {
        String claim =
                "{metadata: {namespace: %s, name: x}, spec: {accessModes: [%s], storageClassName: none, resources: {requests: {storage: 1Gi}}}}";
        scene.place(Kinds.CLAIM, FIRST, "");
        hub.create(Kinds.CLAIM, yaml(claim, scene.namespace, "ReadWriteOnce"));
        Map<String, String> before = soon().until(() -> scene.uids(Kinds.CLAIM), uids -> !uids.isEmpty());

        hub.delete(Kinds.CLAIM, scene.key("x"), "", "", "Orphan");
        soon().until(() -> hub.get(Kinds.CLAIM, scene.key("x")).isEmpty());
        hub.create(Kinds.CLAIM, yaml(claim, scene.namespace, "ReadWriteMany"));

        soon().untilAsserted(
                        () -> assertThat(scene.warnings()).anyMatch(warning -> warning.contains("is not made anew")));
        assertThat(scene.uids(Kinds.CLAIM)).isEqualTo(before);
    }

    private ObjectNode service(String name) {
        return yaml(
                "{metadata: {namespace: %s, name: %s}, spec: {type: NodePort, ports: [{port: 80}]}}",
                scene.namespace, name);
    }

    private ObjectNode statefulSet(String size) {
        ObjectNode set = Samples.deployment(scene.namespace, "x", 1);
        set.withObjectProperty("spec").setAll(yaml("""
                persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
                volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}]
                """, size));
        return set;
    }

    /** The UIDs of the member's pods and claims. */
    private List<String> owned() {
        return Stream.of(Kinds.POD, Kinds.CLAIM)
                .flatMap(type -> member.list(type, scene.namespace).stream())
                .filter(object -> !object.path("metadata").has("deletionTimestamp"))
                .map(object -> object.at("/metadata/uid").asString())
                .toList();
    }

    /** Makes a cluster-scoped template, and waits for its copy. */
    private Key propagate(ResourceType type, String content) {
        Key key = Key.clusterScoped(scene.namespace);
        ObjectNode policy = Samples.policy(scene.namespace, type, key.name(), FIRST);
        policy.withObjectProperty("metadata").remove("namespace");
        create(hub, Kinds.CLUSTER_POLICY, policy);
        create(hub, type, yaml("{metadata: {name: %s}, %s}", key.name(), content));
        soon().until(() -> member.get(type, key).isPresent());
        return key;
    }

    private void create(ApiServer server, ResourceType type, ObjectNode object) {
        server.create(type, object);
        cleanUps.push(() -> server.delete(type, ObjectId.of(object).key(), ""));
    }

    /** The copy, once an edit on the hub has reached it. */
    private ObjectNode afterAnEdit(ResourceType type, Key key) {
        hub.patch(type, key, yaml("metadata: {labels: {edited: 'yes'}}"));
        return soon().until(
                        () -> member.get(type, key).orElseThrow(),
                        copy -> copy.at("/metadata/labels").has("edited"));
    }
}
