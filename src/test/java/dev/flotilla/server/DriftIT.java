package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Drift policies, and repairs that do not last. */
class DriftIT {
    private static final String FIRST = "{clusterAffinity: {clusterNames: [member1]}}";

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;
    private final ApiServer member = scene.member("member1");
    private final Key key = scene.key("x");

    @Test
    void wholeOwnershipTakesAllThatIsAddedButWhatItIgnores() {
        deliver(CONFIG_MAP, "ownership: Whole, ignore: [/data/free, /data/value]");

        Scene.writeAs(
                "operator",
                member,
                CONFIG_MAP,
                key,
                "{metadata: {labels: {added: a}}, data: {value: bmV3, added: a, free: a}}");

        soon().until(() -> !copy(CONFIG_MAP).at("/metadata/labels").has("added"));
        assertThat(copy(CONFIG_MAP).path("data")).isEqualTo(yaml("{value: bmV3, free: a}"));
        for (String round : List.of("first", "second")) {
            hub.patch(CONFIG_MAP, key, yaml("data: {round: %s}", round));
            soon().untilAsserted(() -> assertThat(copy(CONFIG_MAP).path("data"))
                    .isEqualTo(yaml("{value: bmV3, free: a, round: %s}", round)));
        }
    }

    @Test
    void reportedDriftIsExplainedWithoutASecretsValuesAndUndoneOnceThePolicyGoes() {
        deliver(Kinds.SECRET, "action: Report");

        Scene.writeAs("rotator", member, Kinds.SECRET, key, "data: {value: bmV3}");

        soon().until(() -> scene.works().stream().anyMatch(work -> !work.drift().isEmpty()));
        String explained = Outcome.ofFlotilla(
                        "explain",
                        "secret/x",
                        "-n",
                        scene.namespace,
                        "--kubeconfig=" + scene.fleet.kubeconfig(TestFleet.HUB))
                .success();
        assertThat(explained)
                .contains("drift: /data/value (by rotator): (hidden) -> (hidden)", "DriftPolicy " + key)
                .doesNotContain("bmV3");
        assertThat(copy(Kinds.SECRET).at("/data/value").asString()).isEqualTo("bmV3");

        hub.delete(Kinds.DRIFT_POLICY, key, "");

        soon().until(() -> copy(Kinds.SECRET).at("/data/value").asString().equals("b2xk"));
        soon().until(() -> scene.works().stream().allMatch(work -> work.drift().isEmpty()));
    }

    @Test
    void aFightIsNamedAndHoldsUpNoEdit() {
        deliver(CONFIG_MAP, "action: Revert");

        soon().until(() -> {
            Scene.writeAs("stubborn", member, CONFIG_MAP, key, "data: {value: mine}");
            return scene.warnings().stream()
                    .anyMatch(warning ->
                            warning.startsWith("RepairUndone") && warning.contains("/data/value (by stubborn)"));
        });
        scene.setValue("x", "edited");

        soon().until(() -> copy(CONFIG_MAP).at("/data/value").asString().equals("edited"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ownership: Some    | spec.ownership
        action: Ignore     | spec.action
        ignore: [data.key] | spec.ignore[0]
        """)
    void aBadPolicyIsRefusedWithTheFieldsName(String spec, String field) {
        assertThatThrownBy(() -> hub.create(Kinds.DRIFT_POLICY, policy(CONFIG_MAP, spec)))
                .hasMessageContaining(field);
    }

    private void deliver(ResourceType type, String spec) {
        hub.create(Kinds.DRIFT_POLICY, policy(type, spec));
        scene.place(type, FIRST, "");
        hub.create(type, Samples.configMap(scene.namespace, "x", "b2xk"));
        soon().until(() -> scene.works().stream()
                .anyMatch(work -> work.upToDate()
                        && !work.metadata().annotation(Annotations.DRIFT).isEmpty()));
    }

    private ObjectNode policy(ResourceType type, String spec) {
        return yaml(
                "{metadata: {namespace: %s, name: x}, spec: {resourceSelectors: [{apiVersion: v1, kind: %s}], %s}}",
                scene.namespace, type.gvk().kind(), spec);
    }

    private ObjectNode copy(ResourceType type) {
        return member.get(type, key).orElseThrow();
    }
}
