package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.testing.MainPath;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.TestFleet;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import tools.jackson.databind.JsonNode;

/** Installs the chart on a member of the test fleet, in namespaces that admit only restricted pods. */
class ChartIT {
    private static final String HOST = "member1";
    private static final ResourceType STATEFUL_SET = ResourceType.namespaced("apps/v1", "StatefulSet", "statefulsets");
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private TestFleet fleet;
    private ApiServer host;
    private String namespace;
    private Helm helm;

    @BeforeEach
    void makeNamespace() {
        Helm.require();
        fleet = TestFleet.shared();
        host = fleet.member(HOST);
        namespace = host.create(Kinds.NAMESPACE, Json.parse("""
                        {"metadata": {"generateName": "chart-", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
                        """))
                .at("/metadata/name")
                .asString();
        helm = new Helm(folder, fleet.kubeconfig(HOST), namespace);
    }

    @AfterEach
    void deleteNamespace() {
        if (namespace != null) {
            host.delete(Kinds.NAMESPACE, Key.clusterScoped(namespace), "");
        }
    }

    @Test
    void lintPassesAndBadValuesAreRefused() throws Exception {
        helm.run("lint", "--strict", Helm.CHART, "--set=serviceMonitor.enabled=true")
                .success();

        assertThat(helm.run("template", Helm.CHART, "--set=replica=3").failure())
                .contains("replica");
        assertThat(helm.run(
                                "template",
                                Helm.CHART,
                                "--set=serviceMonitor.enabled=true,existingHub.kubeconfigSecret=hub")
                        .failure())
                .contains("serviceMonitor.tokenSecret");
    }

    @Test
    void credentialsSurviveAnUpgradeAndCanBeRotated() throws Exception {
        helm.run("install", "flotilla", Helm.CHART).success();
        Map<String, String> installed = credentials();
        List<JsonNode> pods = podTemplates();
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(host.list(Kinds.POD, namespace))
                        .hasSize(5)
                        .allMatch(pod -> pod.at("/status/phase").asString().equals("Running")));

        assertThat(upgrade("replicas=3")).isEqualTo(installed);
        assertThat(podTemplates()).isEqualTo(pods);

        Map<String, String> rotated = upgrade("hub.certificates.generation=2");
        assertThat(unchanged(installed, rotated))
                .containsExactlyInAnyOrder(
                        "hub-ca.crt", "hub-ca.key", "etcd-ca.crt", "etcd-ca.key", "service-accounts.key");
        assertThat(podTemplates()).doesNotContainAnyElementsOf(pods);

        Map<String, String> renamed =
                upgrade("hub.apiServer.url=https://hub.example.com:443,hub.apiServer.extraNames={192.0.2.1}");
        assertThat(certifiedNames(renamed.get("apiserver.crt"))).contains("hub.example.com", "192.0.2.1");

        // No end date counts as one long past. Helm would refuse to overwrite a date that someone else had set.
        host.patch(
                Kinds.SECRET, new Key(namespace, "flotilla-authority"), Json.parse("{\"data\": {\"expires\": null}}"));
        assertThat(unchanged(renamed, upgrade("replicas=2")))
                .contains("hub-ca.crt")
                .doesNotContain("apiserver.crt");

        assertThat(unchanged(installed, upgrade("hub.certificates.authorityGeneration=2")))
                .isEmpty();
    }

    @Test
    void anExistingHubGetsOnlyTheControlPlane() throws Exception {
        helm.run("install", "flotilla", Helm.CHART, "--set=existingHub.kubeconfigSecret=our-hub")
                .success();

        assertThat(podTemplates())
                .singleElement()
                .satisfies(pod -> assertThat(
                                pod.at("/spec/volumes/0/secret/secretName").asString())
                        .isEqualTo("our-hub"));
        assertThat(host.get(Kinds.SECRET, new Key(namespace, "flotilla-authority")))
                .isEmpty();
    }

    @Test
    void theRenderedCommandsDeliverADeployment() throws Exception {
        helm.run("install", "flotilla", Helm.CHART).success();
        // What runs is what an upgrade has issued from the stored authorities.
        upgrade("hub.certificates.generation=2");

        try (var transport = new Transport();
                var pods = new LocalPods(host, namespace, folder, transport)) {
            pods.start(STATEFUL_SET, "flotilla-etcd");
            pods.start(Kinds.DEPLOYMENT, "flotilla-apiserver");
            pods.start(Kinds.DEPLOYMENT, "flotilla");
            pods.start(Kinds.DEPLOYMENT, "flotilla-controller-manager");
            Path admin = pods.unpack("flotilla-admin").resolve("kubeconfig");
            String hubOption = "--kubeconfig=" + admin;
            String memberOption = "--cluster-kubeconfig=" + fleet.kubeconfig("member2");

            Outcome.ofFlotilla("join", "charted", hubOption, memberOption).success();
            try (ApiServer hub = transport.connect(admin)) {
                assertThat(hub.list(Kinds.DELETION_BUDGET, ""))
                        .extracting(budget -> budget.at("/spec/maxDeletions").asInt())
                        .containsExactly(50);
                MainPath.verify(hub, List.of(fleet.member("member2")));
            }
            try (ApiServer gateway =
                    transport.connect(pods.unpack("flotilla-gateway").resolve("kubeconfig"))) {
                String inMember =
                        "/apis/cluster.karmada.io/v1alpha1/clusters/charted/proxy/api/v1/namespaces/kube-system";
                await().atMost(PATIENCE)
                        .ignoreExceptions()
                        .untilAsserted(() -> assertThat(Json.parse(gateway.fetch(inMember, "application/json"))
                                        .at("/metadata/uid"))
                                .isEqualTo(fleet.member("member2")
                                        .get(Kinds.NAMESPACE, Key.clusterScoped("kube-system"))
                                        .orElseThrow()
                                        .at("/metadata/uid")));
            }
            assertThat(scrape(pods, "/actuator/prometheus")).isEqualTo(200);
            assertThat(scrape(pods, "/actuator/informers")).isEqualTo(403);
            Outcome.ofFlotilla("unjoin", "charted", hubOption, memberOption).success();
        }
    }

    static Map<String, String> secret(ApiServer server, Key key) {
        Map<String, String> data =
                Json.strings(server.get(Kinds.SECRET, key).orElseThrow().path("data"));
        data.replaceAll((name, encoded) -> new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8));
        return data;
    }

    static List<Object> certifiedNames(String pem) {
        try {
            var certificate = (X509Certificate) CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(pem.getBytes(StandardCharsets.UTF_8)));
            return certificate.getSubjectAlternativeNames().stream()
                    .<Object>map(name -> name.get(1))
                    .toList();
        } catch (CertificateException malformed) {
            throw new AssertionError(malformed);
        }
    }

    private int scrape(LocalPods pods, String path) throws IOException, InterruptedException {
        String authority = secret(host, new Key(namespace, "flotilla-tls")).get("ca.crt");
        SSLContext trusting = SslBundle.of(new PemSslStoreBundle(null, PemSslStoreDetails.forCertificate(authority)))
                .createSslContext();
        HttpRequest request = HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + pods.port(8080) + path))
                .header(
                        "Authorization",
                        "Bearer "
                                + secret(host, new Key(namespace, "flotilla-metrics"))
                                        .get("token"))
                .build();
        return HttpClient.newBuilder()
                .sslContext(trusting)
                .build()
                .send(request, BodyHandlers.discarding())
                .statusCode();
    }

    private Map<String, String> upgrade(String values) throws IOException, InterruptedException {
        helm.run("upgrade", "flotilla", Helm.CHART, "--reuse-values", "--set=" + values)
                .success();
        return credentials();
    }

    private Map<String, String> credentials() {
        return secret(host, new Key(namespace, "flotilla-authority"));
    }

    private List<JsonNode> podTemplates() {
        return Stream.of(Kinds.DEPLOYMENT, STATEFUL_SET)
                .flatMap(type -> host.list(type, namespace).stream())
                .map(workload -> workload.at("/spec/template"))
                .toList();
    }

    /** Leaves out the records of when and why they were issued. */
    private static List<String> unchanged(Map<String, String> before, Map<String, String> after) {
        return before.keySet().stream()
                .filter(name -> name.contains(".") && before.get(name).equals(after.get(name)))
                .toList();
    }
}
