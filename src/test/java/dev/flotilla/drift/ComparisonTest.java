package dev.flotilla.drift;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ShownValues;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Drift;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ComparisonTest {
    private static final String CONTAINER = "{f:spec: {f:containers: {'k:{\"name\":\"app\"}': %s}}}";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a declared value that another wrote      | {a: hub}  | {a: new}          | operator     | a | Declared | /data/a (by operator)
        not one that we still own                | {a: hub}  | {a: admitted}     | flotilla     | a | Declared |
        a declared value that is gone            | {a: hub}  | {b: own}          | operator     | b | Declared | /data/a
        not an empty one, which a server drops   | {a: ''}   | {b: own}          | operator     | b | Declared |
        what a person added                      | {a: hub}  | {a: hub, b: mine} | kubectl-edit | b | Declared | /data/b (by kubectl-edit)
        not what a controller added              | {a: hub}  | {a: hub, b: own}  | operator     | b | Declared |
        unless the policy owns the whole         | {a: hub}  | {a: hub, b: own}  | operator     | b | Whole    | /data/b (by operator)
        and even then not what Kubernetes added  | {a: hub}  | {a: hub, b: own}  | kube-controller-manager | b | Whole |
        """)
    void driftIs(
            String rule, String wanted, String found, String manager, String field, String ownership, String expected) {
        Comparison comparison = new Comparison(
                yaml("{data: %s}", wanted),
                live("data: " + found, manager, "{f:data: {f:" + field + ": {}}}"),
                rules("ownership: " + ownership),
                true);

        assertThat(subjects(comparison.reverted())).isEqualTo(Objects.toString(expected, ""));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        drift is undone                          | action: Revert                     | true  | hub | 1 | 0
        or reported                              | action: Report                     | true  | new | 0 | 1
        until the hub changes the copy           | action: Report                     | false | hub | 1 | 0
        an ignored field stays                   | ignore: [/spec/containers/0/image] | true  | new | 0 | 0
        through the hub's changes too            | ignore: [/spec/containers/0/image] | false | new | 0 | 0
        an entry goes by its name                | ignore: [/spec/containers/app]     | true  | new | 0 | 0
        or by a wildcard                         | ignore: [/spec/containers/*/image] | true  | new | 0 | 0
        another entry's path does not reach it   | ignore: [/spec/containers/proxy]   | true  | hub | 1 | 0
        nor does a deeper one                    | ignore: [/spec/containers/0/image/x] | true | hub | 1 | 0
        """)
    void whatBecomesOfIt(String rule, String policy, boolean delivered, String written, int reverted, int reported) {
        String pod = "spec: {containers: [{name: app, image: %s}]}";
        var comparison = new Comparison(
                yaml(pod, "hub"),
                live(pod.formatted("new"), "updater", CONTAINER.formatted("{f:image: {}}")),
                rules(policy),
                delivered);

        assertThat(comparison.object().at("/spec/containers/0/image").asString())
                .isEqualTo(written);
        assertThat(comparison.reverted()).hasSize(reverted);
        assertThat(comparison.reported()).hasSize(reported);
        assertThat(comparison.conceded().isEmpty()).isEqualTo(written.equals("hub"));
    }

    @Test
    void anIgnoredFieldFollowsTheHubUntilTheMemberChangesIt() {
        var comparison = new Comparison(
                yaml("data: {a: edited, b: added}"),
                live("data: {a: old}", "flotilla", "{f:data: {f:a: {}}}"),
                rules("ignore: [/data]"),
                false);

        assertThat(comparison.object().path("data")).isEqualTo(yaml("{a: edited, b: added}"));
    }

    @Test
    void anInjectedEntryMovesNoOtherOne() {
        var comparison = new Comparison(
                yaml("spec: {containers: [{name: app, image: hub}]}"),
                live(
                        "spec: {containers: [{name: proxy}, {name: app, image: new}]}",
                        "updater",
                        CONTAINER.formatted("{f:image: {}}")),
                DriftRules.DEFAULT,
                true);

        assertThat(comparison.reverted())
                .containsExactly(new Drift("/spec/containers/1/image", "updater", "\"hub\"", "\"new\""));
    }

    @Test
    void anAdditionToAnAtomicValueIsDriftWhoeverMadeIt() {
        ObjectNode live = live("spec: {selector: {app: web, track: canary}}", "operator", "{f:spec: {f:selector: {}}}");
        ObjectNode wanted = yaml("spec: {selector: {app: web}}");

        assertThat(subjects(new Comparison(wanted, live, DriftRules.DEFAULT, true).reverted()))
                .isEqualTo("/spec/selector/track (by operator)");
        assertThat(new Comparison(wanted, live, rules("ignore: [/spec/selector/track]"), true)
                        .object()
                        .path("spec"))
                .isEqualTo(live.path("spec"));
    }

    @Test
    void noPolicyGivesUpTheMarksThatTieACopyToTheHub() {
        var comparison = new Comparison(
                yaml("metadata: {labels: {karmada.io/managed: 'true', tier: web}}"),
                Json.object(),
                rules("action: Report, ignore: [/metadata]"),
                true);

        assertThat(comparison.object().at("/metadata/labels").propertyNames()).containsExactly(Labels.MANAGED);
        assertThat(comparison.reverted()).hasSize(1);
    }

    @Test
    void aSecretsValuesAreHidden() {
        var comparison = new Comparison(
                yaml("{apiVersion: v1, kind: Secret, data: {key: b2xk}}"),
                live("data: {key: bmV3}", "rotator", "{f:data: {f:key: {}}}"),
                DriftRules.DEFAULT,
                true);

        assertThat(comparison.reverted())
                .containsExactly(new Drift("/data/key", "rotator", ShownValues.HIDDEN, ShownValues.HIDDEN));
    }

    private static ObjectNode live(String content, String manager, String fields) {
        return yaml(
                "{metadata: {managedFields: [{manager: %s, fieldsV1: %s}]}, %s}",
                manager, fields.replaceAll("(f:\\w+):", "'$1':"), content);
    }

    private static DriftRules rules(String spec) {
        return Samples.read(DriftRules.class, "{%s}", spec);
    }

    private static String subjects(List<Drift> drift) {
        return drift.stream().map(Drift::subject).collect(Collectors.joining(", "));
    }
}
