package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.cli.Flotilla;
import dev.flotilla.enrolment.CredentialStore;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.sandbox.Processes;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs the command that {@code invite} prints, and then the chart's pod as a process with just the pod's credentials. */
class AgentChartIT {
    private static final String CHART = "charts/flotilla-agent";
    private static final String MEMBER = "member3";
    private static final Key RELEASE = new Key(Names.SYSTEM_NAMESPACE, "flotilla-agent");
    private static final Key COPY = new Key("invited-agent", "settings");
    private static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");
    private static final ResourceType ACCOUNT = ResourceType.namespaced("v1", "ServiceAccount", "serviceaccounts");

    private final TestFleet fleet = TestFleet.shared();
    private final ApiServer hub = fleet.hub();
    private final ApiServer member = fleet.member(MEMBER);
    private final HttpClient http = HttpClient.newHttpClient();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private Helm helm;
    private int port;

    @BeforeEach
    void requireHelm() {
        Helm.require();
        helm = new Helm(folder, fleet.kubeconfig(MEMBER), RELEASE.namespace());
    }

    @Test
    void lintPassesAndBadValuesAreRefused() throws Exception {
        helm.run("lint", "--strict", CHART, "--set=invitationSecret=ours,podMonitor.enabled=true")
                .success();

        assertThat(helm.run("template", CHART).failure()).contains("flotilla invite");
        assertThat(helm.run("template", CHART, "--set=invitation=a,replica=3").failure())
                .contains("replica");
        assertThat(helm.run("template", CHART, "--set=kubeconfigSecret=hub").failure())
                .contains("needs clusterName");
        assertThat(helm.run("template", CHART, "--set=kubeconfigSecret=hub,clusterName=edge")
                        .success())
                .contains("--cluster-name=edge", "secretName: \"hub\"")
                .doesNotContain("--invitation");
    }

    @Test
    @Tag("drill")
    void anInvitedAgentTakesAPushMemberOverDeliversAndRenews() throws Exception {
        fleet.startControlPlane();
        hub.create(Kinds.NAMESPACE, Samples.yaml("metadata: {name: %s}", COPY.namespace()));
        hub.create(
                Kinds.POLICY,
                Samples.policy(COPY.namespace(), CONFIG_MAP, "", "{clusterAffinity: {clusterNames: [member3]}}"));
        hub.create(CONFIG_MAP, Samples.configMap(COPY.namespace(), COPY.name(), "pushed"));
        String uid = awaitCopy("pushed");

        try (var processes = new Processes(folder.resolve("logs"))) {
            JsonNode pod = install();
            start(pod, processes);
            processes.await(
                    "the agent's first report",
                    Duration.ofMinutes(2),
                    () -> !cluster().pushed() && !cluster().hasForeignAgent());
            for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
                String path = pod.at("/containers/0/" + probe + "/httpGet/path").asString();
                soon().ignoreExceptions().until(() -> get(path).statusCode() == 200);
            }
            double firstEnd = credentialsEnd();
            soon().until(() -> !hubsSecret().containsKey("token"));

            hub.patch(CONFIG_MAP, COPY, Samples.yaml("data: {value: pulled}"));
            assertThat(awaitCopy("pulled")).isEqualTo(uid);
            hub.create(CONFIG_MAP, Samples.configMap(COPY.namespace(), "passing", "one"));
            var passing = new Key(COPY.namespace(), "passing");
            soon().until(() -> member.get(CONFIG_MAP, passing).isPresent());
            soon().until(() -> credentialsEnd() > firstEnd);
            hub.delete(CONFIG_MAP, passing, "");
            soon().until(() -> member.get(CONFIG_MAP, passing).isEmpty());
            assertThat(Files.readString(folder.resolve("logs/agent.log"))).doesNotContain("HTTP 403", "ERROR");

            assertThat(flotilla("join", "--cluster-kubeconfig=" + fleet.kubeconfig(MEMBER)))
                    .contains("to push mode");
            soon().until(() -> get("/actuator/prometheus").body().contains("flotilla_agent_leader 0.0"));
            soon().until(() -> get("/actuator/health/readiness").statusCode() == 503);
            hub.patch(CONFIG_MAP, COPY, Samples.yaml("data: {value: pushed again}"));
            assertThat(awaitCopy("pushed again")).isEqualTo(uid);
            assertThat(hub.list(ACCOUNT, Names.CLUSTER_NAMESPACE)).isEmpty();
        } finally {
            fleet.joinAgain(MEMBER);
            hub.delete(Kinds.NAMESPACE, Key.clusterScoped(COPY.namespace()), "");
            helm.run("uninstall", RELEASE.name());
            new CredentialStore(member, MEMBER).delete();
        }
    }

    /** Returns the pod's spec. */
    private JsonNode install() throws IOException, InterruptedException {
        String command = flotilla("invite", "--credential-lifetime=10m", "--image=example.com:5000/flotilla:1")
                .lines()
                .filter(line -> line.startsWith("helm "))
                .findFirst()
                .orElseThrow();
        helm.run(command.substring("helm ".length()).split(" ", -1)).success();

        JsonNode pod = member.get(Kinds.DEPLOYMENT, RELEASE).orElseThrow().at("/spec/template/spec");
        assertThat(pod.at("/containers/0/image").asString()).isEqualTo("example.com:5000/flotilla:1");
        member.create(
                Kinds.NAMESPACE,
                Samples.yaml(
                        "metadata: {name: agent-chart, labels: {pod-security.kubernetes.io/enforce: restricted}}"));
        try {
            ObjectNode restricted = Samples.yaml("metadata: {namespace: agent-chart, name: agent}");
            member.create(Kinds.POD, restricted.set("spec", pod));
        } finally {
            member.delete(Kinds.NAMESPACE, Key.clusterScoped("agent-chart"), "");
        }
        return pod;
    }

    private void start(JsonNode pod, Processes processes) throws IOException {
        try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        var mounted = new Key(
                RELEASE.namespace(), pod.at("/volumes/0/secret/secretName").asString());
        for (Map.Entry<String, String> file :
                Release.decoded(member.get(Kinds.SECRET, mounted).orElseThrow()).entrySet()) {
            Files.writeString(folder.resolve(file.getKey()), file.getValue());
        }
        String options = pod.at("/containers/0/command/1").asString().replace("@/opt/flotilla/", "config/");
        assertThat(Files.readString(Path.of("Dockerfile"))).contains(options);
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + options,
                "-Duser.home=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                Flotilla.class.getName()));
        pod.at("/containers/0/args")
                .forEach(argument -> command.add(argument.asString()
                        .replace(
                                pod.at("/containers/0/volumeMounts/0/mountPath").asString(), folder.toString())
                        .replace("0.0.0.0", "127.0.0.1")
                        .replace("port=8080", "port=" + port)));
        processes.startServer("agent", command, inCluster(pod));
    }

    /** What a kubelet gives a pod, with its two files in a place of our own. */
    private Map<String, String> inCluster(JsonNode pod) throws IOException {
        var account =
                new Key(RELEASE.namespace(), pod.path("serviceAccountName").asString());
        ObjectNode request = Samples.yaml("{apiVersion: authentication.k8s.io/v1, kind: TokenRequest, spec: {}}");
        String token = member.send(
                        Request.of(Request.Verb.POST, ACCOUNT, account, request).on("token"))
                .at("/status/token")
                .asString();
        String authority = Transport.configOf(fleet.kubeconfig(MEMBER)).getCaCertData();
        URI server = URI.create(fleet.url(MEMBER));
        return Map.of(
                "KUBERNETES_SERVICE_HOST", server.getHost(),
                "KUBERNETES_SERVICE_PORT", Integer.toString(server.getPort()),
                "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN",
                        Files.writeString(folder.resolve("token"), token).toString(),
                "KUBERNETES_CERTS_CA_FILE",
                        Files.write(
                                        folder.resolve("ca.crt"),
                                        Base64.getDecoder().decode(authority))
                                .toString());
    }

    private String flotilla(String command, String... options) {
        Stream<String> arguments = Stream.of(command, MEMBER, "--kubeconfig=" + fleet.kubeconfig(TestFleet.HUB));
        return Outcome.ofFlotilla(Stream.concat(arguments, Stream.of(options)).toArray(String[]::new))
                .success();
    }

    /** Returns its UID. */
    private String awaitCopy(String value) {
        return soon().until(
                        () -> member.get(CONFIG_MAP, COPY).orElseGet(Json::object),
                        copy -> copy.at("/data/value").asString("").equals(value))
                .at("/metadata/uid")
                .asString();
    }

    private double credentialsEnd() throws IOException, InterruptedException {
        String name = "flotilla_agent_credential_expiry_seconds ";
        return get("/actuator/prometheus")
                .body()
                .lines()
                .filter(line -> line.startsWith(name))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .findFirst()
                .orElseThrow();
    }

    private Map<String, String> hubsSecret() {
        return Release.decoded(
                hub.get(Kinds.SECRET, new Key(Names.CLUSTER_NAMESPACE, MEMBER)).orElseThrow());
    }

    private Cluster cluster() {
        return Json.read(hub.get(Kinds.CLUSTER, Key.clusterScoped(MEMBER)).orElseThrow(), Cluster.class);
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return http.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private static ConditionFactory soon() {
        return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(200));
    }
}
