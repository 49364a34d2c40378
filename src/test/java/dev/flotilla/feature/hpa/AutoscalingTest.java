package dev.flotilla.feature.hpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.query.MetricsReport;
import dev.flotilla.testing.Samples;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/**
 * The cases of Kubernetes' page on horizontal pod autoscaling, with the pods spread over members. A member is written as
 * its pods' millicores: {@code ?} has no value, {@code ~} is starting, and a member {@code !} cannot be read. Each pod
 * requests 100.
 */
class AutoscalingTest {
    private static final String AVERAGE =
            "metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 100m}}}]";
    private static final String HALF =
            "metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]";
    private static final String AT_ONCE =
            "behavior: {scaleDown: {stabilizationWindowSeconds: 0}, scaleUp: {policies: [{type: Pods, value: 100, periodSeconds: 1}]}}";

    private Instant now = Samples.NOW;
    private History history;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        200m against 100m doubles it                       | average | 4  | 200 200 / 200 200            | 8
        50m against 100m halves it                         | average | 4  | 50 50 / 50 50                | 2
        the mean is over pods, and not over members        | average | 4  | 400 / 0 0 0                  | 4
        10% above is within the tolerance                  | average | 4  | 110 110 / 110 110            | 4
        so is 10% below                                    | average | 10 | 90 90 90 90 90 / 90 90 90 90 90 | 10
        11% above is not, and rounds up                    | average | 4  | 111 111 / 111 111            | 5
        utilisation is of the requests                     | half    | 3  | 100 / 100 100                | 6
        a pod without a value is busy on the way down      | average | 4  | 10 10 / 10 ?                 | 2
        and at 100% of its request                         | half    | 4  | 10 10 / 10 ?                 | 3
        but idle on the way up                             | average | 4  | 200 200 / 200 ?              | 6
        nothing is done if that turns the answer round     | average | 4  | 150 ? / 150 ?                | 4
        a starting pod is idle on the way up               | average | 4  | 140 140 / 140 ~              | 4
        and is left out on the way down                    | average | 4  | 50 50 / 50 ~                 | 2
        it stays above the minimum                         | average | 4  | 0 0 / 0 0                    | 1
        and below the maximum                              | average | 2  | 9000 / 9000                  | 100
        zero replicas turn it off                          | average | 0  | 900                          | 0
        an unreadable member never causes a scale-down     | average | 4  | 10 10 / !                    | 4
        nor does one whose pods all lack a value           | average | 4  | 10 10 10 / ?                 | 4
        but does not stop a scale-up                       | average | 4  | 300 300 / !                  | 6
        with none readable it stays                        | average | 4  | ! / !                        | 4
        busy pods never lower replicas that wait for room  | average | 9  | 200 200                      | 9
        idle ones never raise them during a move           | average | 2  | 80 80 / 80 80                | 2
        """)
    void followsThePodsOfAllMembers(String rule, String metric, int current, String members, int expected) {
        assertThat(decide((metric.equals("half") ? HALF : AVERAGE) + ", " + AT_ONCE, current, 1, members)
                        .replicas())
                .isEqualTo(expected);
    }

    @Test
    void aDuplicatedTemplateCountsEachReplicaOnceForEachCopy() {
        assertThat(decide(AVERAGE + ", " + AT_ONCE, 2, 2, "300 300 / 100 100").replicas())
                .isEqualTo(4);
    }

    @Test
    void withoutMetricsItAimsAtEightyPercentOfTheCpu() {
        Autoscaling.Outcome outcome = decide(AT_ONCE, 2, 1, "160 / 160");
        assertThat(outcome.replicas()).isEqualTo(4);
        assertThat(Json.text(outcome.observed())).contains("\"averageValue\":\"160m\",\"averageUtilization\":160");
    }

    @Test
    void aToleranceOfItsOwnHolds() {
        assertThat(decide(AVERAGE + ", behavior: {scaleUp: {tolerance: 0.05}}", 4, 1, "106 106 106 106")
                        .replicas())
                .isEqualTo(5);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        an external value is the same one everywhere | External | AverageValue | 100 | 100 | ''  | 10
        unless the autoscaler says to add them up    | External | AverageValue | 100 | 100 | sum | 20
        an object's values are added up              | Object   | AverageValue | 30  | 50  | ''  | 8
        a plain value scales the ready pods          | Object   | Value        | 10  | 10  | ''  | 8
        within the tolerance it stays                | External | AverageValue | 43  | 43  | ''  | 4
        """)
    void followsValuesOfTheWhole(
            String rule, String type, String goal, String east, String west, String annotation, int expected) {
        FederatedHpa autoscaler = autoscaler(
                "metrics: [{type: %s, %s: {describedObject: {kind: Ingress, name: web}, metric: {name: load}, target: {type: %s, value: 10, averageValue: 10}}}], %s"
                        .formatted(type, type.toLowerCase(Locale.ROOT), goal, AT_ONCE));
        autoscaler = new FederatedHpa(
                autoscaler.metadata().withAnnotation(Annotations.EXTERNAL_METRICS, annotation),
                autoscaler.spec(),
                null);
        var readings = new TreeMap<>(Map.of("east", whole(east), "west", whole(west)));
        assertThat(new Autoscaling(autoscaler, now)
                        .decide(4, 1, readings, History.starting(4, null, now))
                        .replicas())
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the greatest of several decides         | 20 | 70 | 7
        one that fails stops a scale-down       | 20 | '' | 4
        but not a scale-up                      | 90 | '' | 9
        """)
    void weighsSeveralMetrics(String rule, String first, String second, int expected) {
        String metric =
                "{type: External, external: {metric: {name: load}, target: {type: AverageValue, averageValue: 10}}}";
        List<MetricsReport.Sample> samples = Stream.of(first, second)
                .map(value -> value.isEmpty()
                        ? MetricsReport.Sample.failed("down")
                        : MetricsReport.Sample.of(new Quantity(value)))
                .toList();
        var readings = new TreeMap<>(Map.of("east", Reading.of(new MetricsReport(4, 4, samples))));
        assertThat(new Autoscaling(autoscaler("metrics: [%s, %s], %s".formatted(metric, metric, AT_ONCE)), now)
                        .decide(4, 1, readings, History.starting(4, null, now))
                        .replicas())
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        by default four pods or double, each 15 s  | ""                                                                                   | 1  | 60 | 15 | 5 10 20 40 60
        by default down only after five minutes    | ""                                                                                   | 10 | 2  | 100 | 10 10 10 2
        the policy that allows most is taken       | scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 4, periodSeconds: 60}, {type: Percent, value: 10, periodSeconds: 60}]} | 80 | 10 | 60 | 72 64 57 51 45 40 36 32
        or least                                   | scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Min, policies: [{type: Percent, value: 10, periodSeconds: 60}, {type: Pods, value: 5, periodSeconds: 60}]} | 55 | 10 | 60 | 50 45 40 36
        a period is not begun again within itself  | scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 4, periodSeconds: 60}]} | 20 | 1 | 30 | 16 16 12 12
        scaling down can be turned off             | scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Disabled}                   | 10 | 2  | 600 | 10 10
        a window for scaling up                    | scaleUp: {stabilizationWindowSeconds: 60}                                            | 2  | 4  | 30 | 2 2 4
        """)
    void keepsToItsBehavior(String rule, String behavior, int start, int needed, int seconds, String expected) {
        var seen = new ArrayList<Integer>();
        int current = start;
        while (seen.size() < expected.split(" ", -1).length) {
            current = decide(
                            AVERAGE + ", behavior: {" + behavior + "}",
                            current,
                            1,
                            needed * 100 + " 0".repeat(current - 1))
                    .replicas();
            seen.add(current);
            now = now.plusSeconds(seconds);
        }
        assertThat(seen.stream().map(String::valueOf).collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @Test
    void theWindowStartsAgainOnceAMemberCanBeReadAgain() {
        decide(AVERAGE, 4, 1, "10 10 / 10 10");
        now = now.plusSeconds(290);
        assertThat(Condition.find(decide(AVERAGE, 4, 1, "10 10 / !").conditions(), Autoscaling.COMPLETE)
                        .orElseThrow()
                        .message())
                .contains("m1: down");
        now = now.plusSeconds(290);
        assertThat(decide(AVERAGE, 4, 1, "10 10 / 10 10").replicas()).isEqualTo(4);
        now = now.plusSeconds(20);
        assertThat(decide(AVERAGE, 4, 1, "10 10 / 10 10").replicas()).isOne();
    }

    @Test
    void afterARestartThePeriodOfTheLastScalingIsUsedUp() {
        history = History.starting(4, now.minusSeconds(10), now);
        assertThat(decide(AVERAGE, 4, 1, "200 200 200 200").replicas()).isEqualTo(4);
        now = now.plusSeconds(5);
        assertThat(decide(AVERAGE, 4, 1, "200 200 200 200").replicas()).isEqualTo(8);
    }

    @Test
    void itsBoundsHoldWithoutAnyMetric() {
        assertThat(decide("minReplicas: 6", 4, 1, "!").replicas()).isEqualTo(6);
        assertThat(decide(AVERAGE, 500, 1, "!").replicas()).isEqualTo(100);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        metrics: [{type: Load}]                                                                                  | spec.metrics[0]: type must be
        metrics: [{type: Pods}]                                                                                  | pods is required
        metrics: [{type: Pods, pods: {metric: {name: a}, target: {type: Utilization, averageUtilization: 5}}}]   | target.type cannot be Utilization
        metrics: [{type: Pods, pods: {metric: {name: a}, target: {type: AverageValue, averageValue: 0}}}]        | above zero
        metrics: [{type: External, external: {metric: {name: '..'}, target: {type: Value, value: 1}}}]           | the metric's name
        metrics: [{type: External, external: {metric: {name: a/b}, target: {type: Value, value: 1}}}]            | the metric's name
        metrics: [{type: External, external: {metric: {name: a, selector: {matchLabels: {a: 'b,c'}}}, target: {type: Value, value: 1}}}] | term on a is malformed
        behavior: {scaleUp: {selectPolicy: Most}}                                                                | spec.behavior.scaleUp.selectPolicy
        behavior: {scaleDown: {stabilizationWindowSeconds: 3601}}                                                | spec.behavior.scaleDown.stabilizationWindowSeconds
        behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 0}]}}                            | periodSeconds
        """)
    void aBadSpecIsNamed(String spec, String expected) {
        assertThatThrownBy(() -> new Autoscaling(autoscaler(spec), now)).hasMessageContaining(expected);
    }

    private Autoscaling.Outcome decide(String spec, int current, int copies, String members) {
        FederatedHpa autoscaler = autoscaler(spec);
        Measure measure = Measure.of(Measure.wantedBy(autoscaler.spec())).get(0);
        var readings = new TreeMap<String, Reading>();
        for (String member : members.split("/", -1)) {
            readings.put("m" + readings.size(), reading(measure, member.strip()));
        }
        Autoscaling.Outcome outcome = new Autoscaling(autoscaler, now)
                .decide(current, copies, readings, history != null ? history : History.starting(current, null, now));
        history = outcome.history();
        return outcome;
    }

    private Reading reading(Measure measure, String member) {
        if (member.equals("!")) {
            return Reading.failed("down");
        }
        var pods = new ArrayList<ObjectNode>();
        var values = new HashMap<String, PodSamples.Value>();
        for (String usage : member.split(" +", -1)) {
            String name = "p" + pods.size();
            pods.add(PodSamplesTest.pod(
                    name,
                    usage.equals("~") ? "Pending" : "Running",
                    "True",
                    now.minusSeconds(900),
                    now.minusSeconds(890)));
            if (usage.matches("[0-9]+")) {
                values.put(name, new PodSamples.Value(new BigDecimal(usage).movePointLeft(3), now, Duration.ZERO));
            }
        }
        return Reading.of(
                new MetricsReport(pods.size(), pods.size(), List.of(PodSamples.of(measure, pods, values, now))));
    }

    private static Reading whole(String value) {
        return Reading.of(new MetricsReport(2, 2, List.of(MetricsReport.Sample.of(new Quantity(value)))));
    }

    private static FederatedHpa autoscaler(String spec) {
        return Samples.read(
                FederatedHpa.class,
                "{metadata: {name: web}, spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 100, %s}}",
                spec);
    }
}
