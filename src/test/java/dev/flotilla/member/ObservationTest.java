package dev.flotilla.member;

import static dev.flotilla.testing.Samples.NOW;
import static dev.flotilla.testing.Samples.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.kube.client.Discovery;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObservationTest {
    private static final MemberSettings SETTINGS = new MemberSettings(
            Duration.ofSeconds(10), Duration.ofSeconds(30), Duration.ofSeconds(20), 1, Duration.ZERO);

    private static ClusterStatus status(String ready) {
        return read(ClusterStatus.class, """
                conditions: [%s]
                apiEnablements:
                  - {groupVersion: metrics.k8s.io/v1beta1, resources: [{name: pods, kind: PodMetrics}]}
                  - {groupVersion: old.example/v1, resources: [{name: olds, kind: Old}]}
                """, ready == null ? "" : "{type: Ready, status: '" + ready + "'}");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a short failure changes nothing           | True  | false | 29 | false | true
            a lasting one does                        | True  | false | 30 | false | false
            a restart does not shorten the wait       | True  | false | 0  | true  | true
            a short recovery changes nothing          | False | true  | 19 | false | false
            a lasting one does                        | False | true  | 20 | false | true
            good news after a start counts at once    | False | true  | 0  | true  | true
            a new cluster shows its failure at once   |       | false | 0  | true  | false
            """)
    void readyFollowsAfterItsThreshold(
            String rule, String before, boolean healthy, int seconds, boolean first, boolean expected) {
        var seen = new Observation(healthy, NOW.minusSeconds(seconds), first, "Why", "", "", "", null, null, NOW);
        assertThat(Condition.find(seen.applyTo(status(before), SETTINGS, NOW).conditions(), "Ready")
                        .orElseThrow()
                        .holds())
                .isEqualTo(expected);
    }

    @Test
    void aFailedOrPartialDiscoveryKeepsWhatItCouldNotSee() {
        var partial = new Discovery(
                List.of(new Discovery.Served(Kinds.POD, true, true, List.of())), Set.of("metrics.k8s.io/v1beta1"));
        assertThat(apisAfter(null)).containsExactly("metrics.k8s.io/v1beta1", "old.example/v1");
        assertThat(apisAfter(partial)).containsExactly("metrics.k8s.io/v1beta1", "v1");
    }

    private static List<String> apisAfter(Discovery discovery) {
        ClusterStatus status = new Observation(true, NOW, true, "Why", "", "", "", discovery, null, NOW)
                .applyTo(status("True"), SETTINGS, NOW);
        assertThat(Condition.find(status.conditions(), ClusterStatus.COMPLETE_API_ENABLEMENTS)
                        .orElseThrow()
                        .reason())
                .isEqualTo("Partial");
        return status.apiEnablements().stream()
                .map(ClusterStatus.ApiEnablement::groupVersion)
                .toList();
    }

    @Test
    void theNotReadyTaintFollowsReadyAndOthersAreKeptAndDated() {
        Cluster cluster =
                read(Cluster.class, "{metadata: {name: east}, spec: {taints: [{key: drain, effect: NoExecute}]}}");
        List<Taint> down = ClusterController.taints(cluster, status("False"), NOW);
        assertThat(down)
                .containsExactly(
                        new Taint("drain", "", "NoExecute", NOW), new Taint(Taint.NOT_READY, "", "NoSchedule", NOW));
        assertThat(ClusterController.taints(
                        cluster.withSpec(cluster.spec().withTaints(down)), status("True"), NOW.plusSeconds(9)))
                .containsExactly(down.get(0));
    }
}
