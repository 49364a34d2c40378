package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.election.HubChecks;
import dev.flotilla.sandbox.Sandbox;
import dev.flotilla.testing.MainPath;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs what the chart renders, as local processes. */
class ChartIT {
    private static final String RELEASED_CHART = "src/test/resources/released-chart";
    private static final String BURST = "burst";

    private Release release;
    private LocalHub hub;

    @BeforeEach
    void makeNamespace(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        release = new Release(folder);
        hub = new LocalHub(release, folder);
    }

    @AfterEach
    void deleteNamespace() {
        if (release != null) {
            hub.close();
            release.close();
        }
    }

    @Test
    @Tag("drill")
    void theRenderedCommandsDeliverADeployment() throws Exception {
        release.install("replicas=1,hub.etcd.members=1,hub.apiServer.replicas=1");
        // What runs is what an upgrade has issued from the stored authorities.
        release.upgrade("hub.certificates.generation=2").success();
        hub.start();

        hub.register("join");

        assertThat(hub.api().list(Kinds.DELETION_BUDGET, ""))
                .extracting(budget -> budget.at("/spec/maxDeletions").asInt())
                .containsExactly(50);
        assertThat(HubChecks.harmfulPlugins(hub.api())).isEmpty();

        MainPath.verify(hub.api(), List.of(hub.member));
        try (ApiServer gateway = hub.transport.connect(hub.pods.kubeconfig("flotilla-gateway", "flotilla"))) {
            String inMember = "/apis/cluster.karmada.io/v1alpha1/clusters/charted/proxy/api/v1/namespaces/kube-system";
            await().atMost(LocalHub.PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(Json.parse(gateway.fetch(inMember, "application/json"))
                                    .at("/metadata/uid"))
                            .isEqualTo(hub.member
                                    .get(Kinds.NAMESPACE, Key.clusterScoped("kube-system"))
                                    .orElseThrow()
                                    .at("/metadata/uid")));
        }
        String scraper = release.secret("flotilla-metrics").get("token");
        assertThat(hub.scrape(scraper, "/actuator/prometheus").body()).contains("flotilla_snapshot_time_seconds");
        assertThat(hub.scrape(scraper, "/actuator/informers").statusCode()).isEqualTo(403);
        hub.register("unjoin");
    }

    @Test
    @Tag("drill")
    void aBurstOutlastsTheLossOfOneOfEachAndARenewal() throws Exception {
        release.install("replicas=1");
        hub.start();
        hub.register("join");
        hub.propagate(BURST);
        String scraper = release.secret("flotilla-metrics").get("token");
        submit(0, 50);
        await().atMost(LocalHub.PATIENCE).until(() -> copies().size() == 50);
        Map<String, String> early = copies();

        submit(50, 100);
        hub.pods.kill(etcdLeader(), "flotilla-apiserver-0");
        submit(100, 150);
        release.upgrade("hub.certificates.validDays=100").success();
        hub.pods.refreshSecrets();
        submit(150, 200);

        await().atMost(LocalHub.PATIENCE)
                .untilAsserted(() -> assertThat(copies()).hasSize(200).containsAllEntriesOf(early));
        String etcd = etcdLeader();
        await().atMost(LocalHub.PATIENCE).ignoreExceptions().untilAsserted(() -> {
            requireServed("flotilla-apiserver-1", 6443, "flotilla-apiserver-tls");
            requireServed(etcd, 2379, "flotilla-etcd-tls");
            requireServed("flotilla-0", 8080, "flotilla-tls");
            requireServed("flotilla-0", 8443, "flotilla-tls");
            long end = Release.certificate(release.secret("flotilla-client-tls").get("tls.crt"))
                    .getNotAfter()
                    .toInstant()
                    .getEpochSecond();
            assertThat(hub.scrape(scraper, "/actuator/prometheus")
                            .body()
                            .lines()
                            .filter(line -> line.contains("credential=\"hub-certificate\"")))
                    .singleElement()
                    .satisfies(line -> assertThat(Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                            .isEqualTo((double) end));
        });

        // With the API server that it has known gone, Flotilla must connect anew, with the renewed certificate.
        hub.startStore();
        hub.pods.kill("flotilla-apiserver-1");
        submit(200, 210);
        await().atMost(LocalHub.PATIENCE)
                .untilAsserted(() -> assertThat(copies()).hasSize(210).containsAllEntriesOf(early));
        hub.api().delete(Kinds.DELETION_BUDGET, Key.clusterScoped("default"), "");
        hub.api().delete(Kinds.NAMESPACE, Key.clusterScoped(BURST), "");
        await().atMost(LocalHub.PATIENCE).until(() -> copies().isEmpty());
        hub.register("unjoin");

        try (ApiServer asBefore = hub.transport.connect(hub.pods.kubeconfigOf("flotilla-0"))) {
            assertThat(asBefore.list(Kinds.SECRET, "default")).isEmpty();
            release.upgrade("hub.certificates.generation=2").success();
            hub.killApiServers();
            hub.startStore();
            assertThatThrownBy(() -> asBefore.list(Kinds.SECRET, "default"))
                    .hasMessageContaining("User \"flotilla-1\" cannot list");
        }
    }

    @Test
    @Tag("drill")
    void theFirstReleaseUpgradesWithItsDataAndGrows() throws Exception {
        release.helm.run("install", "flotilla", RELEASED_CHART).success();
        hub.startStore();
        var key = new Key("default", "kept");
        hub.create(
                Kinds.SECRET,
                Samples.yaml("{metadata: {namespace: default, name: kept}, stringData: {password: from-before}}"));
        ObjectNode stored = hub.api().get(Kinds.SECRET, key).orElseThrow();
        String adminToken = release.secret("flotilla-admin").get("token");

        release.upgrade("replicas=2").success();
        hub.pods.kill("flotilla-apiserver-0", "flotilla-etcd-0");
        hub.startStore();
        assertThat(hub.api().get(Kinds.SECRET, key)).contains(stored);
        assertThat(release.secret("flotilla-admin")).containsEntry("token", adminToken);
        assertThat(release.get(Release.STATEFUL_SET, "flotilla-etcd")
                        .at("/spec/replicas")
                        .asInt())
                .isEqualTo(1);

        // The steps of docs/recovery.md.
        assertThat(release.upgrade("hub.etcd.members=2,hub.etcd.resizing=true").failure())
                .contains("--cascade=orphan");
        release.host.delete(Release.STATEFUL_SET, release.key("flotilla-etcd"), "");
        await().atMost(LocalHub.PATIENCE)
                .until(() -> release.host
                        .get(Release.STATEFUL_SET, release.key("flotilla-etcd"))
                        .isEmpty());
        etcdctl("flotilla-etcd-0", "member", "update", idOf("http://"), peerUrl(0))
                .success();
        for (int number : List.of(1, 2)) {
            await().atMost(LocalHub.PATIENCE)
                    .untilAsserted(() -> etcdctl(
                                    "flotilla-etcd-0",
                                    "member",
                                    "add",
                                    "flotilla-etcd-" + number,
                                    "--learner",
                                    peerUrl(number))
                            .success());
            release.upgrade("hub.etcd.resizing=true,hub.etcd.members=" + (number + 1))
                    .success();
            hub.pods.start(Release.STATEFUL_SET, "flotilla-etcd");
            await().atMost(LocalHub.PATIENCE)
                    .untilAsserted(
                            () -> etcdctl("flotilla-etcd-0", "member", "promote", idOf("flotilla-etcd-" + number))
                                    .success());
        }
        release.upgrade("hub.etcd.resizing=false").success();

        hub.pods.kill("flotilla-apiserver-0", "flotilla-apiserver-1", "flotilla-etcd-0");
        hub.pods.start(Kinds.DEPLOYMENT, "flotilla-apiserver");
        await().atMost(LocalHub.PATIENCE)
                .ignoreExceptions()
                .untilAsserted(
                        () -> assertThat(hub.api().get(Kinds.SECRET, key)).contains(stored));
    }

    @Test
    @Tag("drill")
    void aHubWithTheUsualAdmissionPluginsIsNoticed() throws Exception {
        release.install("hub.etcd.members=1,hub.apiServer.replicas=1");
        ObjectNode apiServer = release.get(Kinds.DEPLOYMENT, "flotilla-apiserver");
        apiServer
                .withArray("/spec/template/spec/containers/0/args")
                .removeIf(argument -> argument.asString().startsWith("--disable-admission-plugins"));
        release.host.patch(Kinds.DEPLOYMENT, release.key("flotilla-apiserver"), apiServer.retain("spec"));
        hub.startStore();

        assertThat(HubChecks.harmfulPlugins(hub.api()))
                .containsExactly("ServiceAccount", "StorageObjectInUseProtection");
    }

    /** No other test has a hub without members. */
    @Test
    @Tag("drill")
    void hollowClustersAreMeasuredAndRemoved() throws Exception {
        release.install("replicas=1,hub.etcd.members=1,hub.apiServer.replicas=1");
        hub.start();

        assertThat(hub.flotilla("bench", "--hollow-clusters=3", "--workloads=2", "--timeout=90")
                        .success())
                .contains("all ready", "\"clusters\" : 3");
        assertThat(hub.api().list(Kinds.CLUSTER, "")).isEmpty();
    }

    private void submit(int from, int to) {
        IntStream.range(from, to).forEach(number -> hub.createConfigMap(new Key(BURST, "settings-" + number), "some"));
    }

    /** Their UIDs, by name. */
    private Map<String, String> copies() {
        return hub.member.list(Release.CONFIG_MAP, BURST).stream()
                .map(copy -> copy.path("metadata"))
                .filter(metadata -> metadata.path("name").asString().startsWith("settings-"))
                .collect(Collectors.toMap(
                        metadata -> metadata.path("name").asString(),
                        metadata -> metadata.path("uid").asString()));
    }

    /** A handshake shows the certificate that the Secret holds now. */
    private void requireServed(String pod, int port, String secret) throws IOException {
        Map<String, String> files = release.secret(secret);
        var keys = new PemSslStoreBundle(
                PemSslStoreDetails.forCertificate(files.get("tls.crt")).withPrivateKey(files.get("tls.key")),
                PemSslStoreDetails.forCertificate(files.get("ca.crt")));
        try (var socket = (SSLSocket) SslBundle.of(keys)
                .createSslContext()
                .getSocketFactory()
                .createSocket(Sandbox.LOOPBACK, hub.pods.port(pod, port))) {
            Certificate served = socket.getSession().getPeerCertificates()[0];
            assertThat(served)
                    .as("the certificate of %s:%d", pod, port)
                    .isEqualTo(Release.certificate(files.get("tls.crt")));
        }
    }

    private String etcdLeader() throws IOException, InterruptedException {
        for (String pod : hub.pods.runningOf("flotilla-etcd")) {
            JsonNode status = Json.parse("{\"all\": "
                            + etcdctl(pod, "endpoint", "status", "--write-out=json")
                                    .success() + "}")
                    .at("/all/0/Status");
            if (status.path("leader").equals(status.at("/header/member_id"))) {
                return pod;
            }
        }
        throw new AssertionError("etcd has no leader");
    }

    private String peerUrl(int number) {
        return "--peer-urls=https://flotilla-etcd-" + number + "." + release.namespace() + ".svc:2380";
    }

    private String idOf(String text) throws IOException, InterruptedException {
        return etcdctl("flotilla-etcd-0", "member", "list")
                .success()
                .lines()
                .filter(line -> line.contains(text))
                .map(line -> line.substring(0, line.indexOf(',')))
                .findFirst()
                .orElse("");
    }

    private Outcome etcdctl(String pod, String... arguments) throws IOException, InterruptedException {
        Stream<String> access = Stream.of(
                "--endpoints=https://127.0.0.1:2379",
                "--cacert=/etc/credentials/ca.crt",
                "--cert=/etc/credentials/tls.crt",
                "--key=/etc/credentials/tls.key");
        return hub.pods.exec(
                pod, "etcdctl", Stream.concat(access, Stream.of(arguments)).toArray(String[]::new));
    }
}
