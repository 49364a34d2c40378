package dev.flotilla.admin;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.TestFleet;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class FailbackIT {
    private static final String POLICY =
            "{metadata: {namespace: %s, name: home}, spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment%s}], %s}}";

    @Test
    void replicasReturnOnceTheClusterIsUncordoned() {
        try (var shop = new Tenant("returning")) {
            shop.create(Kinds.REBALANCE_POLICY, yaml(POLICY, shop.namespace, "", "failback: {afterSeconds: 1}"));
            try {
                Tenant.ok(shop.post(shop.admin, "/api/v1/clusters/member3/cordon", ""));
                Tenant.soon()
                        .until(() ->
                                shop.get(shop.admin, "/api/v1/clusters").body().contains(Taint.UNSCHEDULABLE));
                shop.deploy("web", 6, Tenant.EVEN);
                Tenant.soon().until(() -> shop.running().equals(Map.of("member1/web", 3, "member2/web", 3)));
                Tenant.soon()
                        .untilAsserted(() -> assertThat(explained(shop))
                                .contains(
                                        "governed by RebalancePolicy returning/home",
                                        "Waiting: It may return to member3"));
            } finally {
                shop.post(shop.admin, "/api/v1/clusters/member3/uncordon", "");
            }

            Tenant.soon()
                    .until(() -> shop.running().equals(Map.of("member1/web", 2, "member2/web", 2, "member3/web", 2)));
            Tenant.soon()
                    .until(() -> shop.hub
                            .list(Kinds.EVENT, shop.namespace)
                            .toString()
                            .contains("FailbackSucceeded"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                   | failback: {afterSeconds: -1}                   | spec.failback.afterSeconds
            ''                   | failback: {timeoutSeconds: 0}                  | spec.failback.timeoutSeconds
            ''                   | ''                                             | spec.failback
            ''                   | unschedulable: {afterSeconds: -1}              | spec.unschedulable
            ', namespace: other' | failback: {}                                   | spec.resourceSelectors[].namespace
            """)
    void aBadPolicyIsRefusedWithTheFieldsName(String selector, String spec, String field) {
        TestFleet.shared().startControlPlane();
        ObjectNode policy = yaml(POLICY, "default", selector, spec);
        assertThatThrownBy(() -> TestFleet.shared().hub().create(Kinds.REBALANCE_POLICY, policy))
                .hasMessageContaining(field);
    }

    private static String explained(Tenant shop) {
        return shop.get(shop.admin, "/api/v1/explain" + shop.query("deploy", "web"))
                .body();
    }
}
