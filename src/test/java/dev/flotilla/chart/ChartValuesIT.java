package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.testing.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What the chart renders, and what a real API server makes of it. No program of the release runs. */
class ChartValuesIT {
    private Release release;

    @BeforeEach
    void makeNamespace(@TempDir Path folder) {
        release = new Release(folder);
    }

    @AfterEach
    void deleteNamespace() {
        if (release != null) {
            release.close();
        }
    }

    @Test
    void lintPassesAndBadValuesAreRefused() throws Exception {
        release.helm
                .run("lint", "--strict", Helm.CHART, "--set=serviceMonitor.enabled=true")
                .success();
        assertThat(template("replica=3").failure()).contains("replica");
        assertThat(template("serviceMonitor.enabled=true,existingHub.kubeconfigSecret=hub")
                        .failure())
                .contains("serviceMonitor.tokenSecret");
        assertThat(template("hub.etcd.restore=hub-20260101T000000Z.db").failure())
                .contains("hub.etcd.members=1");
        assertThat(template("hub.etcd.external.endpoints={https://etcd.example.com:2379}")
                        .failure())
                .contains("hub.etcd.external.secretName");
    }

    @ParameterizedTest
    @ValueSource(strings = {"certManager", "existing"})
    void withCertificatesFromElsewhereEveryRenderingIsTheSame(String source) throws Exception {
        String values = "hub.certificates.source=" + source;

        assertThat(template(values).success())
                .isEqualTo(template(values).success())
                .doesNotContain("tokens.csv");
    }

    @Test
    void whatReviewersAskForReachesEveryPod() throws Exception {
        String digest = "sha256:" + "ab".repeat(32);
        release.install("podLabels.team=platform,podAnnotations.scanned=daily,podSecurityContext.runAsUser=4000"
                + ",affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight=1"
                + ",affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].podAffinityTerm.topologyKey=zone"
                + ",extraVolumes[0].name=more,extraVolumes[0].configMap.name=more,image.digest=" + digest
                + ",service.type=LoadBalancer,service.loadBalancerSourceRanges={192.0.2.0/24}"
                + ",hub.apiServer.auditPolicy.rules[0].level=Metadata");

        assertThat(podTemplates().values()).hasSize(4).allSatisfy(pod -> {
            assertThat(pod.at("/metadata/labels/team").asString()).isEqualTo("platform");
            assertThat(pod.at("/metadata/annotations/scanned").asString()).isEqualTo("daily");
            assertThat(pod.at("/spec/securityContext/runAsUser").asInt()).isEqualTo(4000);
            assertThat(pod.at("/spec/affinity/podAntiAffinity")).isNotEmpty();
            assertThat(pod.at("/spec/topologySpreadConstraints/0/topologyKey").asString())
                    .isEqualTo("kubernetes.io/hostname");
        });
        assertThat(podTemplates().get("flotilla").toString()).contains("@" + digest, "\"name\":\"more\"");
        assertThat(release.get(Kinds.SERVICE, "flotilla")
                        .at("/spec/loadBalancerSourceRanges/0")
                        .asString())
                .isEqualTo("192.0.2.0/24");
        assertThat(release.secret("flotilla-apiserver").get("audit.json")).contains("Metadata");
        assertThat(release.host.list(
                        ResourceType.namespaced("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"),
                        release.namespace()))
                .hasSize(4);
    }

    @Test
    @Tag("drill")
    void credentialsSurviveAnUpgradeAndCanBeRotated() throws Exception {
        release.install("replicas=2");
        Map<String, String> installed = release.secret("flotilla-authority");
        Map<String, String> encryption = release.secret("flotilla-encryption");
        Map<String, JsonNode> pods = podTemplates();
        // Three of etcd, two API servers, the controller manager, two of Flotilla, and the first snapshot's.
        await().atMost(LocalHub.PATIENCE)
                .untilAsserted(() -> assertThat(release.host.list(Kinds.POD, release.namespace()))
                        .hasSize(9));

        assertThat(upgrade("replicas=3")).isEqualTo(installed);
        assertThat(podTemplates()).isEqualTo(pods);
        assertThat(release.upgrade("hub.etcd.members=1").failure()).contains("hub.etcd.resizing");

        Map<String, String> rotated = upgrade("hub.certificates.generation=2");
        assertThat(unchanged(installed, rotated))
                .containsExactlyInAnyOrder(
                        "hub-ca.crt", "hub-ca.key", "etcd-ca.crt", "etcd-ca.key", "service-accounts.key");
        assertThat(podTemplates().entrySet())
                .filteredOn(pods.entrySet()::contains)
                .extracting(Map.Entry::getKey)
                .containsExactlyInAnyOrder("flotilla-etcd", "flotilla-controller-manager");

        Map<String, String> renamed =
                upgrade("hub.apiServer.url=https://hub.example.com:443,hub.apiServer.extraNames={192.0.2.1}");
        assertThat(Release.certifiedNames(renamed.get("apiserver.crt"))).contains("hub.example.com", "192.0.2.1");

        // No end date counts as one long past. Helm would refuse to overwrite a date that someone else had set.
        release.host.patch(
                Kinds.SECRET, release.key("flotilla-authority"), Json.parse("{\"data\": {\"expires\": null}}"));
        assertThat(unchanged(renamed, upgrade("replicas=2")))
                .contains("hub-ca.crt")
                .doesNotContain("apiserver.crt");

        assertThat(unchanged(installed, upgrade("hub.certificates.authorityGeneration=2")))
                .isEmpty();
        assertThat(release.secret("flotilla-encryption")).isEqualTo(encryption);
    }

    @Test
    void anExistingHubGetsOnlyTheControlPlane() throws Exception {
        release.install("existingHub.kubeconfigSecret=our-hub");

        assertThat(podTemplates().values())
                .singleElement()
                .satisfies(pod -> assertThat(
                                pod.at("/spec/volumes/0/secret/secretName").asString())
                        .isEqualTo("our-hub"));
        assertThat(release.host.get(Kinds.SECRET, release.key("flotilla-authority")))
                .isEmpty();
    }

    @Test
    void anExternalEtcdTakesThePlaceOfTheChartsAndItsSnapshots() throws Exception {
        assertThat(template(
                                "hub.etcd.external.endpoints={https://etcd.example.com:2379},hub.etcd.external.secretName=store")
                        .success())
                .contains("--etcd-servers=https://etcd.example.com:2379")
                .doesNotContain("kind: StatefulSet", "kind: CronJob", "expect-snapshots");
    }

    private Outcome template(String values) throws IOException, InterruptedException {
        return release.helm.run("template", Helm.CHART, "--set=" + values);
    }

    private Map<String, String> upgrade(String values) throws IOException, InterruptedException {
        release.upgrade(values).success();
        return release.secret("flotilla-authority");
    }

    private Map<String, JsonNode> podTemplates() {
        return Stream.of(Kinds.DEPLOYMENT, Release.STATEFUL_SET)
                .flatMap(type -> release.host.list(type, release.namespace()).stream())
                .collect(Collectors.toMap(
                        workload -> workload.at("/metadata/name").asString(),
                        workload -> workload.at("/spec/template")));
    }

    /** Leaves out the records of when and why they were issued. */
    private static List<String> unchanged(Map<String, String> before, Map<String, String> after) {
        return before.keySet().stream()
                .filter(name -> name.contains(".") && before.get(name).equals(after.get(name)))
                .toList();
    }
}
