package dev.flotilla.room;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Health;
import dev.flotilla.fate.Seen;
import dev.flotilla.testing.Samples;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PendingTest {

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        nothing before the copy reports        | apps/v1  | Deployment | false | UNKNOWN   | ""             | 0
        the pods that it counts                | apps/v1  | Deployment | true  | UNHEALTHY | {replicas: 3}  | 3
        no more than the share in a surge      | apps/v1  | Deployment | true  | UNHEALTHY | {replicas: 7}  | 5
        all, if an autoscaler keeps it smaller | apps/v1  | Deployment | true  | HEALTHY   | {replicas: 2}  | 5
        the old pods while a growth is unsent  | apps/v1  | Deployment | false | HEALTHY   | {replicas: 2}  | 2
        another kind, until it says anything   | x.io/v1  | Database   | true  | UNHEALTHY | ""             | 0
        and all once it does                   | x.io/v1  | Database   | true  | UNHEALTHY | {phase: Start} | 5
        """)
    void countsWhatHasPods(
            String rule, String apiVersion, String kind, boolean applied, Health health, String status, int expected) {
        Binding binding = Samples.read(
                Binding.class,
                "{metadata: {name: web}, spec: {resource: {apiVersion: %s, kind: %s, name: web}}}",
                apiVersion,
                kind);
        assertThat(Pending.started(
                        binding, 5, new Seen(applied, health, status.isEmpty() ? null : RawJson.of(Flow.tree(status)))))
                .isEqualTo(expected);
    }

    @Test
    void aJobWhoseCopyHasGoneWithItsWorkDoneClaimsNothing() {
        Binding job = Flow.read(
                Binding.class,
                "{metadata: {name: run}, spec: {resource: {apiVersion: batch/v1, kind: Job, name: run}}, status: {conditions: [{type: FullyApplied, status: 'True'}]}}");
        assertThat(Pending.started(job, 5, Seen.NOTHING)).isEqualTo(5);
        assertThat(Pending.started(job.withStatus(BindingStatus.EMPTY), 5, Seen.NOTHING))
                .isZero();
    }
}
