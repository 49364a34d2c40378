package dev.flotilla.status;

import static dev.flotilla.testing.Samples.NOW;
import static dev.flotilla.testing.Samples.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregationTest {
    private static final RawJson RUNNING = RawJson.of(Samples.yaml("phase: Running"));
    private static final Binding BINDING = read(Binding.class, """
            metadata: {namespace: shop, name: x}
            spec: {resource: {apiVersion: v1, kind: Pod, namespace: shop, name: x}, clusters: [{name: east}, {name: west}]}
            """);

    /** A name that ends in "!" is a cluster that refused the object. */
    private static List<Work> works(String clusters) {
        return Stream.of(clusters.split(" ", -1))
                .map(name -> read(Work.class, """
                metadata: {namespace: karmada-es-%s, name: x}
                spec: {workload: {manifests: [{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: x}}]}}
                status:
                  conditions: [{type: Applied, status: '%s', message: why}]
                  manifestStatuses: [{health: Healthy, status: {phase: Running}}]
                """, name.replace("!", ""), name.endsWith("!") ? "False" : "True"))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "west east,true,Applied in every cluster.",
        "east,false,Not applied in west.",
        "east west!,false,Not applied in west.",
        "east west north,false,A copy is still held in north."
    })
    void fullyAppliedMeansExactlyTheExpectedClusters(String clusters, boolean holds, String message) {
        Condition condition =
                Aggregation.of(BINDING, works(clusters), NOW).conditions().get(0);
        assertThat(condition.holds()).isEqualTo(holds);
        assertThat(condition.message()).isEqualTo(message);
    }

    @Test
    void aRefusedCopyReportsItsStatusButIsNeitherAppliedNorHealthy() {
        Binding reported = BINDING.withStatus(Aggregation.of(BINDING, works("west!"), NOW));
        assertThat(Aggregation.reportsFor(reported, cluster -> true))
                .containsExactly(
                        new MemberStatus("east", null, false, "", Health.UNKNOWN),
                        new MemberStatus("west", RUNNING, false, "why", Health.UNKNOWN));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            why | UNKNOWN   | {replicas: 2}
            why | UNHEALTHY | {replicas: 2, phase: Any, resourceTemplateGeneration: 3}
            ''  | HEALTHY   | {replicas: 2, phase: Any, resourceTemplateGeneration: 3}
            """)
    void aShippedScriptSeesNoSuccessOfARefusedCopy(String refusal, Health health, String seen) {
        RawJson status = RawJson.of(Samples.yaml("{replicas: 2, phase: Any, resourceTemplateGeneration: 3}"));
        var report = new MemberStatus("east", status, refusal.isEmpty(), refusal, health);
        assertThat(Aggregation.withoutOldSuccess(report).status()).isEqualTo(RawJson.of(Samples.yaml(seen)));
    }

    @Test
    void whatAnUnreachableClusterLastReportedProvesNothing() {
        Binding reported = BINDING.withStatus(Aggregation.of(BINDING, works("east west"), NOW));
        assertThat(Aggregation.reportsFor(reported, "east"::equals))
                .containsExactly(
                        new MemberStatus("east", RUNNING, true, "", Health.HEALTHY),
                        new MemberStatus("west", RUNNING, false, "", Health.UNKNOWN));
    }

    @Test
    void aggregatingAgainLaterChangesNothing() {
        BindingStatus first = Aggregation.of(BINDING, works("east west"), NOW);
        assertThat(Aggregation.of(BINDING.withStatus(first), works("east west"), NOW.plusSeconds(60)))
                .isEqualTo(first);
    }
}
