package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.ok;
import static dev.flotilla.admin.Tenant.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.plan.Difference;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

class ActionsIT {
    @Test
    void aWhatIfPredictsExactlyTheMovesThatFollow() {
        try (var shop = new Tenant("what-if")) {
            shop.deploy("web", 6, weights("member1", 2, "member2", 1));
            shop.deploy("bystander", 1, Tenant.FIRST);
            shop.awaitSettled(2);
            Map<String, Integer> predicted = shop.running();
            ObjectNode policy = Samples.policy(
                            shop.namespace, Kinds.DEPLOYMENT, "web", weights("member2", 3, "member3", 2))
                    .put("apiVersion", Kinds.POLICY.gvk().apiVersion())
                    .put("kind", Kinds.POLICY.gvk().kind());

            Difference difference = Json.read(
                    ok(shop.post(
                            shop.admin,
                            "/api/v1/plan",
                            policy + "\n---\n" + Samples.deployment(shop.namespace, "web", 7))),
                    Difference.class);

            assertThat(shop.running()).isEqualTo(predicted);
            assertThat(difference.effects()).hasSize(1);
            List<Difference.CopyChange> moves = difference.effects().get(0).copies();
            assertThat(moves)
                    .extracting(Difference.CopyChange::action)
                    .containsExactly(Difference.Action.DELETE, Difference.Action.CHANGE, Difference.Action.CREATE);
            for (Difference.CopyChange move : moves) {
                assertThat(predicted.getOrDefault(move.cluster() + "/web", 0)).isEqualTo(move.replicasBefore());
                predicted.compute(
                        move.cluster() + "/web",
                        (copy, before) -> move.action() == Difference.Action.DELETE ? null : move.replicasAfter());
            }
            var web = new Key(shop.namespace, "web");
            shop.hub.patch(Kinds.POLICY, web, policy);
            shop.hub.patch(Kinds.DEPLOYMENT, web, Samples.yaml("spec: {replicas: 7}"));
            soon().untilAsserted(() -> assertThat(shop.running()).isEqualTo(predicted));
        }
    }

    @Test
    void aDrainMovesReplicasAndARescheduleBringsThemBack() {
        try (var shop = new Tenant("drain")) {
            String kubeconfig = "--kubeconfig=" + shop.fleet.kubeconfig(TestFleet.HUB);
            shop.deploy("web", 4, weights("member1", 1, "member3", 1));
            shop.awaitSettled(1);
            assertThat(ok(shop.post(shop.admin, "/api/v1/plan?withoutCluster=member3", ""))
                            .findValuesAsString("namespace"))
                    .contains(shop.namespace);
            try {
                assertThat(Outcome.ofFlotilla("cordon", "member3", kubeconfig).success())
                        .contains("member3 is cordoned");
                assertThat(ok(shop.post(shop.admin, "/api/v1/clusters/member3/cordon", ""))
                                .path("changed")
                                .asBoolean())
                        .isFalse();
                assertThat(taints(shop)).containsExactly(Taint.UNSCHEDULABLE + ":NoSchedule");
                assertThat(Json.parse(Outcome.ofFlotilla("drain", "member3", kubeconfig, "-o", "json")
                                        .success())
                                .path("changed")
                                .asBoolean())
                        .isTrue();
                soon().untilAsserted(() -> assertThat(shop.running()).isEqualTo(Map.of("member1/web", 4)));
            } finally {
                ok(shop.post(shop.admin, "/api/v1/clusters/member3/uncordon", ""));
            }
            assertThat(taints(shop)).isEmpty();
            soon().until(() -> !ok(shop.get(shop.admin, "/api/v1/clusters"))
                    .findValuesAsString("cordoned")
                    .contains("true"));
            Outcome.ofFlotilla("reschedule", "deploy/web", "-n", shop.namespace, kubeconfig)
                    .success();
            soon().untilAsserted(
                            () -> assertThat(shop.running()).isEqualTo(Map.of("member1/web", 2, "member3/web", 2)));

            String owner = shop.token("owner", "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}", "");
            Instant last = binding(shop).status().lastScheduledTime();
            ok(shop.post(owner, "/api/v1/reschedule" + shop.query("deployment", "web"), ""));
            assertThat(binding(shop).spec().rescheduleTriggeredAt()).isAfter(last);
        }
    }

    @Test
    void aCommandHasOnlyItsCallersRights(@TempDir Path folder) throws IOException {
        try (var shop = new Tenant("commands")) {
            Path admin = shop.fleet.kubeconfig(TestFleet.HUB);
            Path weak = Files.writeString(
                    folder.resolve("config"),
                    Files.readString(admin).replace(shop.admin, shop.token("nobody", "", "")));
            assertThat(Outcome.ofFlotilla("drain", "member1", "--kubeconfig=" + weak)
                            .failure())
                    .contains("403");
            assertThat(Outcome.ofFlotilla("cordon", "absent", "--kubeconfig=" + admin)
                            .failure())
                    .contains("the hub has no Cluster absent");
            assertThat(Outcome.ofFlotilla("reschedule", "web", "--kubeconfig=" + admin)
                            .exitCode())
                    .isEqualTo(2);
            assertThat(Outcome.ofFlotilla("drain", "--help").success()).contains("CLUSTER", "Exit status");
            assertThat(Outcome.ofFlotilla("completion").success()).contains("flotilla_uncordon", "--output");
        }
    }

    private static String weights(String one, int weight, String other, int otherWeight) {
        return """
                {clusterAffinity: {clusterNames: [%1$s, %3$s]},
                   replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, weightPreference: {staticWeightList: [
                     {targetCluster: {clusterNames: [%1$s]}, weight: %2$d}, {targetCluster: {clusterNames: [%3$s]}, weight: %4$d}]}}}
                """.formatted(one, weight, other, otherWeight);
    }

    private static List<String> taints(Tenant shop) {
        return Json.read(
                        shop.hub
                                .get(Kinds.CLUSTER, Key.clusterScoped("member3"))
                                .orElseThrow(),
                        Cluster.class)
                .spec()
                .taints()
                .stream()
                .map(Taint::toString)
                .toList();
    }

    private static Binding binding(Tenant shop) {
        return Json.read(
                shop.hub
                        .get(Kinds.BINDING, new Key(shop.namespace, "web-deployment"))
                        .orElseThrow(),
                Binding.class);
    }
}
