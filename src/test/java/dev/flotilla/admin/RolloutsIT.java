package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Who may do what to a rollout, and what the hub refuses. */
class RolloutsIT {
    private static final String EDITOR =
            "{apiGroups: [''], resources: [secrets], verbs: [get, update]}, {apiGroups: [flotilla.dev], resources: [rolloutrequests, templaterevisions], verbs: [create]}, {apiGroups: [flotilla.dev], resources: [rolloutrecords], verbs: [list]}";
    private static final String APPROVER =
            "{apiGroups: [''], resources: [secrets], verbs: [get]}, {apiGroups: [flotilla.dev], resources: [rolloutrequests], verbs: [create]}, {apiGroups: [flotilla.dev], resources: [rolloutrecords], verbs: [approve]}";

    @Test
    void anApprovalIsARightOfItsOwnAndIsOnRecord() {
        try (var shop = new Tenant("approvals")) {
            Key key = new Key(shop.namespace, "x");
            String query = "?kind=secret&namespace=approvals&name=x";
            String editor = shop.token("editor", EDITOR, "");
            String approver = shop.token("approver", APPROVER, "");
            shop.create(Kinds.ROLLOUT_POLICY, policy(shop, "stages: [{name: all, approval: true}]"));
            shop.create(Kinds.POLICY, Samples.policy(shop.namespace, Kinds.SECRET, "x", Tenant.FIRST));
            shop.create(Kinds.SECRET, Samples.configMap(shop.namespace, "x", "b2xk"));
            soon().until(() -> valueOf(shop).equals("b2xk"));

            shop.hub.patch(Kinds.SECRET, key, Samples.yaml("data: {value: bmV3}"));
            soon().untilAsserted(() -> assertThat(
                            shop.get(editor, "/api/v1/rollout/status" + query).body())
                    .contains("AwaitingApproval")
                    .doesNotContain("bmV3"));
            assertThat(shop.post(editor, "/api/v1/rollout/approve" + query, "").body())
                    .contains("needs the verb approve");
            assertThat(shop.post(approver, "/api/v1/rollout/approve" + query + "&revision=1", "")
                            .statusCode())
                    .isEqualTo(409);
            assertThat(shop.post(approver, "/api/v1/rollout/undo" + query, "").statusCode())
                    .isEqualTo(403);
            assertThat(valueOf(shop)).isEqualTo("b2xk");

            assertThat(shop.post(approver, "/api/v1/rollout/approve" + query, "")
                            .statusCode())
                    .isEqualTo(200);
            soon().until(() -> valueOf(shop).equals("bmV3"));
            soon().untilAsserted(() -> assertThat(flotilla(shop, "rollout", "history"))
                    .contains("2 (stable)", "approve all by system:serviceaccount:approvals:approver"));
            assertThat(flotilla(shop, "explain")).contains("member1: revision 2", "stage all: member1, once approved");

            assertThat(shop.post(editor, "/api/v1/rollout/undo" + query, "").statusCode())
                    .isEqualTo(200);
            assertThat(shop.hub
                            .get(Kinds.SECRET, key)
                            .orElseThrow()
                            .at("/data/value")
                            .asString())
                    .isEqualTo("b2xk");
            soon().untilAsserted(() ->
                    assertThat(flotilla(shop, "rollout", "status")).startsWith("AwaitingApproval"));

            shop.hub.delete(Kinds.ROLLOUT_POLICY, key, "");
            soon().until(() -> valueOf(shop).equals("b2xk")
                    && shop.hub.list(Kinds.TEMPLATE_REVISION, shop.namespace).isEmpty());
        }
    }

    @Test
    void nobodySpeaksForAnotherOrWritesARevision() {
        try (var shop = new Tenant("forgery")) {
            shop.token("editor", EDITOR, "");
            var editor = new Request.Actor("system:serviceaccount:forgery:editor", List.of());
            BiConsumer<ResourceType, String> create = (type, spec) -> shop.hub.send(Request.of(
                            Request.Verb.POST,
                            type,
                            new Key(shop.namespace, ""),
                            Json.tree(type.gvk()).setAll(Samples.yaml("{metadata: {name: x}, spec: %s}", spec)))
                    .as(editor));

            soon().untilAsserted(() -> assertThatThrownBy(() -> create.accept(
                            Kinds.ROLLOUT_REQUEST, "{record: x, revision: 1, action: Abort, user: another}"))
                    .hasMessageContaining("spec.user: must be your own"));
            assertThatThrownBy(() -> create.accept(
                            Kinds.TEMPLATE_REVISION, "{template: {apiVersion: v1, kind: Secret, name: x}}"))
                    .hasMessageContaining("only someone who may write Works");
        }
    }

    @Test
    void aBadPolicyIsRefusedWithTheFieldsName() {
        String tooMany = IntStream.rangeClosed(0, RolloutPolicy.MOST_STAGES)
                .mapToObj(number -> "{name: s" + number + "}")
                .toList()
                .toString();
        try (var shop = new Tenant("bad-stages")) {
            Map.of(
                            "stages: [{name: ''}]",
                            "spec.stages[0].name",
                            "stages: [{name: a}, {name: a}]",
                            "spec.stages[1]",
                            "stages: [{name: a, soakSeconds: -1}]",
                            "spec.stages[0].soakSeconds",
                            "stages: [{name: a, maxConcurrent: 0}]",
                            "spec.stages[0].maxConcurrent",
                            "stages: " + tooMany,
                            "spec.stages",
                            "progressDeadlineSeconds: -1",
                            "spec.progressDeadlineSeconds",
                            "onFailure: Ignore",
                            "spec.onFailure")
                    .forEach((spec, field) -> assertThatThrownBy(
                                    () -> shop.hub.create(Kinds.ROLLOUT_POLICY, policy(shop, spec)))
                            .hasMessageContaining(field));
        }
    }

    private static ObjectNode policy(Tenant shop, String spec) {
        return Samples.yaml(
                "{metadata: {namespace: %s, name: x}, spec: {resourceSelectors: [{apiVersion: v1, kind: Secret}], %s}}",
                shop.namespace, spec);
    }

    private static String valueOf(Tenant shop) {
        return shop.fleet
                .member("member1")
                .get(Kinds.SECRET, new Key(shop.namespace, "x"))
                .map(copy -> copy.at("/data/value").asString())
                .orElse("");
    }

    private static String flotilla(Tenant shop, String... command) {
        return Outcome.ofFlotilla(Stream.concat(
                                Stream.of(command),
                                Stream.of(
                                        "secret/x",
                                        "-n",
                                        shop.namespace,
                                        "--kubeconfig=" + shop.fleet.kubeconfig(TestFleet.HUB)))
                        .toArray(String[]::new))
                .success();
    }
}
