package dev.flotilla.interpreter.webhook;

import static dev.flotilla.interpreter.Fixtures.object;
import static dev.flotilla.interpreter.Fixtures.widget;
import static dev.flotilla.interpreter.Fixtures.yaml;
import static dev.flotilla.interpreter.webhook.HttpsStub.answering;
import static dev.flotilla.interpreter.webhook.HttpsStub.sending;
import static dev.flotilla.testing.SelfSigned.base64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.testing.SelfSigned;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class WebhookTest {
    private static final ObjectNode WIDGET = widget("{size: 3, id: 9007199254740993}");
    private static final Map<Key, ObjectNode> SERVICES = new HashMap<>();

    @TempDir
    static Path directory;

    private static HttpsStub server;
    private static Interpreters interpreters;

    @BeforeAll
    static void start() throws Exception {
        server = new HttpsStub(directory);
        interpreters = new Interpreters(key -> Optional.ofNullable(SERVICES.get(key)), new SimpleMeterRegistry());
    }

    @AfterAll
    static void stop() {
        interpreters.close();
        server.close();
    }

    @BeforeEach
    void reset() {
        server.received.clear();
        server.handler = answering("{healthy: true}");
        use(url(), server.caBundle, 10);
    }

    @Test
    void sendsTheContext() {
        server.handler = answering("{}");
        ObjectNode observed = widget("{size: 4}");
        assertThat(interpreters.retain(WIDGET, observed)).isEqualTo(WIDGET);
        interpreters.aggregateStatus(WIDGET, List.of(new MemberStatus("east", null, true, "", Health.HEALTHY)));

        ObjectNode context = server.received.get(0);
        assertThat(Gvk.of(context)).isEqualTo(new Gvk("config.karmada.io/v1alpha1", "ResourceInterpreterContext"));
        ObjectNode request = context.withObject("/request");
        JsonNode second = server.received.get(1).path("request");
        assertThat(request.remove("uid")).isNotEqualTo(second.path("uid"));
        assertThat(request.remove("object")).isEqualTo(WIDGET);
        assertThat(request.remove("observedObject")).isEqualTo(observed);
        assertThat(request)
                .isEqualTo(
                        yaml(
                                "{name: first, namespace: shop, operation: Retain, replicas: 0, kind: {group: example.com, version: v1, kind: Widget}}"));
        assertThat(second.path("aggregatedStatus"))
                .isEqualTo(yaml("[{clusterName: east, applied: true, health: Healthy}]"));
    }

    @Test
    void readsTypedAnswers() {
        server.handler = answering("""
                replicas: 4
                replicaRequirements: {resourceRequest: {cpu: '0.5'}}
                components: [{name: a, replicas: 2}]
                rawStatus: {ready: 1}
                healthy: false
                dependencies: [{apiVersion: v1, kind: Secret, name: b}, {apiVersion: v1, kind: Secret, name: a}]
                """);
        assertThat(Json.tree(interpreters.replicas(WIDGET).orElseThrow()))
                .isEqualTo(yaml("{count: 4, requirements: {resourceRequest: {cpu: 500m}}}"));
        assertThat(interpreters.components(WIDGET)).containsExactly(new Component("a", 2, null));
        assertThat(interpreters.reflectStatus(WIDGET)).hasValue(Json.object().put("ready", 1));
        assertThat(interpreters.healthy(WIDGET)).isFalse();
        assertThat(interpreters.dependencies(WIDGET))
                .extracting(ResourceSelector::name)
                .containsExactly("a", "b");
    }

    @Test
    void appliesPatchesToACopy() {
        server.handler = patching("[{op: replace, path: /spec/size, value: 1}]");
        assertThat(interpreters.reviseReplicas(WIDGET, 1)).isEqualTo(widget("{size: 1, id: 9007199254740993}"));
        assertThat(server.received.get(0).at("/request/replicas").asInt()).isEqualTo(1);
        assertThat(WIDGET.at("/spec/size").asInt()).isEqualTo(3);

        server.handler = patching("[{op: remove, path: /spec}, {op: add, path: /status, value: {ready: 2}}]");
        assertThat(interpreters.aggregateStatus(WIDGET, List.of()))
                .isEqualTo(WIDGET.deepCopy().set("status", yaml("{ready: 2}")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {uid: other}                                             | does not echo
            {successful: false, status: {code: 422, message: odd}}   | refused with code 422: odd
            {patch: W10=}                                            | both a patch and the patchType
            {patch: W10=, patchType: Merge}                          | both a patch and the patchType
            {patch: '!', patchType: JSONPatch}                       | does not apply
            """)
    void wrongResponsesAreErrorsThatDoNotPause(String fields, String complaint) {
        server.handler = answering(fields);
        for (int call = 0; call < 3; call++) {
            assertThatThrownBy(() -> interpreters.reviseReplicas(WIDGET, 1))
                    .isInstanceOf(InterpreterException.class)
                    .hasMessageContaining(complaint);
        }
    }

    @Test
    void badRepliesCostOneCallEach() {
        Map.of(
                        "HTTP 500", sending(500, new byte[1]),
                        "HTTP 307", sending(307, new byte[1]),
                        "is not JSON", sending(200, new byte[] {'<'}),
                        "with a response", sending(200, new byte[0]),
                        "lacks healthy", answering("{}"),
                        "larger than 8 MiB", sending(200, new byte[9 << 20]))
                .forEach((complaint, handler) -> {
                    server.handler = handler;
                    assertFails(complaint);
                    server.handler = answering("{healthy: true}");
                    assertThat(interpreters.healthy(WIDGET)).isTrue();
                });
    }

    @Test
    void aReplyThatNeverEndsTimesOutAndThenPauses() {
        use(url(), server.caBundle, 1);
        var release = new CountDownLatch(1);
        server.handler = (request, exchange) -> {
            sending(200, new byte[] {'{'}).handle(request, exchange);
            exchange.getResponseBody().flush();
            release.await();
        };
        assertFails("InterpretHealth: no reply within 1 s");
        assertFails("InterpretHealth: no reply within 1 s");
        assertFails("paused after repeated failures");
        release.countDown();
    }

    @Test
    void aWebhookCannotLeakASecretThroughItsMessage() {
        server.handler = answering("{successful: false, status: {code: 400, message: hunter2}}");
        assertThatThrownBy(() -> interpreters.healthy(object(new Gvk("v1", "Secret"), "{}")))
                .hasMessageContaining("refused with code 400")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void onlyTheBundleIsTrusted() throws Exception {
        assertThat(interpreters.healthy(WIDGET)).isTrue();
        for (String bundle : List.of(SelfSigned.caBundle(SelfSigned.keys(directory)), "", base64("not PEM"))) {
            use(url(), bundle, 10);
            assertFails("failed");
        }
        assertThat(server.received).hasSize(1);
    }

    @Test
    void aServiceIsReachedAtItsAddressAndVerifiedByItsName() {
        useService("hooks", "{clusterIP: 127.0.0.1, ports: [{port: %d}]}".formatted(server.port()));
        assertThat(interpreters.healthy(WIDGET)).isTrue();
        useService("hooks", "{type: ExternalName, externalName: localhost}");
        assertThat(interpreters.healthy(WIDGET)).isTrue();

        useService("impostor", "{clusterIP: 127.0.0.1, ports: [{port: %d}]}".formatted(server.port()));
        assertFails("impostor.tools.svc");
        useService("hooks", "{clusterIP: None}");
        assertFails("has no cluster IP");
        useService("hooks", "{clusterIP: 127.0.0.1, ports: []}");
        assertFails("has no port");
        assertThat(server.received).hasSize(2);
    }

    @Test
    void aServiceThatTheHubLacksGoesByItsName() {
        var config = new InterpreterWebhooks.ClientConfig(
                "", new InterpreterWebhooks.ServiceReference("tools", "hooks", "", null), "");
        assertThat(Endpoint.of(config, key -> Optional.empty()))
                .isEqualTo(new Endpoint("hooks.tools.svc", "hooks.tools.svc", 443, "/"));
    }

    @Test
    void plainHttpIsRefused() {
        use(url().replace("https", "http"), server.caBundle, 10);
        assertFails("must be https");
    }

    private static HttpsStub.Handler patching(String operations) {
        return answering("{patchType: JSONPatch, patch: '" + base64(Json.text(yaml(operations))) + "'}");
    }

    private static void assertFails(String complaint) {
        assertThatThrownBy(() -> interpreters.healthy(WIDGET))
                .isInstanceOf(InterpreterException.class)
                .hasMessageStartingWith("webhook ")
                .hasMessageContaining(complaint);
    }

    private static String url() {
        return "url: 'https://127.0.0.1:" + server.port() + "/interpret'";
    }

    private static void useService(String name, String spec) {
        SERVICES.put(new Key("tools", name), object(new Gvk("v1", "Service"), spec));
        use(
                "service: {namespace: tools, name: %s, port: %d, path: /interpret}".formatted(name, server.port()),
                server.caBundle,
                10);
    }

    /** Under a new name each time, so that no test inherits another's pause. */
    private static void use(String address, String caBundle, int timeoutSeconds) {
        JsonNode configuration = yaml("""
                metadata: {name: '%s'}
                webhooks:
                - name: all.example.com
                  clientConfig: {%s, caBundle: '%s'}
                  rules: [{operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], kinds: ['*']}]
                  timeoutSeconds: %d
                  interpreterContextVersions: [v1alpha1]
                """.formatted(UUID.randomUUID(), address, caBundle, timeoutSeconds));
        interpreters.configure(List.of(), List.of(Json.read(configuration, InterpreterWebhooks.class)));
    }
}
