package dev.flotilla.feature.hpa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.query.MetricsReport;
import dev.flotilla.testing.Samples;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class PodSamplesTest {
    private static final Instant NOW = Samples.NOW;
    private static final ObjectNode SPEC = Flow.tree("{containers: [{name: app, resources: {requests: {cpu: 100m}}}]}");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a young pod that is not ready is starting         | cpu    | False | 60  | 60  | 0
        so is one measured partly before it was ready     | cpu    | True  | 60  | 20  | 0
        but not one measured since                        | cpu    | True  | 60  | 40  | 1
        an old one that has never been ready is           | cpu    | False | 900 | 890 | 0
        one that turned unready later still counts        | cpu    | False | 900 | 100 | 1
        only CPU is judged like this                      | memory | False | 60  | 60  | 1
        """)
    void startingPodsAreSetAside(String rule, String resource, String ready, int age, int changed, int measured) {
        ObjectNode pod = pod("a", "Running", ready, NOW.minusSeconds(age), NOW.minusSeconds(changed));
        MetricsReport.Sample sample = PodSamples.of(
                measure(resource, "", Measure.Goal.AVERAGE_VALUE),
                List.of(pod),
                Map.of("a", new PodSamples.Value(BigDecimal.ONE, NOW, Duration.ofSeconds(30))),
                NOW);
        assertThat(List.of(sample.measured().pods(), sample.unready().pods())).containsExactly(measured, 1 - measured);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        sidecars count, and other init containers do not | ""   | initContainers: [{name: side, restartPolicy: Always, resources: {requests: {cpu: 50m}}}, {name: init, resources: {requests: {cpu: 9}}}] | 150m
        a container's metric is of its own request       | side | initContainers: [{name: side, restartPolicy: Always, resources: {requests: {cpu: 50m}}}] | 50m
        the pod's own request comes first                | ""   | resources: {requests: {cpu: 2}}                       | 2
        without a request there is no utilisation        | ""   | initContainers: [{name: side, restartPolicy: Always}] | ""
        """)
    void requestsAreSummed(String rule, String container, String spec, String expected) {
        ObjectNode pod = pod("a", "Running", "True", NOW, NOW);
        pod.withObjectProperty("spec").setAll(Flow.tree("{" + spec + "}"));
        MetricsReport.Sample sample =
                PodSamples.of(measure("cpu", container, Measure.Goal.UTILIZATION), List.of(pod), Map.of(), NOW);
        assertThat(sample.problem().isEmpty() ? sample.missing().requests().toString() : "")
                .isEqualTo(expected);
    }

    @Test
    void podsThatAreLeavingOrHaveFailedDoNotCount() {
        assertThat(Stream.of(
                                "{metadata: {deletionTimestamp: now}}",
                                "{status: {phase: Failed}}",
                                "{status: {phase: Pending}}")
                        .map(pod -> PodSamples.isActive(Flow.tree(pod))))
                .containsExactly(false, false, true);
    }

    static ObjectNode pod(String name, String phase, String ready, Instant started, Instant changed) {
        ObjectNode pod = Json.object().set("spec", SPEC.deepCopy());
        pod.putObject("metadata").put("name", name);
        pod.putObject("status")
                .put("phase", phase)
                .put("startTime", started.toString())
                .putArray("conditions")
                .addObject()
                .put("type", "Ready")
                .put("status", ready)
                .put("lastTransitionTime", changed.toString());
        return pod;
    }

    private static Measure measure(String resource, String container, Measure.Goal goal) {
        return new Measure(Measure.Source.RESOURCE, resource, container, null, null, goal, BigDecimal.ONE);
    }
}
