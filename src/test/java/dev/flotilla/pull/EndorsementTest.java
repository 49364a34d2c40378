package dev.flotilla.pull;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Work;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndorsementTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    /** The Work is at generation 5, and asks for 4 replicas of the template's generation 3. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a report of this manifest is endorsed       | True  | 0 | Healthy   | 3 | 4 | false | 5
        so is one that says it is unhealthy         | True  | 0 | Unhealthy | 3 | 1 | false | 5
        and a refusal                               | False | 0 | Healthy   | 2 | 4 | false | 5
        the health of the old template is not       | True  | 0 | Healthy   | 2 | 4 | false | 0
        nor that of the old, smaller share          | True  | 0 | Healthy   | 3 | 2 | false | 0
        an agent that has not applied it says so    | True  | 4 | Healthy   | 3 | 4 | false | 4
        a suspended Work has not been applied       | True  | 0 | Healthy   | 3 | 4 | true  | 0
        """)
    void addsTheGenerationOnEvidence(
            String rule,
            String applied,
            int observed,
            String health,
            int template,
            int available,
            boolean suspended,
            int endorsed) {
        Work work = work(
                suspended,
                "{type: Applied, status: '%s', observedGeneration: %d}".formatted(applied, observed),
                "health: %s, status: {resourceTemplateGeneration: %d, availableReplicas: %d}"
                        .formatted(health, template, available));

        assertThat(Endorsement.of(work, NOW).conditions())
                .extracting(Condition::observedGeneration)
                .containsExactly((long) endorsed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        health: Healthy                                           |
        health: Unhealthy                                         | 2030-01-01T00:00:00Z
        health: Unhealthy, unhealthySince: '2029-01-01T00:00:00Z' | 2029-01-01T00:00:00Z
        """)
    void datesIllHealthOnce(String report, Instant since) {
        Work work = work(false, "", report);

        assertThat(work.withStatus(Endorsement.of(work, NOW)).unhealthySince()).isEqualTo(Optional.ofNullable(since));
    }

    private static Work work(boolean suspended, String condition, String report) {
        return Flow.read(Work.class, """
        metadata: {name: web, generation: 5}
        spec:
          suspendDispatching: %s
          workload:
            manifests:
              - apiVersion: apps/v1
                kind: Deployment
                metadata: {name: web, annotations: {resourcetemplate.karmada.io/generation: '3'}}
                spec: {replicas: 4}
        status:
          conditions: [%s]
          manifestStatuses: [{identifier: {kind: Deployment, name: web}, %s}]
        """.formatted(suspended, condition, report));
    }
}
