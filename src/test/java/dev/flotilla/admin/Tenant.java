package dev.flotilla.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.RunningControlPlane;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.node.ObjectNode;

/** A namespace on the shared fleet, and callers of the admin routes with chosen rights. */
final class Tenant implements AutoCloseable {
    static final String EVEN =
            "{replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}";
    static final String FIRST = "{clusterAffinity: {clusterNames: [member1]}}";
    static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");

    private static final String RBAC = "rbac.authorization.k8s.io/v1";
    private static final ResourceType ACCOUNT = ResourceType.namespaced("v1", "ServiceAccount", "serviceaccounts");
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    final TestFleet fleet = TestFleet.shared();
    final RunningControlPlane server = fleet.startControlPlane();
    final ApiServer hub = fleet.hub();
    final String admin = fleet.adminToken();
    final String namespace;

    private final List<Runnable> undo = new ArrayList<>();

    Tenant(String namespace) {
        this.namespace = namespace;
        create(Kinds.NAMESPACE, Samples.yaml("metadata: {name: %s}", namespace));
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(100));
    }

    /** Creates an object that is deleted again on closing. */
    void create(ResourceType type, ObjectNode object) {
        Key key = ObjectId.of(hub.create(type, object)).key();
        undo.add(0, () -> hub.delete(type, key, ""));
    }

    void deploy(String name, int replicas, String placement) {
        create(Kinds.POLICY, Samples.policy(namespace, Kinds.DEPLOYMENT, name, placement));
        create(Kinds.DEPLOYMENT, Samples.deployment(namespace, name, replicas));
    }

    /** The token of a new account with those RBAC rules in this namespace, and those everywhere. */
    String token(String name, String rulesHere, String rulesEverywhere) {
        create(ACCOUNT, Samples.yaml("metadata: {namespace: %s, name: %s}", namespace, name));
        grant("Role", name, rulesHere);
        grant("ClusterRole", name, rulesEverywhere);
        ObjectNode request = Samples.yaml("{apiVersion: authentication.k8s.io/v1, kind: TokenRequest, spec: {}}");
        return hub.send(Request.of(Request.Verb.POST, ACCOUNT, new Key(namespace, name), request)
                        .on("token"))
                .at("/status/token")
                .asString();
    }

    HttpResponse<String> send(String token, String method, String path, BodyPublisher body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(server.uri(path))
                .method(method, body)
                .header("Content-Type", "application/yaml");
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    HttpResponse<String> get(String token, String path) {
        return send(token, "GET", path, BodyPublishers.noBody());
    }

    HttpResponse<String> post(String token, String path, Object body) {
        return send(token, "POST", path, BodyPublishers.ofString(body.toString()));
    }

    static ObjectNode ok(HttpResponse<String> reply) {
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return Json.parse(reply.body());
    }

    String query(String kind, String name) {
        return "?kind=" + kind + "&namespace=" + namespace + "&name=" + name;
    }

    /** The replicas of the Deployments in the members, by {@code member/name}. */
    Map<String, Integer> running() {
        var replicas = new TreeMap<String, Integer>();
        for (String member : fleet.memberNames()) {
            fleet.member(member)
                    .list(Kinds.DEPLOYMENT, namespace)
                    .forEach(copy -> replicas.put(
                            member + "/" + ObjectId.of(copy).name(),
                            copy.at("/spec/replicas").asInt()));
        }
        return replicas;
    }

    void awaitSettled(int workloads) {
        soon().untilAsserted(() -> assertThat(ok(get(admin, "/api/v1/workloads?state=SETTLED&namespace=" + namespace))
                        .path("total")
                        .asInt())
                .isEqualTo(workloads));
    }

    @Override
    public void close() {
        undo.forEach(Runnable::run);
    }

    private void grant(String kind, String account, String rules) {
        boolean namespaced = kind.equals("Role");
        String name = namespace + "-" + account;
        String metadata = "{namespace: '" + (namespaced ? namespace : "") + "', name: " + name + "}";
        String plural = kind.toLowerCase(Locale.ROOT);
        create(
                new ResourceType(new Gvk(RBAC, kind), plural + "s", namespaced),
                Samples.yaml("{metadata: %s, rules: [%s]}", metadata, rules));
        create(
                new ResourceType(new Gvk(RBAC, kind + "Binding"), plural + "bindings", namespaced),
                Samples.yaml(
                        "{metadata: %s, roleRef: {kind: %s, name: %s}, subjects: [{kind: ServiceAccount, namespace: %s, name: %s}]}",
                        metadata, kind, name, namespace, account));
    }
}
