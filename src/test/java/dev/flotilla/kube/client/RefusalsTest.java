package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class RefusalsTest {
    private static final byte[] QUOTING = Json.bytes(Flow.tree("""
            {reason: Invalid, message: "invalid value aHVudGVyMg==",
             details: {causes: [{field: data.password, reason: FieldValueInvalid, message: "aHVudGVyMg=="}]}}
            """));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a Secret             | v1                       | Secret      | {data: {password: aHVudGVyMg==}}
        a TokenReview        | authentication.k8s.io/v1 | TokenReview | {spec: {token: aHVudGVyMg==}}
        a Work with a Secret | work.karmada.io/v1alpha1 | Work        | {spec: {workload: {manifests: [{kind: Pod}, {apiVersion: v1, kind: Secret}]}}}
        """)
    void namesTheFieldAndNeverQuotes(String what, String apiVersion, String kind, String body) {
        ApiException refusal = refusal(write(ResourceType.namespaced(apiVersion, kind, "things"), body), 422, QUOTING);
        assertThat(refusal.getMessage())
                .contains("default/a", "422", "data.password")
                .doesNotContain("aHVudGVyMg");
        assertThat(refusal.reason()).isEqualTo("Invalid");
    }

    @Test
    void givesTheServersWordsForAnythingElse() {
        assertThat(refusal(write(Kinds.DEPLOYMENT, "{spec: {}}"), 422, QUOTING)).hasMessageContaining("invalid value");
    }

    @Test
    void saysThatASecretsNamespaceIsMissing() {
        byte[] reply = Json.bytes(Flow.tree("{message: namespace shop not found, details: {kind: namespaces}}"));
        assertThat(refusal(write(Kinds.SECRET, "{data: {}}"), 404, reply)).hasMessageContaining("shop not found");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "<html>aHVudGVyMg==</html>", "[]", "null"})
    void aReplyThatIsNoStatusKeepsItsCode(String reply) {
        ApiException refusal = refusal(write(Kinds.SECRET, "{data: {}}"), 502, reply.getBytes(StandardCharsets.UTF_8));
        assertThat(refusal.serverTrouble()).isTrue();
        assertThat(refusal).hasMessageNotContaining("aHVudGVyMg");
    }

    @Test
    void cutsALongMessageShort() {
        byte[] reply = Json.bytes(Json.object().put("message", "x".repeat(100_000)));
        assertThat(refusal(write(Kinds.DEPLOYMENT, "{spec: {}}"), 422, reply).getMessage())
                .hasSizeLessThan(1200);
    }

    private static Request write(ResourceType type, String body) {
        return Request.of(Request.Verb.PUT, type, new Key("default", "a"), Flow.tree(body));
    }

    private static ApiException refusal(Request request, int code, byte[] reply) {
        return Refusals.of(request, code, reply, Duration.ZERO);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        secrets "a" is forbidden: ValidatingAdmissionPolicy 'keys' with binding 'all' denied request: aHVudGVyMg== | ValidatingAdmissionPolicy 'keys'
        admission webhook "keys.example.com" denied the request: aHVudGVyMg==                                     | webhook "keys.example.com"
        invalid value: admission webhook "hunter2" denied the request                                              | Invalid; the server's words
        """)
    void namesWhoRefusesASecret(String message, String shown) {
        ObjectNode status = Json.object().put("reason", "Invalid").put("message", message);
        status.withArray("/details/causes").addObject().put("message", message);

        assertThat(refusal(write(Kinds.SECRET, "{data: {}}"), 422, Json.bytes(status))
                        .getMessage())
                .contains(shown)
                .doesNotContain("aHVudGVyMg", "hunter2", "()");
    }
}
