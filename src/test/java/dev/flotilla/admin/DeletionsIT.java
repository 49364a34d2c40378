package dev.flotilla.admin;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The brake on real API servers, with its commands and routes. */
class DeletionsIT {
    private static final String SELECTED = "resourceSelectors: [{apiVersion: v1, kind: ConfigMap, namespace: braked}]";

    @Test
    void heldCopiesAreListedExplainedTakenOverAndApproved() {
        try (var shop = new Tenant("braked")) {
            String kubeconfig = "--kubeconfig=" + shop.fleet.kubeconfig(TestFleet.HUB);
            shop.create(
                    Kinds.DELETION_BUDGET, yaml("{metadata: {name: braked}, spec: {%s, maxDeletions: 0}}", SELECTED));
            shop.create(Kinds.POLICY, Samples.policy("braked", Tenant.CONFIG_MAP, "", Tenant.FIRST));
            List.of("back", "gone")
                    .forEach(name -> shop.create(Tenant.CONFIG_MAP, Samples.configMap("braked", name, "old")));
            Tenant.soon()
                    .until(() ->
                            copy(shop, "back").isPresent() && copy(shop, "gone").isPresent());
            JsonNode uid = copy(shop, "back").orElseThrow().at("/metadata/uid");

            List.of("back", "gone").forEach(name -> shop.hub.delete(Tenant.CONFIG_MAP, new Key("braked", name), ""));

            Tenant.soon().until(() -> budget(shop).status().held() == 2);
            assertThat(Outcome.ofFlotilla("deletions", "list", "-n", "braked", kubeconfig)
                            .success())
                    .contains("braked/back", "braked/gone", "its template is deleted");
            assertThat(shop.get(shop.admin, "/actuator/prometheus").body())
                    .contains("flotilla_deletion_budget_tripped{budget=\"braked\"} 1.0");
            Tenant.soon()
                    .until(() ->
                            shop.hub.list(Kinds.EVENT, "default").toString().contains("BrakeTripped"));

            String tenant = shop.token("tenant", "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}", "");
            Tenant.soon().until(() -> shop.get(tenant, "/api/v1/deletions").statusCode() == 200);
            assertThat(Tenant.ok(shop.get(tenant, "/api/v1/deletions")).findValuesAsString("name"))
                    .containsExactly("back", "gone");
            assertThat(shop.get(tenant, "/api/v1/deletions?namespace=default").statusCode())
                    .isEqualTo(403);
            assertThat(shop.post(tenant, "/api/v1/deletions/approve?namespace=braked", "")
                            .statusCode())
                    .isEqualTo(403);
            assertThat(shop.post(shop.admin, "/api/v1/deletions/approve", "").statusCode())
                    .isEqualTo(400);
            assertThat(Outcome.ofFlotilla("deletions", "approve", kubeconfig).failure())
                    .contains("either all");

            shop.hub.create(Tenant.CONFIG_MAP, Samples.configMap("braked", "back", "new"));
            Tenant.soon()
                    .until(() -> copy(shop, "back")
                            .orElseThrow()
                            .at("/data/value")
                            .asString()
                            .equals("new"));
            assertThat(copy(shop, "back").orElseThrow().at("/metadata/uid")).isEqualTo(uid);
            assertThat(Tenant.ok(shop.post(shop.admin, "/api/v1/deletions/approve?namespace=braked", ""))
                            .path("message")
                            .asString())
                    .isEqualTo("Approved the deletion of 1 copy.");
            Tenant.soon()
                    .until(() -> copy(shop, "gone").isEmpty()
                            && budget(shop).status().held() == 0);

            ObjectNode both = Samples.policy(
                    "braked", Tenant.CONFIG_MAP, "", "{clusterAffinity: {clusterNames: [member1, member2]}}");
            Key policy = ObjectId.of(both).key();
            shop.hub.patch(Kinds.POLICY, policy, both);
            Tenant.soon()
                    .until(() -> shop.fleet
                            .member("member2")
                            .get(Tenant.CONFIG_MAP, new Key("braked", "back"))
                            .isPresent());
            ObjectNode narrowed = Samples.policy("braked", Tenant.CONFIG_MAP, "", Tenant.FIRST)
                    .put("apiVersion", Kinds.POLICY.gvk().apiVersion())
                    .put("kind", Kinds.POLICY.gvk().kind());
            assertThat(Tenant.ok(shop.post(shop.admin, "/api/v1/plan", narrowed))
                            .path("brakes")
                            .toString())
                    .contains("DeletionBudget braked", "hold 1 of the 1");
            shop.hub.patch(Kinds.POLICY, policy, narrowed);
            Tenant.soon().until(() -> budget(shop).status().held() == 1);
            assertThat(Outcome.ofFlotilla("explain", "cm/back", "-n", "braked", kubeconfig)
                            .success())
                    .contains("a deletion budget has tripped", "flotilla deletions approve");
            assertThat(Outcome.ofFlotilla("deletions", "approve", "--cluster=member2", kubeconfig)
                            .success())
                    .contains("1 copy");
            Tenant.soon()
                    .until(() -> shop.fleet
                            .member("member2")
                            .get(Tenant.CONFIG_MAP, new Key("braked", "back"))
                            .isEmpty());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            windowSeconds: 5                  | spec.maxDeletions
            maxDeletions: -1                  | spec.maxDeletions
            maxDeletions: 1, windowSeconds: 0 | spec.windowSeconds
            """)
    void aBadBudgetIsRefusedWithTheFieldsName(String spec, String field) {
        TestFleet.shared().startControlPlane();
        ObjectNode budget = yaml("{metadata: {name: bad}, spec: {%s, %s}}", SELECTED, spec);
        assertThatThrownBy(() -> TestFleet.shared().hub().create(Kinds.DELETION_BUDGET, budget))
                .hasMessageContaining(field);
    }

    private static Optional<ObjectNode> copy(Tenant shop, String name) {
        return shop.fleet.member("member1").get(Tenant.CONFIG_MAP, new Key("braked", name));
    }

    private static DeletionBudget budget(Tenant shop) {
        return Json.read(
                shop.hub.get(Kinds.DELETION_BUDGET, Key.clusterScoped("braked")).orElseThrow(), DeletionBudget.class);
    }
}
