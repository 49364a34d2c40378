package dev.flotilla.gateway;

import static dev.flotilla.gateway.Scene.proxy;
import static dev.flotilla.gateway.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.sandbox.Binaries;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.SelfSigned;
import dev.flotilla.testing.TestFleet;
import dev.flotilla.testing.TunnelProxy;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** Real RBAC on the hub and in the members, and real kubectl against a stand-in for a kubelet. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GatewayIT {
    private static final String WHO = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
    private static final String POD = proxy("member1", "/api/v1/namespaces/default/pods/behind-gateway");
    private static final String SPDY =
            "Connection: Upgrade\r\nUpgrade: SPDY/3.1\r\nX-Stream-Protocol-Version: v4.channel.k8s.io\r\n";

    /** The role's Work in member3, as Karmada would have left it. */
    private static final Key LEFT_BY_KARMADA = new Key("karmada-es-member3", "karmada-impersonator-7cbb6bd5c9");

    private Scene scene;
    private Kubelet kubelet;
    private Path folder;

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException {
        folder = temporary;
        leaveKarmadasWork();
        scene = new Scene();
        kubelet = new Kubelet(scene.tls(scene.fleetCertificate()));
        ApiServer member = scene.fleet.member("member1");
        scene.create(member, Kinds.NODE, yaml("""
                metadata: {name: stand-in}
                spec: {unschedulable: true}
                status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}
                """, kubelet.port()));
        scene.create(member, Kinds.POD, yaml("""
                metadata: {namespace: default, name: behind-gateway}
                spec: {nodeName: stand-in, containers: [{name: app, image: a}, {name: flood, image: a}]}
                """));
        soon().until(() -> scene.get(scene.admin, POD).body().contains("\"Running\""));
    }

    @AfterAll
    void stop() throws IOException {
        try (Kubelet unused = kubelet) {
            scene.close();
        }
    }

    @Test
    void aCallerActsAsItselfAndOnlyWhereItHasTheRight() {
        String ann = scene.account("ann");
        scene.allow("gateway-ann", "{kind: ServiceAccount, namespace: gateway, name: ann}", "get, create", "member1");

        assertThat(userIn(scene.send(whoAmI(ann, proxy("member1", WHO)))))
                .isEqualTo("system:serviceaccount:gateway:ann");
        assertRefused(
                scene.get(ann, proxy("member1", "/api/v1/secrets")),
                403,
                "gateway:ann\" cannot list resource \"secrets\"");
        assertRefused(
                scene.get(ann, proxy("member2", "/version")),
                403,
                "may not get clusters/proxy for the cluster member2");
        assertRefused(scene.send(scene.request(ann, POD).DELETE()), 403, "may not delete clusters/proxy");
        assertRefused(scene.get(ann, proxy("member1", "/%2e%2e/%2e%2e/member2/proxy/version")), 400, "segments");
        assertThat(scene.grantedIn("member1")).contains("ann");
        assertThat(scene.grantedIn("member2")).doesNotContain("ann");

        scene.hub.delete(Scene.ROLE_BINDING, Key.clusterScoped("gateway-ann"), "");
        soon().untilAsserted(() -> assertThat(scene.grantedIn("member1")).doesNotContain("ann"));
        soon().until(() -> scene.get(ann, proxy("member1", "/version")).statusCode() == 403);
    }

    @Test
    void aGroupsMemberIsGrantedOnItsFirstCallAndLosesThatWithTheGroup() {
        String bob = scene.account("bob");
        scene.allow("gateway-group", "{kind: Group, name: 'system:serviceaccounts:gateway'}", "create", "member3");
        soon().until(() -> scene.grantedIn("member3").contains("system:serviceaccounts:gateway"));
        assertThat(scene.grantedIn("member3")).doesNotContain("bob");

        assertThat(userIn(scene.send(whoAmI(bob, proxy("member3", WHO)))))
                .isEqualTo("system:serviceaccount:gateway:bob");

        scene.hub.delete(Kinds.CLUSTER_ROLE, Key.clusterScoped("gateway-group"), "");
        soon().untilAsserted(() ->
                assertThat(scene.grantedIn("member3")).doesNotContain("bob", "system:serviceaccounts:gateway"));
    }

    @Test
    void karmadasWorkIsTakenOver() {
        soon().untilAsserted(() -> assertThat(scene.grantedIn("member3"))
                .contains("system:masters")
                .doesNotContain("long-gone"));
        assertThat(scene.hub
                        .get(Kinds.WORK, LEFT_BY_KARMADA)
                        .orElseThrow()
                        .at("/metadata/labels")
                        .toString())
                .contains("karmadas-id");
    }

    @Test
    void forgedHeadersAndBadCredentialsAreRefused() {
        String eve = scene.account("eve");
        for (String path : List.of(proxy("member1", "/version"), "/version")) {
            for (String header : List.of("Impersonate-User", "Impersonate-Group", "X-Remote-User")) {
                assertRefused(scene.send(scene.request(eve, path).header(header, "admin")), 403, header);
                assertRefused(scene.send(scene.request(scene.admin, path).header(header, "eve")), 403, header);
            }
            assertRefused(scene.get("no-token", path), 401, "does not accept this token");
        }
        assertRefused(scene.get(eve, proxy("member1", "/version")), 403, "may not get");
        assertRefused(scene.get(null, proxy("member1", "/version")), 401, "needs a bearer token");
        assertRefused(scene.get(eve, proxy("nowhere", "/version")), 403, "may not get");
        assertRefused(scene.get(scene.admin, proxy("nowhere", "/version")), 404, "no cluster named nowhere");
        assertThat(scene.meters()
                        .get("flotilla.gateway.requests")
                        .tags("target", "member", "code", "403")
                        .counter()
                        .count())
                .isPositive();
    }

    @Test
    void everyOtherPathGoesToTheHubAsTheCaller() {
        String dan = scene.account("dan");
        assertThat(userIn(scene.send(whoAmI(dan, WHO)))).isEqualTo("system:serviceaccount:gateway:dan");
        assertRefused(scene.get(dan, "/api/v1/secrets"), 403, "gateway:dan\" cannot list");
        assertRefused(scene.get(null, "/api/v1/secrets"), 403, "system:anonymous\" cannot list");
    }

    @Test
    void aClientCertificateIsWhoTheHubSays() throws Exception {
        scene.allow("gateway-certified", "{kind: User, name: flotilla-sandbox}", "create", "member2");
        HttpClient certified = Scene.client(scene.tls(scene.fleetCertificate()));
        for (String path : List.of(WHO, proxy("member2", WHO))) {
            assertThat(userIn(certified.send(whoAmI(null, path).build(), BodyHandlers.ofString())))
                    .isEqualTo("flotilla-sandbox");
        }
        assertRefused(
                certified.send(scene.request(null, "/api/v1/secrets").build(), BodyHandlers.ofString()),
                403,
                "flotilla-sandbox\" cannot list");

        KeyStore own = SelfSigned.keys(folder);
        HttpClient stranger =
                Scene.client(scene.tls(PemSslStoreDetails.forCertificate(decoded(SelfSigned.caBundle(own)))
                        .withPrivateKey(decoded(SelfSigned.keyData(own)))));
        assertRefused(
                stranger.send(whoAmI(null, WHO).build(), BodyHandlers.ofString()), 401, "this client certificate");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https"})
    void aProxyGetsItsPasswordAndHeaders(String scheme) throws IOException {
        ServerSocketFactory sockets = scheme.equals("http")
                ? ServerSocketFactory.getDefault()
                : scene.tls(scene.fleetCertificate()).getServerSocketFactory();
        int memberPort = URI.create(scene.fleet.url("member2")).getPort();
        try (var tunnel = new TunnelProxy(sockets, memberPort)) {
            Key member = Key.clusterScoped("member2");
            scene.hub.patch(
                    Kinds.CLUSTER,
                    member,
                    yaml(
                            "spec: {proxyURL: '%s://ann:word@127.0.0.1:%d', proxyHeader: {X-Team: 'a,b'}}",
                            scheme, tunnel.port()));
            try {
                soon().untilAsserted(() -> {
                    assertThat(userIn(scene.send(whoAmI(scene.admin, proxy("member2", WHO)))))
                            .isEqualTo("admin");
                    assertThat(tunnel.lines())
                            .containsSubsequence(
                                    "CONNECT 127.0.0.1:" + memberPort + " HTTP/1.1",
                                    "proxy-authorization: Basic " + SelfSigned.base64("ann:word"),
                                    "X-Team: a",
                                    "X-Team: b");
                });
            } finally {
                scene.hub.patch(Kinds.CLUSTER, member, yaml("spec: {proxyURL: null, proxyHeader: null}"));
                soon().until(() ->
                        scene.get(scene.admin, proxy("member2", "/version")).statusCode() == 200);
            }
        }
    }

    @Test
    void aPullMemberOutOfReachGetsAClearError() throws IOException {
        Key key = Key.clusterScoped("behind-nat");
        scene.hub.create(Kinds.CLUSTER, yaml("{metadata: {name: behind-nat}, spec: {syncMode: Pull}}"));
        try (var unanswered = new Socket()) {
            String path = proxy(key.name(), "/version");
            soon().untilAsserted(
                            () -> assertRefused(scene.get(scene.admin, path), 503, "in pull mode", "spec.apiEndpoint"));

            // Bound and not listening, so the port is ours and refuses.
            unanswered.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            scene.hub.patch(
                    Kinds.CLUSTER,
                    key,
                    yaml(
                            "spec: {apiEndpoint: 'https://127.0.0.1:%d', impersonatorSecretRef: {namespace: karmada-cluster, name: member1}}",
                            unanswered.getLocalPort()));
            soon().untilAsserted(
                            () -> assertRefused(scene.get(scene.admin, path), 503, "no tunnel", "Connection refused"));
        } finally {
            scene.hub.delete(Kinds.CLUSTER, key, "");
            // It has no agent to finish its Works.
            soon().ignoreExceptions().until(() -> {
                scene.hub
                        .list(Kinds.WORK, Names.executionNamespace(key.name()))
                        .forEach(work -> scene.hub.patch(
                                Kinds.WORK, ObjectId.of(work).key(), yaml("metadata: {finalizers: null}")));
                return scene.hub
                        .list(Kinds.WORK, Names.executionNamespace(key.name()))
                        .isEmpty();
            });
        }
    }

    @Test
    void aQuietWatchAnswersAtOnceAndThenStreams() throws IOException {
        String path =
                "/api/v1/namespaces/default/configmaps?watch=1&resourceVersion=0&fieldSelector=metadata.name%3Dwatched";
        try (Socket watch = scene.open("GET", proxy("member1", path), "")) {
            assertThat(Kubelet.readHead(watch.getInputStream())).startsWith("HTTP/1.1 200");
            scene.create(
                    scene.fleet.member("member1"),
                    ResourceType.namespaced("v1", "ConfigMap", "configmaps"),
                    Samples.configMap("default", "watched", "a"));
            assertThat(linesOf(watch.getInputStream())
                            .filter(line -> line.contains("ADDED"))
                            .findFirst())
                    .isPresent();
        }
        awaitAllEnded();
    }

    @Test
    void logsAreFollowedUntilTheCallerLeaves() throws IOException {
        try (Socket log = scene.open("GET", POD + "/log?container=app&follow=true", "")) {
            assertThat(linesOf(log.getInputStream())
                            .filter("the first line"::equals)
                            .findFirst())
                    .isPresent();
            assertThat(kubelet.open).hasValue(1);
        }
        awaitAllEnded();
    }

    @Test
    void aLogIsReadNoFasterThanItsCallerReads() throws IOException {
        try (Socket log = scene.open("GET", POD + "/log?container=flood", "")) {
            assertThat(Kubelet.readHead(log.getInputStream())).startsWith("HTTP/1.1 200");
            awaitStall();
        }
        awaitAllEnded();
    }

    @Test
    void soIsAnUpgradedStreamAndItsEndIsNotLost() throws IOException {
        try (Socket exec = scene.open("POST", POD + "/exec?container=flood&command=cat&stdout=true", SPDY)) {
            assertThat(Kubelet.readHead(exec.getInputStream())).startsWith("HTTP/1.1 101");
            awaitStall();
            assertThat(exec.getInputStream().transferTo(OutputStream.nullOutputStream()))
                    .isEqualTo(Kubelet.FLOOD_BYTES);
        }
        assertThat(kubelet.requests)
                .last()
                .asString()
                .as("the method by which the member authorizes")
                .startsWith("POST /exec/");
        awaitAllEnded();
    }

    @Test
    void aRefusedUpgradeOpensNoTunnel() throws IOException {
        try (Socket refused = scene.open("POST", POD + "-absent/exec?command=cat&stdout=true", SPDY)) {
            InputStream in = refused.getInputStream();
            String head = Kubelet.readHead(in);
            assertThat(head).startsWith("HTTP/1.1 404");
            refused.getOutputStream()
                    .write("GET /api/v1/secrets HTTP/1.1\r\nHost: a\r\nImpersonate-User: a\r\n\r\n"
                            .getBytes(StandardCharsets.UTF_8));
            assertThat(Kubelet.readHead(in)).contains("not found", "HTTP/1.1 403");
            assertThat(new String(in.readNBytes(100), StandardCharsets.UTF_8)).contains("the gateway");
        }
    }

    @ParameterizedTest(name = "over WebSocket: {0}")
    @ValueSource(booleans = {true, false})
    void kubectlExec(boolean webSocket) throws Exception {
        String input = "a line of input\n".repeat(50_000);
        Path log = folder.resolve("exec.log");
        Process exec = kubectl(webSocket, log, "exec", "-i", "behind-gateway", "-c", "app", "--", "cat")
                .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
                .start();
        assertThat(new String(exec.getInputStream().readAllBytes(), StandardCharsets.UTF_8).equals(input))
                .as(Files.readString(log))
                .isTrue();
        assertThat(exec.waitFor()).isZero();
        assertUpgraded(log, webSocket);
        awaitAllEnded();
    }

    @ParameterizedTest(name = "over WebSocket: {0}")
    @ValueSource(booleans = {true, false})
    void kubectlPortForward(boolean webSocket) throws Exception {
        Path log = folder.resolve("port-forward.log");
        Process forward = kubectl(webSocket, log, "port-forward", "--address=127.0.0.1", "behind-gateway", ":80")
                .start();
        try {
            String greeting = linesOf(forward.getInputStream()).findFirst().orElse("");
            assertThat(greeting).as(Files.readString(log)).startsWith("Forwarding from");
            try (var socket = new Socket(
                    InetAddress.getLoopbackAddress(), Integer.parseInt(greeting.replaceAll(".*:(\\d+) .*", "$1")))) {
                socket.setSoTimeout(60_000);
                socket.getOutputStream().write("hello\n".getBytes(StandardCharsets.UTF_8));
                assertThat(linesOf(socket.getInputStream()).findFirst()).contains("hello");
            }
        } finally {
            forward.destroy();
        }
        assertUpgraded(log, webSocket);
        awaitAllEnded();
    }

    private ProcessBuilder kubectl(boolean webSocket, Path log, String... arguments)
            throws IOException, InterruptedException {
        var command = new ArrayList<>(List.of(
                Binaries.obtain(System.out::println).kubectl().toString(),
                "--kubeconfig=" + scene.kubeconfig,
                "--cache-dir=" + folder,
                "--server=https://127.0.0.1:" + scene.port + proxy("member1", ""),
                "--v=6"));
        command.addAll(List.of(arguments));
        var kubectl = new ProcessBuilder(command).redirectError(log.toFile());
        kubectl.environment().put("KUBECTL_REMOTE_COMMAND_WEBSOCKETS", Boolean.toString(webSocket));
        kubectl.environment().put("KUBECTL_PORT_FORWARD_WEBSOCKETS", Boolean.toString(webSocket));
        return kubectl;
    }

    /** kubectl would fall back to SPDY, which opens with a POST. */
    private static void assertUpgraded(Path log, boolean webSocket) throws IOException {
        assertThat(Files.readAllLines(log))
                .filteredOn(line -> line.contains("101 Switching"))
                .singleElement()
                .asString()
                .contains(webSocket ? "GET" : "POST");
    }

    /** The sockets on the way hold a part of the flood, and nothing else may. */
    private void awaitStall() {
        var last = new AtomicLong();
        soon().during(Duration.ofMillis(500))
                .until(() -> last.getAndSet(kubelet.flooded.get()) == last.get() && last.get() > 0);
        assertThat(last.get()).isLessThan(Kubelet.FLOOD_BYTES);
    }

    private void awaitAllEnded() {
        soon().untilAsserted(() -> {
            assertThat(kubelet.open).hasValue(0);
            assertThat(scene.meters()
                            .get("flotilla.gateway.open.requests")
                            .gauge()
                            .value())
                    .isZero();
        });
    }

    private HttpRequest.Builder whoAmI(String token, String path) {
        return scene.request(token, path)
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofString("{}"));
    }

    private static String userIn(HttpResponse<String> reply) {
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(201);
        return Json.parse(reply.body()).at("/status/userInfo/username").asString();
    }

    private static void assertRefused(HttpResponse<String> reply, int code, String... words) {
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(code);
        assertThat(Json.parse(reply.body()).path("message").asString()).contains(words);
    }

    private static Stream<String> linesOf(InputStream in) {
        return new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8)).lines();
    }

    private static String decoded(String base64) {
        return new String(Base64.getDecoder().decode(base64), StandardCharsets.UTF_8);
    }

    private static void leaveKarmadasWork() {
        TestFleet fleet = TestFleet.shared();
        fleet.startControlPlane();
        fleet.hub().create(Kinds.WORK, yaml("""
                metadata:
                  namespace: %s
                  name: %s
                  labels: {work.karmada.io/permanent-id: karmadas-id}
                  finalizers: [karmada.io/execution-controller]
                spec:
                  workload:
                    manifests:
                      - apiVersion: rbac.authorization.k8s.io/v1
                        kind: ClusterRole
                        metadata: {name: karmada-impersonator}
                        rules: [{verbs: [impersonate], apiGroups: [""], resources: [users], resourceNames: [long-gone]}]
                """, LEFT_BY_KARMADA.namespace(), LEFT_BY_KARMADA.name()));
        soon().until(() -> fleet.member("member3")
                .get(Kinds.CLUSTER_ROLE, Scene.IMPERSONATOR)
                .isPresent());
    }
}
