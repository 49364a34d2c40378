package dev.flotilla.gateway;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.RunningControlPlane;
import dev.flotilla.testing.TestFleet;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The shared fleet with the gateway on, and its callers. Closing it puts everything back. */
final class Scene implements AutoCloseable {
    static final String NAMESPACE = "gateway";
    static final String RBAC = "rbac.authorization.k8s.io/v1";
    static final ResourceType ROLE_BINDING =
            ResourceType.clusterScoped(RBAC, "ClusterRoleBinding", "clusterrolebindings");
    static final Key IMPERSONATOR = Key.clusterScoped("karmada-impersonator");

    private static final ResourceType ACCOUNT = ResourceType.namespaced("v1", "ServiceAccount", "serviceaccounts");

    final TestFleet fleet = TestFleet.shared();
    final ApiServer hub = fleet.hub();
    final String admin = fleet.adminToken();
    final RunningControlPlane server = fleet.startGateway();
    final int port = server.context().getBean(Gateway.class).port();
    final Path kubeconfig = fleet.kubeconfig(TestFleet.HUB).resolveSibling("gateway.kubeconfig");
    final SSLContext anonymous = tls(null);

    private final HttpClient http = client(anonymous);
    private final List<Runnable> undo = new ArrayList<>();

    Scene() throws IOException {
        create(hub, Kinds.NAMESPACE, yaml("metadata: {name: %s}", NAMESPACE));
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(50));
    }

    static String proxy(String cluster, String path) {
        return "/apis/cluster.karmada.io/v1alpha1/clusters/" + cluster + "/proxy" + path;
    }

    static HttpClient client(SSLContext tls) {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(tls)
                .build();
    }

    /** The fleet's one certificate, which its hub also takes from a client. */
    PemSslStoreDetails fleetCertificate() throws IOException {
        return PemSslStoreDetails.forCertificate(data("tls.crt")).withPrivateKey(data("tls.key"));
    }

    /** Trusts the fleet's authority, and presents that certificate, if any. */
    SSLContext tls(PemSslStoreDetails own) throws IOException {
        return SslBundle.of(new PemSslStoreBundle(own, PemSslStoreDetails.forCertificate(data("ca.crt"))))
                .createSslContext();
    }

    /** Creates an object that is deleted again on closing. */
    void create(ApiServer where, ResourceType type, ObjectNode object) {
        Key key = ObjectId.of(where.create(type, object)).key();
        undo.add(0, () -> where.delete(type, key, ""));
    }

    /** The token of a new service account on the hub. */
    String account(String name) {
        hub.create(ACCOUNT, yaml("metadata: {namespace: %s, name: %s}", NAMESPACE, name));
        ObjectNode request = yaml("{apiVersion: authentication.k8s.io/v1, kind: TokenRequest, spec: {}}");
        return hub.send(Request.of(Request.Verb.POST, ACCOUNT, new Key(NAMESPACE, name), request)
                        .on("token"))
                .at("/status/token")
                .asString();
    }

    /** Gives a subject those verbs on one cluster's proxy, by a role and a binding of that name. */
    void allow(String name, String subject, String verbs, String cluster) {
        create(
                hub,
                Kinds.CLUSTER_ROLE,
                yaml(
                        "{metadata: {name: %s}, rules: [{apiGroups: [cluster.karmada.io], resources: [clusters/proxy], verbs: [%s], resourceNames: [%s]}]}",
                        name, verbs, cluster));
        create(
                hub,
                ROLE_BINDING,
                yaml(
                        "{metadata: {name: %1$s}, roleRef: {kind: ClusterRole, name: %1$s}, subjects: [%2$s]}",
                        name, subject));
    }

    /** Whom a member's impersonator account may act as. */
    List<String> grantedIn(String member) {
        return fleet.member(member).get(Kinds.CLUSTER_ROLE, IMPERSONATOR).stream()
                .flatMap(role -> role.path("rules").valueStream())
                .flatMap(rule -> rule.path("resourceNames").valueStream())
                .map(JsonNode::asString)
                .toList();
    }

    HttpRequest.Builder request(String token, String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(60));
        return token == null ? request : request.header("Authorization", "Bearer " + token);
    }

    HttpResponse<String> send(HttpRequest.Builder request) {
        return http.sendAsync(request.build(), BodyHandlers.ofString()).join();
    }

    HttpResponse<String> get(String token, String path) {
        return send(request(token, path));
    }

    /** Sends a request's head as the administrator, and leaves the reply unread. */
    Socket open(String method, String path, String headers) throws IOException {
        Socket socket = anonymous.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(30_000);
        String head = method + " " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " + admin + "\r\n"
                + headers + "\r\n";
        socket.getOutputStream().write(head.getBytes(StandardCharsets.UTF_8));
        return socket;
    }

    MeterRegistry meters() {
        return server.context().getBean(MeterRegistry.class);
    }

    /** The control plane that follows has the gateway off. It removes the grant, and must not make it again. */
    @Override
    public void close() {
        undo.forEach(Runnable::run);
        fleet.stopControlPlane();
        hub.list(Kinds.WORK, "").stream()
                .map(ObjectId::of)
                .filter(work -> work.name().startsWith(IMPERSONATOR.name()))
                .forEach(work -> hub.delete(Kinds.WORK, work.key(), ""));
        fleet.startControlPlane();
        soon().untilAsserted(() -> assertThat(hub.list(Kinds.WORK, ""))
                .noneMatch(work -> ObjectId.of(work).name().startsWith(IMPERSONATOR.name())));
        assertThat(grantedIn("member1")).isEmpty();
    }

    private String data(String file) throws IOException {
        return Files.readString(kubeconfig.resolveSibling("data").resolve(file));
    }
}
