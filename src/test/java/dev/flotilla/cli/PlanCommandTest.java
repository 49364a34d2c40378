package dev.flotilla.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PlanCommandTest {
    private static final String CLUSTER =
            "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: east}}";
    private static final String WEB = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {}}";
    private static final String POLICY =
            "{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: all},"
                    + " spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], %s}}";

    private static final String BY_ROOM =
            POLICY.formatted("placement: {replicaScheduling: {replicaDivisionPreference: Aggregated}}");

    @TempDir
    Path folder;

    @Test
    void handWrittenInputGetsAHubsDefaults() throws IOException {
        assertThat(plan("--strict", CLUSTER, WEB, POLICY.formatted(""))).isEqualTo(new Invocation(0, """
                KIND         TEMPLATE      POLICY        CLUSTERS
                Deployment   default/web   default/all   east=1
                """, ""));
    }

    @Test
    void bothFormatsHoldTheSameBindingsAndWorks() throws IOException {
        String[] input = {
            CLUSTER, WEB, POLICY.formatted(""), "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
        };
        JsonNode json = Json.parse(plan("-o=json", input).out());
        JsonNode yaml = KubernetesYaml.read(plan("-o=yaml", input).out());
        assertThat(json.path("items")
                        .valueStream()
                        .map(item -> item.path("kind").asString()))
                .containsExactly("ResourceBinding", "Work", "Work");
        assertThat(json.at("/items/0/status/conditions/0/reason").asString()).isEqualTo("Success");
        assertThat(yaml.findValues("spec")).isEqualTo(json.findValues("spec"));
        assertThat(KubernetesYaml.read(plan("-o=yaml", CLUSTER).out()))
                .isEqualTo(Json.parse(plan("-o=json", CLUSTER).out()));
    }

    @Test
    void onlyStrictFailsOnWhatIsUnplaced() throws IOException {
        String policy = POLICY.formatted("placement: {clusterAffinity: {clusterNames: [west]}}");
        Invocation lenient = plan("-o=table", CLUSTER, WEB, policy);
        assertThat(lenient.status()).isZero();
        assertThat(lenient.out()).contains("NoClusterFit: 0/1 clusters are available: 1 outside the cluster affinity");
        assertThat(plan("--strict", CLUSTER, WEB, policy).status()).isEqualTo(3);
        assertThat(plan("--strict", CLUSTER, WEB).status()).isEqualTo(3);
    }

    @Test
    void aFailingOverrideHoldsBackItsClusterAlone() throws IOException {
        String override =
                "{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterOverridePolicy, metadata: {name: bad}, spec: {overrideRules: "
                        + "[{targetCluster: {clusterNames: [west]}, overriders: {plaintext: [{operator: remove, path: /spec/paused}]}}]}}";
        Invocation run = plan("-o=json", CLUSTER, CLUSTER.replace("east", "west"), WEB, POLICY.formatted(""), override);
        assertThat(run.err()).contains("held back in west: ClusterOverridePolicy bad, overrideRules[0]: plaintext[0]");
        assertThat(Json.parse(run.out())
                        .path("items")
                        .valueStream()
                        .map(item -> item.at("/metadata/namespace").asString()))
                .containsExactly("default", "karmada-es-east");
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
            placment: {}                                                   | spec.placment: unknown field
            priority: high                                                 | spec.priority: must be a 32-bit whole number
            priority: 3000000000                                           | spec.priority: must be a 32-bit whole number
            placement: {clusterAffinity: {clusterNames: east}}             | spec.placement.clusterAffinity.clusterNames: must be a list
            placement: {clusterAffinity: {clusterNames: [null]}}           | spec.placement.clusterAffinity.clusterNames[0]: must be given a value
            placement: {clusterAffinity: {labelSelector: {matchLabels: {a: true}}}} | spec.placement.clusterAffinity.labelSelector.matchLabels[a]: must be a string
            preemption: always                                             | spec.preemption: must be one of ["Always","Never"]
            placement: {spreadConstraints: [{minGroups: 3, maxGroups: 2}]} | spec.placement.spreadConstraints[0]
            """)
    void anInvalidObjectIsNamedAndLeftOut(String fields, String problem) throws IOException {
        Invocation run = plan("--strict", CLUSTER, WEB, POLICY.formatted(fields));
        assertThat(run.status()).isEqualTo(3);
        assertThat(run.err())
                .startsWith("invalid: " + folder.resolve("input.yaml")
                        + ", document 3 (PropagationPolicy default/all): " + problem);
        assertThat(run.out()).contains("no policy selects it");
    }

    @Test
    void repeatedAndNamelessObjectsAreInvalid() throws IOException {
        assertThat(plan("--strict", WEB, WEB, "{apiVersion: v1, kind: Secret}").err())
                .contains(
                        "document 2 (Deployment default/web): it is already defined in",
                        "document 3: metadata.name: a string is required");
    }

    @Test
    void aMisspeltKindOrVersionIsNotTakenForATemplate() throws IOException {
        assertThat(plan("--strict", CLUSTER.replace("Cluster", "CLUSTER"), CLUSTER.replace("v1alpha1", "v1"))
                        .err())
                .contains(
                        "kind: cluster.karmada.io/v1alpha1 has no such kind",
                        "apiVersion: must be cluster.karmada.io/v1alpha1");
    }

    @Test
    void wrongUsageAndMissingFilesHaveTheirOwnStatus() {
        assertThat(Invocation.of("plan").status()).isEqualTo(2);
        assertThat(Invocation.of("explain", "web").status()).isEqualTo(2);
        assertThat(Invocation.of("plan", "-f", "absent.yaml"))
                .isEqualTo(new Invocation(1, "", "error: absent.yaml: no such file or folder\n"));
    }

    private Invocation plan(String option, String... documents) throws IOException {
        Path file = Files.writeString(folder.resolve("input.yaml"), String.join("\n---\n", documents));
        return Invocation.of("plan", option, "-f", file.toString());
    }

    @Test
    void aMistakeFailsStrictAndAWarningDoesNot() throws IOException {
        Invocation misspelt = plan(
                "--strict",
                CLUSTER,
                WEB,
                POLICY.formatted("placement: {clusterAffinity: {clusterNames: [east, eats]}}"));
        Invocation repeated = plan(
                "--strict",
                CLUSTER,
                CLUSTER.replace("east", "west"),
                WEB.replace("apps/v1", "batch/v1").replace("Deployment", "CronJob"),
                POLICY.formatted("").replace("apps/v1", "batch/v1").replace("Deployment", "CronJob"));

        assertThat(misspelt.status()).isEqualTo(3);
        assertThat(misspelt.err())
                .isEqualTo(
                        "mistake: PropagationPolicy default/all names the cluster eats, but no Cluster has that name; did you mean east?\n");
        assertThat(repeated.status()).isZero();
        assertThat(repeated.err()).startsWith("warning: CronJob default/web runs in each of east, west");
    }

    /** In another JVM, since each orders its hashed collections differently. */
    @Test
    void theSameFilesGiveTheSameBytes() throws Exception {
        Path fleet = Files.writeString(
                folder.resolve("fleet.yaml"),
                Stream.of("member1", "member2", "member3")
                        .map(name -> CLUSTER.replace("east", name + ", labels: {env: staging, a: b, c: d, e: f}"))
                        .collect(Collectors.joining("\n---\n")));
        List<String> arguments = List.of(
                "plan",
                "-o=json",
                "-f",
                fleet.toString(),
                "config/samples/nginx.yaml",
                "config/samples/nginx-override.yaml");
        var other = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Flotilla.class.getName());
        other.command().addAll(arguments);

        String here = Invocation.of(arguments.toArray(String[]::new)).out();

        assertThat(here)
                .contains("applied-overrides", "1970-01-01T00:00:00Z")
                .isEqualTo(dev.flotilla.testing.Outcome.of(other).success());
    }

    @Test
    void nodesAreRoomAndEachWorkloadTakesItsPart() throws IOException {
        String node =
                "{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {flotilla.dev/member: east}}, status: {allocatable: {cpu: '16', pods: '110'}}}";
        String app =
                "{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {template: {spec: {containers: [{resources: {requests: {cpu: '%d'}}}]}}}}";
        Invocation run = plan(
                "--strict",
                CLUSTER,
                node.formatted("a"),
                node.formatted("b"),
                BY_ROOM,
                app.formatted("huge", 20),
                app.formatted("one", 10),
                app.formatted("three", 10),
                app.formatted("two", 10));
        assertThat(run.status()).isEqualTo(3);
        assertThat(run.out().lines().skip(1).map(line -> line.contains("east=1")))
                .containsExactly(false, true, true, false);
        assertThat(run.out())
                .contains("cpu is short: a pod asks for 20, and the largest node, a in east, has 16 in all");
    }

    @Test
    void aMembersOwnFileCountsWithWhatOverridesAskThere() throws IOException {
        Path member = Files.writeString(
                folder.resolve("east.yaml"),
                "{apiVersion: v1, kind: Node, metadata: {name: a}, spec: {taints: [{key: ours, effect: NoSchedule}]}, status: {allocatable: {pods: '1'}}}");
        String tolerant =
                "{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterOverridePolicy, metadata: {name: in}, spec: {overrideRules: [{overriders: {plaintext: [{operator: add, path: /spec/template, value: {spec: {tolerations: [{operator: Exists}]}}}]}}]}}";
        assertThat(plan("--nodes=east=" + member, CLUSTER, WEB, BY_ROOM).out()).contains("east has no usable node");
        assertThat(plan("--nodes=east=" + member, CLUSTER, WEB, BY_ROOM, tolerant)
                        .out())
                .contains("east=1");
        assertThat(plan("--nodes=esat=" + member, CLUSTER, WEB, BY_ROOM).err())
                .contains("there is no cluster named esat");
    }

    @Test
    void servicesAcrossClustersShowWhereTheirServicesGo() throws IOException {
        Invocation run = plan(
                "--strict",
                CLUSTER,
                CLUSTER.replace("east", "west"),
                "{apiVersion: v1, kind: Service, metadata: {name: web}}",
                "{apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: web}, spec: {types: [CrossCluster]}}",
                "{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ServiceImport, metadata: {name: api}, spec: {type: ClusterSetIP, ports: [{port: 80}]}}",
                POLICY.formatted("placement: {clusterAffinity: {clusterNames: [west]}}")
                        .replace("apps/v1, kind: Deployment", "multicluster.x-k8s.io/v1alpha1, kind: ServiceImport"));
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out())
                .containsPattern("default/web +default/web-multiclusterservice +east.*west")
                .containsPattern("default/derived-api .* west");
    }
}
