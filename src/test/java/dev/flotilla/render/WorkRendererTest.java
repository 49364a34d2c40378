package dev.flotilla.render;

import static dev.flotilla.Flow.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ShownValues;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Overriders;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class WorkRendererTest {
    private static final String DIGEST = "sha256:" + "a".repeat(64);
    private static final Cluster EAST = read(Cluster.class, "{metadata: {name: east}, spec: {}}");
    private static final String WEB = """
            {apiVersion: apps/v1, kind: Deployment, status: {replicas: 1},
             metadata: {namespace: shop, name: web, uid: u1, generation: 3, resourceVersion: "9", labels: {app: web},
                        annotations: {deployment.kubernetes.io/revision: "2", flotilla.dev/deferred-digest: x}},
             spec: {replicas: 5, template: {spec: {containers: [{name: app, image: "web:1", args: [a, b, a]}]}}}}""";
    private static final String SECRET =
            "{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: key}, data: {token: c2VjcmV0}}";

    private final OverrideIndex overrides = new OverrideIndex(List::of);
    private final WorkRenderer renderer = new WorkRenderer(new BuiltinInterpreter(), Conversions.OFFLINE);

    @Test
    void aWorkCarriesTheShareAndKarmadasMarks() {
        Work work = render(WEB, "replicas: 5, clusters: [{name: east, replicas: 2}]")
                .work();
        String id = work.metadata().label(Labels.WORK_ID);
        assertThat(id).isEqualTo(Names.derivedId("work", "Deployment.apps/shop/web", "u1", "east"));
        assertThat(work.metadata().annotation(Annotations.SHARE)).isEqualTo("2");
        assertThat(work.binding()).contains(new Key("shop", "binding"));
        assertThat(work.manifests()).containsExactly(Manifest.of(Flow.tree("""
                apiVersion: apps/v1
                kind: Deployment
                metadata:
                  namespace: shop
                  name: web
                  labels:
                    app: web
                    karmada.io/managed: "true"
                    resourcebinding.karmada.io/permanent-id: b1
                    work.karmada.io/permanent-id: %s
                  annotations:
                    resourcebinding.karmada.io/name: binding
                    resourcebinding.karmada.io/namespace: shop
                    resourcetemplate.karmada.io/generation: "3"
                    resourcetemplate.karmada.io/managed-annotations: "resourcebinding.karmada.io/name,\
                resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/generation,\
                resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,\
                resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,\
                work.karmada.io/namespace"
                    resourcetemplate.karmada.io/managed-labels: "app,karmada.io/managed,\
                resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id"
                    resourcetemplate.karmada.io/uid: u1
                    work.karmada.io/conflict-resolution: abort
                    work.karmada.io/name: work
                    work.karmada.io/namespace: karmada-es-east
                spec: {replicas: 2, template: {spec: {containers: [{name: app, image: "web:1", args: [a, b, a]}]}}}
                """.formatted(id))));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            argsOverrider: [{containerName: app, operator: remove, value: [a]}]            | POD/args | ["b"]
            commandOverrider: [{containerName: app, operator: add, value: [sh]}]           | POD/command | ["sh"]
            labelsOverrider: [{operator: replace, value: {app: x, other: z}}]              | /metadata/labels/app | "x"
            labelsOverrider: [{operator: replace, value: {other: z}}]                      | /metadata/labels/other |
            annotationsOverrider: [{operator: add, value: {a/b: c}}]                       | /metadata/annotations/a~1b | "c"
            plaintext: [{operator: add, path: POD/args/-1, value: z}]                      | POD/args | ["a","b","a","z"]
            plaintext: [{operator: remove, path: /spec/template/spec/containers/-1/args/-2}] | POD/args | ["a","a"]
            plaintext: [{operator: add, path: /status/replicas, value: 3}]                 | /status |
            imageOverrider: [{component: Tag, operator: add, value: "-eu", predicate: {path: POD/image}}] | POD/image | "web:1-eu"
            """)
    void overriders(String overriders, String path, String expected) {
        String pod = "/spec/template/spec/containers/0";
        override("shop", "one", "overriders: {" + overriders.replace("POD", pod) + "}");
        assertThat(manifest(render(WEB, "")).at(path.replace("POD", pod)).toString())
                .isEqualTo(Objects.toString(expected, ""));
    }

    @ParameterizedTest
    @CsvSource({
        "team/web:1, REGISTRY, REPLACE, r.example.com, r.example.com/team/web:1",
        "localhost/web, REGISTRY, REMOVE, '', web",
        "r.example.com:5000/a/b:1, REPOSITORY, REPLACE, c, r.example.com:5000/c:1",
        "web:1@DIGEST, REGISTRY, REPLACE, r.example.com, r.example.com/web:1@DIGEST",
        "web:1@DIGEST, TAG, REPLACE, 2, web:2",
        "web:1, TAG, REPLACE, DIGEST, web@DIGEST",
        "web@DIGEST, TAG, ADD, -arm, web@DIGEST",
        "web@DIGEST, TAG, REMOVE, '', web"
    })
    void imageNames(
            String image, Overriders.ImageComponent part, Overriders.Operator operator, String value, String expected) {
        var change = new Overriders.Image(null, part, operator, value.replace("DIGEST", DIGEST));
        assertThat(ImageName.parse(image.replace("DIGEST", DIGEST)).with(change))
                .hasToString(expected.replace("DIGEST", DIGEST));
    }

    @Test
    void embeddedDocumentsAreWrittenAsKarmadaWritesThem() {
        assertThat(EmbeddedDocument.patch(
                        "# note\nz: [a, 'on', '12:30']\nmode: 0644\nday: 2030-01-01\ntext: \"a\\nb\\n\"\n",
                        read(Overriders.Field.class, "{yaml: [{operator: add, subPath: /id, value: '007'}]}")))
                .isEqualTo(
                        "day: \"2030-01-01\"\nid: \"007\"\nmode: 420\ntext: |\n  a\n  b\nz:\n- a\n- \"on\"\n- \"12:30\"\n");
        assertThat(EmbeddedDocument.patch(
                        "{\"z\": 1.50, \"id\": 9007199254740993}",
                        read(Overriders.Field.class, "{json: [{operator: add, subPath: /a, value: <b>}]}")))
                .isEqualTo("{\"z\":1.50,\"id\":9007199254740993,\"a\":\"\\u003cb\\u003e\"}");
    }

    @Test
    void theMostSpecificPolicyWritesLast() {
        String label = "overriders: {labelsOverrider: [{operator: add, value: {by: %s}}]}";
        override(
                "shop",
                "a-named",
                "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}], " + label.formatted("name"));
        override(
                "shop",
                "b-labelled",
                "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {by: fleet}}}], "
                        + label.formatted("label"));
        override("shop", "c-elsewhere", "targetCluster: {clusterNames: [west]}, " + label.formatted("west"));
        override("bank", "d-foreign", label.formatted("bank"));
        override("", "z-fleet", label.formatted("fleet"));
        Rendered rendered = render(WEB, "");
        assertThat(rendered.overrides())
                .extracting(applied -> applied.policy().name())
                .containsExactly("z-fleet", "b-labelled", "a-named");
        assertThat(rendered.overrides().get(2).changes())
                .containsExactly(new FieldChange("replace", "/metadata/labels/by", "\"label\"", "\"name\""));

        overrides.remove(Key.clusterScoped("z-fleet"));
        assertThat(render(WEB, "").overrides()).hasSize(1);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            plaintext: [{operator: replace, path: /data/other, value: x}]             | plaintext[0]: cannot replace /data/other
            plaintext: [{operator: remove, path: /data/other}]                        | plaintext[0]: cannot remove /data/other
            plaintext: [{operator: add, path: /data/token/a/b, value: x}]             | plaintext[0]: cannot add /data/token/a/b
            plaintext: [{operator: replace, path: /metadata/namespace, value: bank}]  | may not change
            plaintext: [{operator: add, path: /metadata/labels, value: [x]}]          | must stay a map
            fieldOverrider: [{fieldPath: /data/token, json: [{operator: remove, subPath: /a}]}] | does not hold one JSON document
            fieldOverrider: [{fieldPath: /data/token, yaml: [{operator: remove, subPath: /a}]}] | cannot remove /a
            imageOverrider: [{component: Tag, operator: remove, predicate: {path: /data/7}}]    | no string at /data/7
            """)
    void aFailureNamesTheRuleAndQuotesNoData(String overriders, String cause) {
        override("shop", "bad", "overrideRules: [{overriders: {}}, {overriders: {" + overriders + "}}]");
        assertThatThrownBy(() -> render(SECRET, ""))
                .isInstanceOf(RenderException.class)
                .hasMessageStartingWith("OverridePolicy shop/bad, overrideRules[1]: ")
                .hasMessageContaining(cause)
                .hasMessageNotContaining("c2VjcmV0")
                .hasNoCause();
    }

    @Test
    void aSecretsChangesHaveNoValues() {
        override("shop", "one", "overriders: {plaintext: [{operator: replace, path: /data/token, value: bmV3}]}");
        assertThat(render(SECRET, "").overrides().get(0).changes())
                .containsExactly(new FieldChange("replace", "/data/token", ShownValues.HIDDEN, ShownValues.HIDDEN));
    }

    @Test
    void aDividedJobSharesItsCompletions() {
        ObjectNode job = manifest(
                render(
                        "{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: j}, spec: {parallelism: 3, completions: 9, ttlSecondsAfterFinished: 1}}",
                        "replicas: 3, placement: {replicaScheduling: {}}, clusters: [{name: east, replicas: 1}, {name: west, replicas: 2}]"));
        assertThat(job.get("spec")).isEqualTo(Flow.tree("{parallelism: 1, completions: 3}"));
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', textBlock = """
            v1             | Service        | spec: {clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1]}          | spec: {}
            v1             | Service        | spec: {clusterIP: None}                                      | spec: {clusterIP: None}
            example.com/v1 | Service        | spec: {clusterIP: 10.0.0.1}                                  | spec: {clusterIP: 10.0.0.1}
            v1             | ServiceAccount | secrets: [{name: x-token-1}, {name: x-token-2}, {name: own}] | secrets: [{name: own}]
            """)
    void prunes(String apiVersion, String kind, String before, String after) {
        String object = "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: x}, %s}";
        ObjectNode manifest = Flow.tree(object.formatted(before));
        Pruning.prune(manifest);
        assertThat(manifest).isEqualTo(Flow.tree(object.formatted(after)));
    }

    @ParameterizedTest
    @CsvSource({"Directly, west, 7", "Gracefully, west, ''", "Directly, east, ''"})
    void preservedStateFollowsAPurgedCopyToANewCluster(String mode, String before, String expected) {
        Rendered rendered = render(
                WEB,
                "clusters: [{name: east}], gracefulEvictionTasks: [{fromCluster: west, purgeMode: " + mode
                        + ", preservedLabelState: {checkpoint: '7'}, clustersBeforeFailover: [" + before + "]}]");
        assertThat(manifest(rendered).at("/metadata/labels/checkpoint").asString(""))
                .isEqualTo(expected);
    }

    @Test
    void aNamespaceOwnsItsWorkWhichCanKeepAnId() {
        Unstructured namespace =
                Unstructured.of(Flow.tree("{apiVersion: v1, kind: Namespace, metadata: {name: shop, uid: u2}}"));
        Rendered rendered = renderer.renderNamespace(
                overrides.revisionOf(namespace),
                new WorkRenderer.Target(
                        EAST,
                        "work",
                        Samples.read(Work.class, "{metadata: {labels: {%s: kept}}, spec: {}}", Labels.WORK_ID)));
        assertThat(rendered.work().metadata().ownerReferences())
                .containsExactly(new Meta.Owner("v1", "Namespace", "shop", "u2", true, true));
        assertThat(Json.strings(manifest(rendered).at("/metadata/labels")))
                .isEqualTo(Map.of(Labels.MANAGED, "true", Labels.WORK_ID, "kept"));
    }

    private void override(String namespace, String name, String spec) {
        overrides.put(new OverridePolicy(
                Meta.named(new Key(namespace, name)), read(OverridePolicy.Spec.class, "{" + spec + "}")));
    }

    private Rendered render(String template, String spec) {
        Meta metadata = Meta.named(new Key("shop", "binding")).withLabel(Labels.BINDING_ID, "b1");
        var binding = new Binding(metadata, read(BindingSpec.class, "{resource: {}, " + spec + "}"), null);
        return renderer.render(
                binding,
                overrides.revisionOf(Unstructured.of(Flow.tree(template))),
                new WorkRenderer.Target(EAST, "work", null));
    }

    private static ObjectNode manifest(Rendered rendered) {
        return rendered.work().manifests().get(0).tree();
    }
}
