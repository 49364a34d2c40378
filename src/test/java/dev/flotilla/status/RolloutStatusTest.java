package dev.flotilla.status;

import static dev.flotilla.testing.Samples.read;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the hub says of a Deployment of two replicas at generation 2, whose first generation was rolled out. */
class RolloutStatusTest {
    private static final List<String> CLUSTERS = List.of("east", "west");
    private static final String HELM = "app.kubernetes.io/managed-by: Helm";

    private final Interpreter interpreter = new BuiltinInterpreter();

    /** A copy's state. With "old" it has the first generation, and with "refused" its newest write failed. */
    private static MemberStatus report(String cluster, String state) {
        if (state.equals("silent")) {
            return Aggregation.silent(cluster);
        }
        boolean done = state.endsWith("done");
        boolean starting = state.endsWith("starting");
        boolean failed = state.endsWith("failed");
        ObjectNode status = yaml(
                """
                {resourceTemplateGeneration: %d, replicas: %d, updatedReplicas: %d, availableReplicas: %d,
                 conditions: [{type: Available, status: '%s'}, {type: Progressing, status: '%s', reason: %s}]}
                """,
                state.startsWith("old") ? 1 : 2,
                done || starting ? 2 : 3,
                done || starting ? 2 : 1,
                starting ? 0 : 2,
                starting ? "False" : "True",
                failed ? "False" : "True",
                done ? "NewReplicaSetAvailable" : failed ? "ProgressDeadlineExceeded" : "ReplicaSetUpdated");
        return new MemberStatus(
                cluster,
                RawJson.of(status),
                !state.startsWith("refused"),
                "",
                done ? Health.HEALTHY : Health.UNHEALTHY);
    }

    private static List<MemberStatus> reports(String states) {
        List<String> each = List.of(states.split(" ", -1));
        return IntStream.range(0, each.size())
                .mapToObj(index -> report(CLUSTERS.get(index), each.get(index)))
                .toList();
    }

    private static ObjectNode template(String labels, int observed) {
        return yaml("""
                {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, generation: 2, labels: {%s}}, spec: {replicas: 2},
                 status: {observedGeneration: %d, conditions: [{type: Available, status: 'True'}]}}
                """, labels, observed);
    }

    private static String conditions(JsonNode status) {
        return status.path("conditions")
                .valueStream()
                .map(each -> each.path("type").asString().equals("Progressing")
                        ? each.path("reason").asString()
                        : each.path("status").asString())
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            all are done                                 | done done          | 1 | 2 | 4 | True NewReplicaSetAvailable
            one is rolling                               | done rolling       | 1 | 2 | 3 | True ReplicaSetUpdated
            one has no pod available                     | done starting      | 1 | 2 | 4 | False ReplicaSetUpdated
            one has not reported                         | done silent        | 1 | 1 | 2 | Unknown AwaitingMembers
            an old success is none                       | done old-done      | 1 | 1 | 4 | True AwaitingMembers
            one failure is the hub's                     | done failed        | 1 | 2 | 3 | True ProgressDeadlineExceeded
            and waits for no other member                | old-done failed    | 1 | 2 | 1 | True ProgressDeadlineExceeded
            an old failure does not fail its rollback    | done old-failed    | 1 | 1 | 3 | True AwaitingMembers
            a refused copy holds the generation back     | done refused-done  | 1 | 1 | 4 | Unknown AwaitingMembers
            and is not updated if that has been observed | done refused-done  | 2 | 2 | 2 | Unknown AwaitingMembers
            """)
    void successNeedsEveryMemberAndFailureOne(
            String rule, String states, int before, int observed, int updated, String conditions) {
        ObjectNode once = interpreter.aggregateStatus(template("", before), reports(states));

        assertThat(once.at("/status/observedGeneration").asInt()).isEqualTo(observed);
        assertThat(once.at("/status/updatedReplicas").asInt()).isEqualTo(updated);
        assertThat(conditions(once.get("status"))).isEqualTo(conditions);
        assertThat(interpreter.aggregateStatus(once, reports(states))).isEqualTo(once);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a rollback outlives the old failure | true  | 12:00:01 | RetryingRollout
            a new failure counts                | true  | 12:10:00 | ProgressDeadlineExceeded
            any other edit mends nothing        | false | 12:00:00 | ProgressDeadlineExceeded
            """)
    void aMemberStillShowsAFailureAfterAnEdit(String rule, boolean newPods, String failedAt, String reason) {
        ObjectNode edited = interpreter.aggregateStatus(template("", 1), failure(2, "12:00:00"));
        edited.withObjectProperty("metadata").put("generation", 3);
        if (newPods) {
            edited.withObject("/spec/template/spec").put("hostname", "new");
        }
        ObjectNode waiting = interpreter.aggregateStatus(edited, failure(2, "12:00:00"));

        assertThat(conditions(interpreter
                        .aggregateStatus(waiting, failure(3, failedAt))
                        .get("status")))
                .endsWith(reason);
    }

    private static List<MemberStatus> failure(int generation, String time) {
        ObjectNode status = yaml("""
                {resourceTemplateGeneration: %d, conditions: [{type: Progressing, status: 'False',
                 reason: ProgressDeadlineExceeded, lastTransitionTime: '2030-01-01T%sZ'}]}
                """, generation, time);
        return List.of(new MemberStatus("east", RawJson.of(status), true, "", Health.UNHEALTHY));
    }

    @ParameterizedTest
    @CsvSource({"0,True NewReplicaSetAvailable", "2,False"})
    void withNoCopyOnlyZeroReplicasAreAvailable(int replicas, String conditions) {
        ObjectNode template = template("", 1);
        template.withObjectProperty("spec").put("replicas", replicas);
        assertThat(conditions(interpreter.aggregateStatus(template, List.of()).get("status")))
                .isEqualTo(conditions);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            sums are the default           | ''                                    | ''    | Duplicated | done done     | 4 4 4
            Helm's get the least           | HELM                                  | ''    | Duplicated | done done     | 2 2 2
            and so do Flux's               | 'kustomize.toolkit.fluxcd.io/name: a' | ''    | Duplicated | done done     | 2 2 2
            and its releases'              | 'helm.toolkit.fluxcd.io/name: a'      | ''    | Duplicated | done done     | 2 2 2
            a policy may ask for sums      | HELM                                  | sum   | Duplicated | done done     | 4 4 4
            or for the least               | ''                                    | least | Duplicated | done done     | 2 2 2
            shares are always summed       | HELM                                  | least | Divided    | done done     | 4 4 4
            a rollout is behind its end    | HELM                                  | ''    | Duplicated | done rolling  | 3 1 2
            so is a lack of ready pods     | HELM                                  | ''    | Duplicated | starting done | 2 2 0
            and silence                    | HELM                                  | ''    | Duplicated | done silent   | 0 0 0
            """)
    void aDuplicatedWorkloadShowsItsSumOrItsLeastAdvancedCopy(
            String rule, String labels, String chosen, String type, String states, String counts) {
        JsonNode status = aggregate(labels.replace("HELM", HELM), chosen, type, "[{name: east}, {name: west}]", states);

        assertThat(Stream.of("replicas", "updatedReplicas", "availableReplicas")
                        .map(field -> status.path(field).asString("0")))
                .containsExactly(counts.split(" ", -1));
        assertThat(status.get("conditions"))
                .isEqualTo(interpreter
                        .aggregateStatus(template("", 1), reports(states))
                        .at("/status/conditions"));
    }

    @Test
    void aCopyThatIsNoLongerPlacedIsNotTheLeastAdvanced() {
        assertThat(aggregate(HELM, "", "Duplicated", "[{name: east}]", "done starting")
                        .path("availableReplicas")
                        .asInt())
                .isEqualTo(2);
    }

    private JsonNode aggregate(String labels, String chosen, String type, String clusters, String states) {
        Binding binding = read(Binding.class, """
                metadata: {name: web, annotations: {flotilla.dev/duplicated-status: '%s'}}
                spec:
                  resource: {apiVersion: apps/v1, kind: Deployment, name: web}
                  replicas: 2
                  placement: {replicaScheduling: {replicaSchedulingType: %s}}
                  clusters: %s
                """, chosen, type, clusters);
        ObjectNode template = template(labels, 1);
        return DuplicatedStatus.aggregate(
                interpreter, binding, Unstructured.of(template).metadata(), template, reports(states));
    }
}
