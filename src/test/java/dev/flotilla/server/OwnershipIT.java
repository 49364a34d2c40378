package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.Samples;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** Who may write which field of a copy. */
class OwnershipIT {
    private static final String FIRST = "{clusterAffinity: {clusterNames: [member1]}}";

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;
    private final ApiServer member = scene.member("member1");

    @Test
    void aControllersFieldStaysAndAPersonsGoesAsDoesOneThatTheTemplateDrops() {
        scene.place(CONFIG_MAP, FIRST, "");
        hub.create(
                CONFIG_MAP,
                yaml(
                        "{metadata: {namespace: %s, name: x, labels: {dropped: soon}}, data: {value: one, dropped: soon}}",
                        scene.namespace));
        soon().until(() -> !scene.uids(CONFIG_MAP).isEmpty());

        writeAs("some-operator", CONFIG_MAP, "{data: {generated: once}}");
        writeAs("kubectl-edit", CONFIG_MAP, "{metadata: {labels: {local: kept}}, data: {debug: 'true'}}");
        hub.patch(CONFIG_MAP, scene.key("x"), yaml("{metadata: {labels: {dropped: null}}, data: {dropped: null}}"));

        soon().untilAsserted(() ->
                assertThat(Json.strings(copy(CONFIG_MAP).path("data"))).containsOnlyKeys("value", "generated"));
        assertThat(Json.strings(copy(CONFIG_MAP).at("/metadata/labels")))
                .containsKey("local")
                .doesNotContainKey("dropped");
    }

    @ParameterizedTest(name = "written by {0}")
    @CsvSource({"karmada-controller-manager, true", "helm, false"})
    void whatAnEarlierOwnerWroteGoesInATakeover(String manager, boolean marked) {
        ObjectNode earlier = Samples.configMap(scene.namespace, "x", "old");
        earlier.withObjectProperty("data").put("stale", "yes");
        if (marked) {
            earlier.withObject("/metadata/labels").put("stale", "yes");
            Annotations.recordManagedKeys(earlier);
        }
        member.send(Request.of(Request.Verb.POST, CONFIG_MAP, scene.key(""), earlier)
                .with("fieldManager", manager));

        scene.place(CONFIG_MAP, FIRST, "conflictResolution: Overwrite");
        hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "x", "new"));

        soon().untilAsserted(() ->
                assertThat(Json.strings(copy(CONFIG_MAP).path("data"))).isEqualTo(Map.of("value", "new")));
        assertThat(copy(CONFIG_MAP).at("/metadata/labels").has("stale")).isFalse();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        Service               | services               | spec: {ports: [{port: 80}]} | {} | /spec/clusterIP
        PersistentVolumeClaim | persistentvolumeclaims | spec: {accessModes: [ReadWriteOnce], storageClassName: none, resources: {requests: {storage: 1Gi}}} | {spec: {volumeName: disk}} | /spec/volumeName
        Pod                   | pods                   | spec: {containers: [{name: app, image: app}]} | {} | /spec/nodeName
        ServiceAccount        | serviceaccounts        | automountServiceAccountToken: false | {secrets: [{name: token}]} | /secrets/0/name
        """)
    void whatTheMemberFillsInOutlivesAnEdit(
            String kind, String plural, String content, String filling, String pointer) {
        ResourceType type = ResourceType.namespaced("v1", kind, plural);
        scene.place(type, FIRST, "");
        hub.create(type, yaml("{metadata: {namespace: %s, name: x}, %s}", scene.namespace, content));
        soon().until(() -> !scene.uids(type).isEmpty());
        writeAs("some-controller", type, filling);
        String filled = soon().until(() -> copy(type).at(pointer).asString(""), Predicate.not(String::isEmpty));

        hub.patch(type, scene.key("x"), yaml("metadata: {labels: {edited: 'yes'}}"));

        soon().until(() -> copy(type).at("/metadata/labels").has("edited"));
        assertThat(copy(type).at(pointer).asString("")).isEqualTo(filled);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{path: /spec/ofANewerKubernetes, operator: add, value: true}",
                "{path: /spec/template/spec/containers/0/env, operator: add, value: [{name: A, value: x}, {name: A, value: z}]}"
            })
    void whatAnApplyWouldRefuseIsStillDelivered(String patch) {
        hub.create(
                Kinds.OVERRIDE,
                yaml(
                        "{metadata: {namespace: %s, name: odd}, spec: {overrideRules: [{overriders: {plaintext: [%s]}}]}}",
                        scene.namespace, patch));
        scene.place(Kinds.DEPLOYMENT, FIRST, "");
        ObjectNode web = Samples.deployment(scene.namespace, "x", 1);
        web.withObject("/spec/template/spec/nodeSelector").put("disk", "fast");
        hub.create(Kinds.DEPLOYMENT, web);
        soon().until(() -> scene.works().stream()
                .anyMatch(work ->
                        work.upToDate() && work.metadata().annotations().containsKey(Annotations.APPLIED_OVERRIDES)));
        writeAs("some-operator", Kinds.DEPLOYMENT, "{spec: {minReadySeconds: 7}}");

        hub.patch(Kinds.DEPLOYMENT, scene.key("x"), yaml("spec: {template: {spec: {nodeSelector: null}}}"));

        soon().until(() -> !copy(Kinds.DEPLOYMENT).at("/spec/template/spec").has("nodeSelector"));
        assertThat(copy(Kinds.DEPLOYMENT).at("/spec/minReadySeconds").asInt(0)).isEqualTo(7);
    }

    private void writeAs(String manager, ResourceType type, String patch) {
        Scene.writeAs(manager, member, type, scene.key("x"), patch);
    }

    private ObjectNode copy(ResourceType type) {
        return member.get(type, scene.key("x")).orElseThrow();
    }
}
