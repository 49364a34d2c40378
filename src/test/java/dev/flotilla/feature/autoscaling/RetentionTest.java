package dev.flotilla.feature.autoscaling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.work.Binding;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetentionTest {
    private static final Meta PLAIN = Meta.named(new Key("shop", "web"));
    private static final Meta BY_USER = PLAIN.withLabel(Labels.RETAIN_REPLICAS, "true");
    private static final Map<String, Meta> TEMPLATES =
            Map.of("none", PLAIN, "theirs", BY_USER, "ours", BY_USER.withAnnotation(Retention.ADDED, "true"));
    private static final Map<String, List<Meta>> AUTOSCALERS = Map.of(
            "none",
            List.of(),
            "unclaimed",
            List.of(PLAIN),
            "claimed",
            List.of(new Claim(new Key("shop", "policy"), "id").mark(PLAIN)));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a propagated autoscaler adds the label | none   | claimed   | false | ours
        one that stays on the hub does not     | none   | unclaimed | false | none
        a label that is there is not rewritten | theirs | claimed   | false | theirs
        a user's label needs no autoscaler     | theirs | none      | false | theirs
        ours does, even after a restart        | ours   | none      | false | none
        deleting the autoscaler removes either | theirs | none      | true  | none
        unless another remains                 | ours   | unclaimed | true  | ours
        """)
    void labelsTargets(String rule, String before, String autoscalers, boolean released, String after) {
        assertThat(Retention.labelled(TEMPLATES.get(before), AUTOSCALERS.get(autoscalers), released))
                .isEqualTo(TEMPLATES.get(after));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the template follows the members    | Divided    | 4 | 3 | 3 | 6 | 6 | 2 | 6
        nothing to do when they agree       | Divided    | 4 | 2 | 2 | 4 | 4 | 2 |
        duplicates are not summed           | Duplicated | 4 | 3 | 3 | 6 | 6 | 2 |
        an edit must reach the binding      | Divided    | 2 | 3 | 3 | 6 | 6 | 2 |
        and the members                     | Divided    | 4 | 3 | 3 | 6 | 6 | 1 |
        a member at zero has not started    | Divided    | 4 | 3 | 0 | 3 | 3 | 2 |
        the template's status must be fresh | Divided    | 4 | 3 | 3 | 5 | 5 | 2 |
        surge pods do not count             | Divided    | 4 | 3 | 3 | 6 | 4 | 2 |
        """)
    void followsMembers(
            String rule,
            String type,
            int bound,
            int east,
            int west,
            int total,
            int updated,
            int observed,
            Integer expected) {
        Unstructured deployment =
                Unstructured.of(Json.parse("""
            {"metadata": {"generation": 2, "labels": {"%s": "true"}}, "spec": {"replicas": 4},
             "status": {"replicas": %d, "updatedReplicas": %d, "observedGeneration": %d}}""".formatted(Labels.RETAIN_REPLICAS, total, updated, observed)));
        Binding binding = Json.read(Json.parse("""
            {"metadata": {"generation": 1},
             "spec": {"replicas": %d, "clusters": [{"name": "east"}, {"name": "west"}],
                      "placement": {"replicaScheduling": {"replicaSchedulingType": "%s"}}},
             "status": {"schedulerObservedGeneration": 1, "aggregatedStatus": [
               {"clusterName": "east", "status": {"replicas": %d}}, {"clusterName": "west", "status": {"replicas": %d}}]}}
            """.formatted(bound, type, east, west)), Binding.class);
        assertThat(Retention.replicas(deployment, binding)).isEqualTo(Optional.ofNullable(expected));
    }
}
