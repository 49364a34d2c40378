package dev.flotilla.admin.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.work.Binding;
import dev.flotilla.testing.Samples;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActionsTest {
    @ParameterizedTest
    @CsvSource({"0, true", "504, true", "403, false", "409, false", "429, false"})
    void aWriteWithNoClearAnswerMayStillHappen(int code, boolean inDoubt) {
        Throwable failure = catchThrowable(() -> Actions.writing(() -> {
            throw new ApiException(code, "", "failed");
        }));

        assertThat(failure.getMessage().contains("may still happen")).isEqualTo(inDoubt);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a divided one that admits it     | replicaScheduling: {}                                                              | true
        one that is pinned elsewhere     | replicaScheduling: {}, clusterAffinity: {clusterNames: [west]}                     | false
        one that is copied everywhere    | clusterAffinity: {}                                                                | false
        one that chooses among clusters  | spreadConstraints: [{maxGroups: 1}]                                                | true
        one that prefers it to the other | clusterAffinities: [{affinityName: a, clusterNames: [east]}, {affinityName: b}]    | true
        """)
    void aClustersRescheduleTakesTheWorkloadsThatCouldReturn(String rule, String placement, boolean taken) {
        Binding binding = Samples.read(
                Binding.class,
                "{metadata: {name: web}, spec: {resource: {}, replicas: 2, clusters: [{name: west, replicas: 2}], placement: {%s}}}",
                placement);

        assertThat(Actions.mayMoveToOrFrom(binding, Samples.read(Cluster.class, "{metadata: {name: east}, spec: {}}")))
                .isEqualTo(taken);
    }
}
