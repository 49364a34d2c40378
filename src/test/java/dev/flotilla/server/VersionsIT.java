package dev.flotilla.server;

import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.TestFleet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Kinds that are served in several versions. */
class VersionsIT {
    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;
    private final String group = scene.namespace + ".example";
    private final Key definition = Key.clusterScoped("gadgets." + group);

    @AfterEach
    void cleanUp() {
        hub.delete(Kinds.CUSTOMIZATION, Key.clusterScoped(scene.namespace), "");
        Stream.concat(Stream.of(hub), scene.fleet.memberNames().stream().map(scene.fleet::member))
                .forEach(server -> server.delete(Kinds.CRD, definition, ""));
    }

    @Test
    void aNewVersionChangesNothingAndEachMemberGetsOneThatItServes() {
        hub.create(Kinds.CRD, definition("v1"));
        scene.member("member1").create(Kinds.CRD, definition("v1", "v2"));
        scene.member("member2").create(Kinds.CRD, definition("v2"));
        hub.create(Kinds.CUSTOMIZATION, yaml("""
                metadata: {name: %s}
                spec:
                  target: {apiVersion: %s/v1, kind: Gadget}
                  customizations:
                    replicaResource: {luaScript: 'function GetReplicas(o) return o.spec.size, nil end'}
                    replicaRevision: {luaScript: 'function ReviseReplica(o, n) o.spec.size = n return o end'}
                    statusAggregation: {luaScript: 'function AggregateStatus(o, items) o.status = {seen = o.apiVersion, copies = #(items or {})} return o end'}
                """, scene.namespace, group));
        scene.place(
                gadgets("v1"),
                "{clusterAffinity: {clusterNames: [member1, member2]}, replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}",
                "");
        soon().until(() -> hub.create(
                        gadgets("v1"), yaml("{metadata: {namespace: %s, name: x}, spec: {size: 4}}", scene.namespace))
                != null);
        soon().untilAsserted(() -> assertThat(manifests()).containsExactly("member1 v1 4"));

        hub.patch(Kinds.CRD, definition, definition("v1", "v2"));
        soon().until(() -> hub.list(Kinds.BINDING, scene.namespace)
                .get(0)
                .at("/spec/resource/apiVersion")
                .asString()
                .endsWith("v2"));
        hub.patch(gadgets("v1"), scene.key("x"), yaml("spec: {size: 6}"));

        soon().untilAsserted(() -> assertThat(manifests()).containsExactly("member1 v1 3", "member2 v2 3"));
        soon().untilAsserted(() -> assertThat(
                        hub.get(gadgets("v1"), scene.key("x")).orElseThrow().path("status"))
                .isEqualTo(yaml("{seen: %s/v1, copies: 2}", group)));
        assertThat(Outcome.ofFlotilla("plan", "--kubeconfig=" + scene.fleet.kubeconfig(TestFleet.HUB))
                        .toString())
                .contains("names " + group + "/v1, and so selects Gadget " + scene.key("x"));
    }

    /** The cluster, the version and the size of each copy that has been applied. */
    private List<String> manifests() {
        return scene.works().stream()
                .filter(Work::upToDate)
                .map(work -> work.cluster() + " "
                        + work.manifests().get(0).id().gvk().version() + " "
                        + work.manifests().get(0).tree().at("/spec/size"))
                .toList();
    }

    private ResourceType gadgets(String version) {
        return ResourceType.namespaced(group + "/" + version, "Gadget", "gadgets");
    }

    private ObjectNode definition(String... versions) {
        ObjectNode object = yaml(
                "{metadata: {name: %s}, spec: {group: %s, scope: Namespaced, names: {kind: Gadget, plural: gadgets}}}",
                definition.name(), group);
        for (String version : versions) {
            object.withArray("/spec/versions")
                    .add(yaml(
                            "{name: %s, served: true, storage: %s, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}",
                            version, version.equals(versions[0])));
        }
        return object;
    }
}
