package dev.flotilla.server;

import static dev.flotilla.server.Scene.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Objects and amounts at the limits of a real hub. */
class SizesIT {
    private static final String FIRST = "{clusterAffinity: {clusterNames: [member1]}}";
    private static final String LONG = "x".repeat(800_000);

    private final Scene scene = new Scene();

    @BeforeEach
    void start() {
        scene.fleet.startControlPlane();
    }

    @AfterEach
    void free() {
        scene.hub.delete(Kinds.NAMESPACE, Key.clusterScoped(scene.namespace), "");
    }

    @Test
    void aLargeOverrideIsDeliveredOrTheBindingNamesTheLimit() {
        scene.hub.create(Kinds.OVERRIDE, Samples.yaml("""
                metadata: {namespace: %s, name: big}
                spec: {overrideRules: [{overriders: {plaintext: [{path: /data/more, operator: add, value: %s}]}}]}
                """, scene.namespace, LONG));
        scene.place(Scene.CONFIG_MAP, FIRST, "");
        scene.hub.create(Scene.CONFIG_MAP, Samples.configMap(scene.namespace, "big", "small"));
        soon().until(() -> scene.copies(Scene.CONFIG_MAP, "/data/more").equals(Map.of("member1/big", LONG)));

        scene.setValue("big", LONG);
        soon().untilAsserted(() -> assertThat(condition("big-configmap", BindingStatus.WORK_TOO_LARGE))
                .get()
                .extracting(Condition::message)
                .asString()
                .contains("member1", "1.5 MiB"));
        assertThat(scene.copies(Scene.CONFIG_MAP, "/data/value")).containsEntry("member1/big", "small");
        String hub = "--kubeconfig=" + scene.fleet.kubeconfig(TestFleet.HUB);
        assertThat(Outcome.ofFlotilla("explain", "configmap/big", "-n", scene.namespace, hub)
                        .success()
                        .lines()
                        .findFirst()
                        .orElseThrow())
                .contains("1.5 MiB");

        scene.setValue("big", "smaller");
        soon().untilAsserted(() -> {
            assertThat(scene.copies(Scene.CONFIG_MAP, "/data/value")).containsEntry("member1/big", "smaller");
            assertThat(condition("big-configmap", BindingStatus.WORK_TOO_LARGE)).isEmpty();
        });
    }

    @Test
    void aQuotaCountsVastAmounts() {
        scene.hub.create(
                Kinds.QUOTA,
                Samples.yaml(
                        "{metadata: {namespace: %s, name: vast}, spec: {overall: {cpu: '1e2000000000', memory: '3e100'}}}",
                        scene.namespace));
        scene.place(Kinds.DEPLOYMENT, FIRST, "");
        var web = Samples.deployment(scene.namespace, "web", 2);
        web.withObject("/spec/template/spec/containers/0/resources/requests")
                .put("cpu", "1e-100")
                .put("memory", "1e100");
        scene.hub.create(Kinds.DEPLOYMENT, web);
        soon().untilAsserted(() -> assertThat(Json.strings(scene.hub
                        .get(Kinds.QUOTA, scene.key("vast"))
                        .orElseThrow()
                        .at("/status/overallUsed")))
                .isEqualTo(Map.of("cpu", "2m", "memory", "20e99")));

        scene.hub.patch(Kinds.DEPLOYMENT, scene.key("web"), Samples.yaml("spec: {replicas: 4}"));
        soon().untilAsserted(() -> assertThat(
                        condition("web-deployment", BindingStatus.SCHEDULED).map(Condition::reason))
                .contains("QuotaExceeded"));
    }

    private Optional<Condition> condition(String binding, String type) {
        return scene.hub
                .get(Kinds.BINDING, scene.key(binding))
                .flatMap(tree ->
                        Condition.find(Json.read(tree, Binding.class).status().conditions(), type));
    }
}
