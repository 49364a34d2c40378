package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

class HubFaultsIT {
    private static final String FIRST = "{clusterAffinity: {clusterNames: [member1]}}";

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;
    private final ResourceType gadget = ResourceType.namespaced(scene.namespace + ".example/v1", "Gadget", "gadgets");

    @BeforeEach
    void start() {
        scene.fleet.startControlPlane();
        scene.place(CONFIG_MAP, FIRST, "");
        hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "witness", "first"));
        soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).hasSize(1));
    }

    private void assertEditsStillArrive() {
        Map<String, String> uids = scene.uids(CONFIG_MAP);
        scene.setValue("witness", "later");
        soon().untilAsserted(() ->
                assertThat(scene.copies(CONFIG_MAP, "/data/value")).containsEntry("member1/witness", "later"));
        assertThat(scene.uids(CONFIG_MAP)).isEqualTo(uids);
    }

    private void define(ApiServer server) {
        server.create(Kinds.CRD, yaml("""
                metadata: {name: %s}
                spec:
                  group: %s
                  scope: Namespaced
                  names: {kind: Gadget, plural: gadgets}
                  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
                """, gadget.qualifiedName(), gadget.gvk().group()));
    }

    private void createGadget(String name, String padding) {
        ObjectNode object = yaml("metadata: {namespace: %s, name: %s}", scene.namespace, name)
                .put("padding", padding);
        soon().until(() -> hub.create(gadget, object) != null);
    }

    @Test
    void aKindThatGoesAndComesBackIsFollowed() {
        scene.place(gadget, FIRST, "");
        for (String name : List.of("first", "second")) {
            define(hub);
            createGadget(name, "");
            soon().until(() ->
                    hub.get(Kinds.BINDING, scene.key(name + "-gadget")).isPresent());
            hub.delete(Kinds.CRD, Key.clusterScoped(gadget.qualifiedName()), "");
            soon().until(() -> hub.get(Kinds.CRD, Key.clusterScoped(gadget.qualifiedName()))
                    .isEmpty());
        }
        assertEditsStillArrive();
    }

    @Test
    @Tag("drill")
    void deletingOurOwnDefinitionOfWorksCostsNoCopy() {
        Map<String, String> uids = scene.uids(CONFIG_MAP);
        Key definition = Key.clusterScoped(Kinds.WORK.qualifiedName());
        String uid =
                hub.get(Kinds.CRD, definition).orElseThrow().at("/metadata/uid").asString();
        assertThatThrownBy(() -> hub.delete(Kinds.CRD, definition, uid))
                .hasMessageContaining(Labels.DELETION_PROTECTED);
        hub.patch(Kinds.CRD, definition, yaml("metadata: {labels: null}"));
        hub.delete(Kinds.CRD, definition, uid);
        soon().until(() -> hub.get(Kinds.CRD, definition)
                .filter(found -> !found.at("/metadata/uid").asString().equals(uid))
                .isPresent());
        assertEditsStillArrive();
        assertThat(scene.uids(CONFIG_MAP)).isEqualTo(uids);
    }

    @Test
    void anUnavailableAggregatedApiHoldsUpNothingElse() {
        // Its Service does not exist, so the hub connects to nothing.
        ObjectNode api = hub.create(Kinds.API_SERVICE, yaml("""
                metadata: {name: v1.%1$s.example}
                spec: {group: %1$s.example, version: v1, groupPriorityMinimum: 100, versionPriority: 1, insecureSkipTLSVerify: true, service: {namespace: %1$s, name: none}}
                """, scene.namespace));
        try {
            soon().until(() -> !Discovery.read(hub).unknown().isEmpty());
            scene.fleet.stopControlPlane();
            scene.fleet.startControlPlane();
            assertEditsStillArrive();
        } finally {
            hub.delete(Kinds.API_SERVICE, ObjectId.of(api).key(), "");
        }
    }

    @Test
    void anObjectTooLargeForItsWorkAffectsItselfAlone() {
        define(hub);
        define(scene.fleet.member("member1"));
        ObjectNode override = yaml("""
                metadata: {namespace: %s, name: more}
                spec:
                  resourceSelectors: [{apiVersion: %s, kind: Gadget}]
                  overrideRules: [{overriders: {plaintext: [{path: /more, operator: add}]}}]
                """, scene.namespace, gadget.gvk().apiVersion());
        override.withObject("/spec/overrideRules/0/overriders/plaintext/0").put("value", "y".repeat(100_000));
        hub.create(Kinds.OVERRIDE, override);
        scene.place(gadget, FIRST, "");
        createGadget("huge", "x".repeat(1_500_000));
        soon().untilAsserted(() -> assertThat(scene.warnings())
                .anyMatch(warning -> warning.startsWith("SyncWorkFailed") && warning.contains("too large")));
        assertEditsStillArrive();
        hub.delete(gadget, scene.key("huge"), "");
    }

    @ParameterizedTest(name = "{0} levels, a key of {1} characters")
    @CsvSource({"600, 1, false", "1, 60000, false", "2000, 1, true"})
    void anOddOverrideHoldsUpOnlyWhatItSelectsEvenOnTheFirstList(int depth, int keyLength, boolean setAside) {
        var tenant = new Scene();
        scene.fleet.stopControlPlane();
        ObjectNode odd = labelling(tenant, "odd");
        ObjectNode rule = odd.withArray("/spec/overrideRules").addObject();
        rule.withObject("/targetCluster").withArray("/clusterNames").add("none");
        String value = ("{\"" + "k".repeat(keyLength) + "\":").repeat(depth) + "1" + "}".repeat(depth);
        rule.withArray("/overriders/plaintext")
                .addObject()
                .put("path", "/data")
                .put("operator", "add")
                .putRawValue("value", new RawValue(value));
        hub.create(Kinds.OVERRIDE, odd);
        hub.create(Kinds.OVERRIDE, labelling(scene, "plain"));
        tenant.place(CONFIG_MAP, FIRST, "");
        hub.create(CONFIG_MAP, Samples.configMap(tenant.namespace, "theirs", "one"));
        scene.fleet.startControlPlane();

        try {
            soon().untilAsserted(() ->
                    assertThat(scene.copies(CONFIG_MAP, "/metadata/labels/by")).containsValue("plain"));
            if (setAside) {
                soon().untilAsserted(() -> assertThat(tenant.warnings())
                        .anyMatch(warning -> warning.startsWith("SyncWorkFailed")
                                && warning.contains(tenant.key("odd") + " is nested")));
                assertThat(tenant.uids(CONFIG_MAP)).isEmpty();
            } else {
                soon().untilAsserted(() -> assertThat(tenant.copies(CONFIG_MAP, "/metadata/labels/by"))
                        .containsValue("odd"));
            }
        } finally {
            hub.delete(Kinds.OVERRIDE, tenant.key("odd"), "");
        }
        soon().untilAsserted(() ->
                assertThat(tenant.copies(CONFIG_MAP, "/metadata/labels/by")).containsValue(""));
    }

    private static ObjectNode labelling(Scene where, String name) {
        return yaml("""
                metadata: {namespace: %1$s, name: %2$s}
                spec: {overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {by: %2$s}}]}}]}
                """, where.namespace, name);
    }
}
