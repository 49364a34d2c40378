package dev.flotilla.feature.failover;

import static dev.flotilla.testing.Samples.NOW;
import static dev.flotilla.testing.Samples.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.TaintPolicy;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Replacement;
import dev.flotilla.kube.runtime.Pacing;
import dev.flotilla.member.Observations;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvictionsTest {
    private static Binding binding(String spec) {
        return read(Binding.class, """
                metadata: {namespace: shop, name: web, generation: 3}
                spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}, clusters: [{name: west, replicas: 4}], %s}
                status:
                  schedulerObservedGeneration: 3
                  conditions: [{type: Scheduled, status: 'True'}]
                  aggregatedStatus: [{clusterName: west, status: {job: {id: j7}}}]
                """, spec);
    }

    private static Work work(int share, int appliedGeneration, String health) {
        return read(Work.class, """
                metadata: {namespace: karmada-es-west, name: w, generation: 2, annotations: {flotilla.dev/share: '%d'}}
                spec: {workload: {manifests: [{kind: Deployment, metadata: {name: web}}]}}
                status:
                  conditions: [{type: Applied, status: 'True', observedGeneration: %d}]
                  manifestStatuses: [{identifier: {kind: Deployment, name: web}, health: %s, unhealthySince: '%s'}]
                """, share, appliedGeneration, health, NOW);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an untolerated taint evicts at once   | NoExecute  | {key: other, operator: Exists}                        | 1970-01-01T00:00:00Z
            seconds count from the taint's date   | NoExecute  | {key: drain, operator: Exists, tolerationSeconds: 60} | 2030-01-01T12:01:00Z
            a toleration without seconds is final | NoExecute  | {operator: Exists}                                    |
            NoSchedule never evicts               | NoSchedule | {key: other, operator: Exists}                        |
            """)
    void taintsEvict(String rule, String effect, String toleration, Instant due) {
        Cluster cluster = read(
                Cluster.class,
                "{metadata: {name: west}, spec: {taints: [{key: drain, effect: %s, timeAdded: '%s'}]}}",
                effect,
                NOW);
        assertThat(Evictions.byTaint(binding("placement: {clusterTolerations: [" + toleration + "]}"), cluster)
                        .map(Evictions.Cause::dueAt))
                .isEqualTo(Optional.ofNullable(due));
    }

    /** Times are in seconds after the copy turned unhealthy. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the clock is read off the Work              | True  | -900 | -900 | true  | 301
            it is ignored while the cluster is not Ready | False | -900 | -900 | true  |
            and while our probes fail                   | True  | -900 |      | false |
            an outage starts it again                   | True  | 500  | -900 | true  | 801
            so does one too short to change Ready       | True  | -900 | 200  | false | 501
            it survives our restart                     | True  | -900 | 200  | true  | 301
            but delivery looks at the copy first        | True  | -900 | 400  | true  | 430
            """)
    void illHealthCountsOnlyWhileItCanBeSeen(
            String rule, String ready, int readySince, Integer contactSince, boolean first, Integer due) {
        Binding binding = binding("failover: {application: {decisionConditions: {tolerationSeconds: 300}}}");
        Cluster cluster = read(
                Cluster.class,
                "{metadata: {name: west}, spec: {}, status: {conditions: [{type: Ready, status: '%s', lastTransitionTime: '%s'}]}}",
                ready,
                NOW.plusSeconds(readySince));
        Optional<Observations.Contact> contact =
                Optional.ofNullable(contactSince).map(since -> new Observations.Contact(NOW.plusSeconds(since), first));
        assertThat(Evictions.byHealth(binding, cluster, contact, work(4, 2, "Unhealthy"))
                        .map(Evictions.Cause::dueAt))
                .isEqualTo(Optional.ofNullable(due).map(NOW::plusSeconds));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a healthy replacement ends it             | 4 | 2 | Healthy   | true  | 0   | true
            health at the old size does not           | 2 | 2 | Healthy   | true  | 0   | false
            nor health under an earlier spec          | 4 | 1 | Healthy   | true  | 0   | false
            an unhealthy one is waited for            | 4 | 2 | Unhealthy | true  | 599 | false
            until the grace period ends               | 4 | 2 | Unhealthy | true  | 600 | true
            which ends nothing that is not applied    | 4 | 1 | Unhealthy | true  | 999 | false
            nor when the replacement's cluster is down | 4 | 2 | Healthy  | false | 999 | false
            """)
    void theOldCopyStaysUntilItIsReplaced(
            String rule, int share, int applied, String health, boolean up, int age, boolean over) {
        Binding binding = binding("gracefulEvictionTasks: [{fromCluster: east, creationTimestamp: '" + NOW + "'}]");
        Replacement replacement = Replacement.of(binding, List.of(work(share, applied, health)), cluster -> up);
        assertThat(replacement.ends(
                        binding.spec().gracefulEvictionTasks().get(0),
                        Replacement.deadline(
                                binding,
                                binding.spec().gracefulEvictionTasks().get(0),
                                false,
                                Duration.ofMinutes(10),
                                NOW),
                        NOW.plusSeconds(age)))
                .isEqualTo(over);
    }

    @ParameterizedTest
    @CsvSource({
        "Gracefully,true,true",
        "Graciously,true,true",
        "Never,true,false",
        "Directly,false,true",
        "Immediately,false,true"
    })
    void purgeModes(String mode, boolean keepsCopy, boolean ends) {
        Binding evicted = Evictions.begin(
                binding("failover: {application: {purgeMode: " + mode + "}}"),
                new Evictions.Cause("west", Evictions.APPLICATION, "", NOW),
                NOW);
        assertThat(evicted.spec().clusters()).isEmpty();
        assertThat(evicted.spec().holders().contains("west")).isEqualTo(keepsCopy);
        assertThat(Replacement.HEALTHY.ends(
                        evicted.spec().gracefulEvictionTasks().get(0), Optional.of(NOW), NOW))
                .isEqualTo(ends);
    }

    @Test
    void stateIsTakenAlongAndItsAbsenceBlocks() {
        var cause = new Evictions.Cause("west", Evictions.TAINT, "", NOW);
        String failover = "failover: {cluster: {statePreservation: {rules: [{aliasLabelName: job, jsonPath: '%s'}]}}}";
        EvictionTask task = Evictions.begin(binding(failover.replace("%s", "{ .job.id }")), cause, NOW)
                .spec()
                .gracefulEvictionTasks()
                .get(0);
        assertThat(task.preservedLabelState()).containsExactly(Map.entry("job", "j7"));
        assertThat(task.clustersBeforeFailover()).containsExactly("west");
        assertThatThrownBy(() -> Evictions.begin(binding(failover.replace("%s", "{.job.checkpoint}")), cause, NOW))
                .isInstanceOf(PreservedState.Missing.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {.replicas}                               | 3
            {.conditions[?(@.type=="Ready")].status}  | True
            v{.replicas}-{.conditions[0].type}        | v3-Ready
            """)
    void pathsAreKubectls(String path, String expected) {
        assertThat(PreservedState.evaluate(
                        path, RawJson.of(Samples.yaml("{replicas: 3, conditions: [{type: Ready, status: 'True'}]}"))))
                .isEqualTo(expected);
    }

    @Test
    void evictionsTakeTurns() {
        var pacing = new Pacing(Duration.ofSeconds(2));
        assertThat(Stream.of("a", "b", "c", "b").map(name -> pacing.turnOf(new Key("shop", name), NOW)))
                .containsExactly(NOW, NOW.plusSeconds(2), NOW.plusSeconds(4), NOW.plusSeconds(2));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            it is added when the conditions hold     | Ready | False   | false | true
            it is removed when the others do         | Ready | True    | true  | false
            in between it stays                      | Ready | Unknown | true  | true
            a missing condition never holds          | Other | False   | false | false
            """)
    void taintPoliciesFollowConditions(String rule, String type, String status, boolean before, boolean after) {
        TaintPolicy policy = read(TaintPolicy.class, """
                metadata: {name: outage}
                spec:
                  addOnConditions: [{conditionType: Ready, operator: NotIn, statusValues: ['True', Unknown]}]
                  removeOnConditions: [{conditionType: Ready, operator: In, statusValues: ['True']}]
                  taints: [{key: outage, effect: NoExecute}]
                """);
        Cluster cluster = read(
                Cluster.class,
                "{metadata: {name: west}, spec: {taints: [%s]}, status: {conditions: [{type: %s, status: '%s'}]}}",
                before ? "{key: outage, effect: NoExecute}" : "",
                type,
                status);
        assertThat(TaintPolicyController.taints(cluster, List.of(policy), NOW)).hasSize(after ? 1 : 0);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a copy that serves waits for ever     | reason: TaintUntolerated                            | true  |    |
        one that does not, for the timeout    | reason: TaintUntolerated                            | false |    | 100
        a task's own period ends any wait     | reason: ByHand, gracePeriodSeconds: 5               | true  |    | 5
        so does a policy's                    | reason: TaintUntolerated                            | true  | 7  | 7
        but not the one that is filled in     | reason: ApplicationFailure, gracePeriodSeconds: 600 | true  |    |
        which holds for a copy that stays ill | reason: ApplicationFailure, gracePeriodSeconds: 600 | false |    | 600
        """)
    void onlyAUserLimitsTheWaitOfACopyThatServes(
            String rule, String task, boolean serving, Integer written, Integer seconds) {
        Binding plain = binding("gracefulEvictionTasks: [{fromCluster: east, " + task + "}]");
        Binding binding = plain.withMetadata(
                plain.metadata().withAnnotation(Annotations.GRACE_PERIOD, Objects.toString(written, "")));

        assertThat(Replacement.deadline(
                        binding, binding.spec().gracefulEvictionTasks().get(0), serving, Duration.ofSeconds(100), NOW))
                .isEqualTo(Optional.ofNullable(seconds).map(NOW::plusSeconds));
    }
}
