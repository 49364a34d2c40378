package dev.flotilla.fate;

import static dev.flotilla.testing.Samples.read;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a run in east, which is to make way for one in west, has a count that is final. */
class JobRunsTest {
    private static final ObjectId TASK = new ObjectId("batch/v1", "Job", "shop", "task");
    private static final Unstructured JOB = Unstructured.of(
            yaml(
                    "{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: task, uid: u}, spec: {parallelism: 2, completions: 6}}"));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            it has not been told yet                   | applied | false | '{succeeded: 2}'            | up   | Gracefully | STOP
            its pods still run                         | applied | true  | '{succeeded: 2, active: 1}' | up   | Gracefully | STOP
            they have ended                            | applied | true  | '{succeeded: 2}'            | up   | Gracefully | RECORD
            its member has yet to answer               | pending | true  | '{succeeded: 2}'            | up   | Gracefully | STOP
            a refusal may pass                         | refused | true  | '{succeeded: 2}'            | up   | Gracefully | STOP
            unless there is no copy                    | refused | true  |                             | up   | Gracefully | RECORD
            a member that is down is given up          | pending | false | '{active: 1}'               | down | Gracefully | RECORD
            but not if two may never run at once       | pending | false | '{active: 1}'               | down | Directly   | STOP
            """)
    void aRunEndsOnlyOnEvidence(
            String rule, String write, boolean paused, String status, String east, String purge, JobRuns.Step step) {
        Binding binding = read(Binding.class, """
                metadata: {namespace: shop, name: task-job}
                spec:
                  resource: {apiVersion: batch/v1, kind: Job, namespace: shop, name: task, uid: u}
                  replicas: 2
                  placement: {replicaScheduling: {replicaSchedulingType: Divided}}
                  failover: {cluster: {purgeMode: %s}}
                  clusters: [{name: west, replicas: 2}]
                """, purge);
        var seen = new Seen(write.equals("applied"), Health.HEALTHY, status == null ? null : RawJson.of(yaml(status)));
        var job = new JobCopy("u", 0, 6, 6, paused, !write.equals("pending"));
        var copy = new Copy(TASK, "east", 2, false, false, true, null, seen, null, job);

        JobRuns runs = JobRuns.now(
                        JOB,
                        binding,
                        List.of(copy),
                        name -> Optional.of(read(
                                Cluster.class,
                                "{metadata: {name: %s}, spec: {}, status: {conditions: [{type: Ready, status: '%s'}]}}",
                                name,
                                name.equals("east") && east.equals("down") ? "False" : "True")))
                .orElseThrow();

        // Nothing starts before the end is on the hub.
        assertThat(runs.steps()).isEqualTo(Map.of("east", step, "west", JobRuns.Step.AWAIT));
    }
}
