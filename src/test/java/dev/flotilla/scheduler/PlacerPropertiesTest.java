package dev.flotilla.scheduler;

import static dev.flotilla.scheduler.Placements.AGGREGATED;
import static dev.flotilla.scheduler.Placements.DYNAMIC;
import static dev.flotilla.scheduler.Placements.NOW;
import static dev.flotilla.scheduler.Placements.PLACER;
import static dev.flotilla.scheduler.Placements.STATIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.TargetCluster;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each seed takes one binding through random scalings, reschedules and changes of the fleet. */
class PlacerPropertiesTest {
    private static final List<Step> STEPS = new ArrayList<>();

    private record Step(int seed, Fleet fleet, Decision decision, Binding after, int maxGroups) {}

    @BeforeAll
    static void simulate() {
        for (int seed = 0; seed < 600; seed++) {
            var random = new Random(seed * 7919L);
            String strategy =
                    List.of("workloadAffinity: {}", STATIC, DYNAMIC, AGGREGATED).get(random.nextInt(4));
            int most = random.nextBoolean() ? 1 + random.nextInt(4) : 0;
            String regions = random.nextBoolean()
                    ? ""
                    : ", {spreadByField: region, minGroups: " + Math.min(most, 1 + random.nextInt(2)) + "}";
            String spread = most == 0
                    ? ""
                    : ", spreadConstraints: [{minGroups: " + (1 + random.nextInt(most)) + ", maxGroups: " + most + "}"
                            + regions + "]";
            String terms = random.nextBoolean()
                    ? ""
                    : ", clusterAffinities: [{affinityName: few, clusterNames: [c0, c1, c2]}, {affinityName: rest, exclude: [c0]}]";
            Binding binding = Placements.binding(1, strategy + spread + terms);
            for (int step = 0; step < 5; step++) {
                Instant now = NOW.plusSeconds(10L * step);
                binding = Placements.scaled(
                        binding, random.nextBoolean() ? binding.spec().replicas() : random.nextInt(30));
                if (random.nextInt(5) == 0) {
                    binding = binding.withSpec(binding.spec().withRescheduleTriggeredAt(now));
                }
                Fleet fleet = fleet(random);
                Decision decision = PLACER.decide(binding, fleet, List.of(), now);
                binding = decision.binding().withStatus(decision.applyTo(binding.status()));
                STEPS.add(new Step(seed, fleet, decision, binding, most));
            }
        }
    }

    @Test
    void sharesAddUpToTheReplicas() {
        assertThat(STEPS.stream().filter(step -> step.decision().placed()))
                .hasSizeGreaterThan(1500)
                .allSatisfy(step -> {
                    BindingSpec spec = step.after().spec();
                    int copies =
                            spec.placement().divided() ? 1 : spec.clusters().size();
                    assertThat(spec.clusters().stream()
                                    .mapToInt(TargetCluster::replicas)
                                    .sum())
                            .as("seed %d", step.seed())
                            .isEqualTo(copies * spec.replicas());
                });
    }

    @Test
    void noRescaleExceedsMaxGroups() {
        assertThat(STEPS.stream().filter(step -> step.maxGroups() > 0))
                .hasSizeGreaterThan(500)
                .allSatisfy(step -> assertThat(step.after().spec().clusters())
                        .as("seed %d", step.seed())
                        .hasSizeLessThanOrEqualTo(step.maxGroups()));
    }

    @Test
    void decidingTwiceChangesNothing() {
        for (Step step : STEPS) {
            Decision again = PLACER.decide(step.after(), step.fleet(), List.of(), NOW.plusSeconds(999));
            assertThat(again.binding()).as("seed %d", step.seed()).isEqualTo(step.after());
            assertThat(again.applyTo(step.after().status()))
                    .as("seed %d", step.seed())
                    .isEqualTo(step.after().status());
        }
    }

    @Test
    void theAccountNamesTheClustersThatWereChosen() {
        for (Step step : STEPS) {
            assertThat(step.decision().account().clusters().stream()
                            .filter(entry -> entry.verdict() == Account.Verdict.CHOSEN)
                            .map(entry -> new TargetCluster(entry.cluster(), entry.replicas())))
                    .as("seed %d", step.seed())
                    .containsExactlyInAnyOrderElementsOf(step.after().spec().clusters());
        }
    }

    private static final List<Cluster> POOL = IntStream.range(0, 8 * 12)
            .mapToObj(number -> Placements.cluster(
                    "c" + number % 8,
                    number * 7 % 17,
                    "region: r" + number % 8 % 3
                            + (number % 7 == 0 ? ", taints: [{key: full, effect: NoSchedule}]" : "")))
            .toList();

    private static Fleet fleet(Random random) {
        return Fleet.of(IntStream.range(0, 8)
                .filter(name -> random.nextInt(6) > 0)
                .mapToObj(name -> POOL.get(name + 8 * random.nextInt(12)))
                .toList());
    }
}
