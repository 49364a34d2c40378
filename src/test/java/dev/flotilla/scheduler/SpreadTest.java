package dev.flotilla.scheduler;

import static dev.flotilla.scheduler.Placements.AGGREGATED;
import static dev.flotilla.scheduler.Placements.DYNAMIC;
import static dev.flotilla.scheduler.Placements.NOW;
import static dev.flotilla.scheduler.Placements.STATIC;
import static dev.flotilla.scheduler.Placements.binding;
import static dev.flotilla.scheduler.Placements.cluster;
import static dev.flotilla.scheduler.Placements.fleet;
import static dev.flotilla.scheduler.Placements.reason;
import static dev.flotilla.scheduler.Placements.settle;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.work.Binding;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpreadTest {
    private static final List<String> GROUPINGS =
            List.of("spreadByField: region", "spreadByField: zone", "spreadByField: provider", "spreadByLabel: rack");

    private record Bound(int grouping, int fewest, int most) {}

    /** Compares with a look at every subset of six clusters. */
    @Test
    void boundsAreKeptWheneverTheyCanBe() {
        int placed = 0;
        for (int seed = 0; seed < 400; seed++) {
            var random = new Random(seed * 7919L);
            List<int[]> groups = IntStream.range(0, 6)
                    .mapToObj(ignored -> random.ints(GROUPINGS.size(), 0, 3).toArray())
                    .toList();
            List<Bound> bounds = random.ints(0, GROUPINGS.size())
                    .distinct()
                    .limit(1 + random.nextInt(3))
                    .mapToObj(grouping -> {
                        int fewest = 1 + random.nextInt(3);
                        return new Bound(grouping, fewest, fewest + random.nextInt(2));
                    })
                    .toList();
            int fewestClusters = 1 + random.nextInt(4);
            String constraints = bounds.stream()
                    .map(bound -> "{%s, minGroups: %d, maxGroups: %d}"
                            .formatted(GROUPINGS.get(bound.grouping()), bound.fewest(), bound.most()))
                    .collect(Collectors.joining(", "));
            String strategy = List.of("", STATIC + ", ").get(random.nextInt(2));
            Fleet fleet = Fleet.of(IntStream.range(0, groups.size())
                    .mapToObj(index -> member(index, groups.get(index)))
                    .toList());

            Binding result = settle(
                    binding(
                            60,
                            strategy + "spreadConstraints: [" + constraints + ", {minGroups: " + fewestClusters + "}]"),
                    fleet);

            Predicate<List<Integer>> keeps = chosen -> chosen.size() >= fewestClusters
                    && bounds.stream().allMatch(bound -> {
                        long used = chosen.stream()
                                .map(index -> groups.get(index)[bound.grouping()])
                                .distinct()
                                .count();
                        return used >= bound.fewest() && used <= bound.most();
                    });
            boolean possible = IntStream.range(1, 1 << groups.size())
                    .anyMatch(set -> keeps.test(IntStream.range(0, groups.size())
                            .filter(index -> (set >> index & 1) == 1)
                            .boxed()
                            .toList()));
            List<Integer> chosen = result.spec().clusters().stream()
                    .map(target -> Integer.valueOf(target.name().substring(1)))
                    .toList();
            assertThat(keeps.test(chosen)).as("seed %d: %s", seed, chosen).isEqualTo(possible);
            assertThat(reason(result)).as("seed %d", seed).isEqualTo(possible ? "Success" : "SchedulerError");
            placed += possible ? 1 : 0;
        }
        assertThat(placed).isBetween(200, 390);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        equal weights keep a limit on clusters | replicaScheduling: {}, spreadConstraints: [{maxGroups: 2}] | b=3 c=3
        the heaviest weights are chosen        | replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [a]}, weight: 2}, {targetCluster: {clusterNames: [b]}, weight: 1}]}}, spreadConstraints: [{maxGroups: 1}] | a=6
        a grouping's minimum outranks it       | spreadConstraints: [{spreadByField: zone, minGroups: 2}, {maxGroups: 1}] | b=6 c=6
        """)
    void chooses(String rule, String placement, String expected) {
        assertThat(settle(binding(6, placement), zoned("x", "x", "y")).spec().clusters())
                .isEqualTo(Flow.targets(expected));
    }

    @Test
    void aClusterInTwoZonesCountsForOne() {
        Binding placed = settle(
                binding(1, "spreadConstraints: [{spreadByField: zone, minGroups: 2}, {maxGroups: 1}]"),
                zoned("x", "x", "x, y"));
        assertThat(placed.spec().clusters()).isEqualTo(Flow.targets("b=1 c=1"));
    }

    @Test
    void runningCopiesMoveForABoundOnlyWhenTheyArePlacedAgain() {
        Binding placed = settle(
                binding(1, "spreadConstraints: [{spreadByField: zone, minGroups: 2}, {maxGroups: 2}]"),
                zoned("x", "x", "y"));
        Fleet rezoned = zoned("x", "y", "y");

        assertThat(settle(placed, rezoned).spec().clusters()).isEqualTo(Flow.targets("b=1 c=1"));
        assertThat(settle(placed.withSpec(placed.spec().withRescheduleTriggeredAt(NOW.plusSeconds(1))), rezoned)
                        .spec()
                        .clusters())
                .isEqualTo(Flow.targets("a=1 c=1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {STATIC, DYNAMIC, AGGREGATED, "spreadConstraints: [{maxGroups: 1}]"})
    void theClusterThatHoldsTheDataIsPreferred(String placement) {
        assertThat(settle(binding(1, placement), fleet("a=8 b=2 c=8").withDataIn(Set.of("b")))
                        .spec()
                        .clusters())
                .isEqualTo(Flow.targets("b=1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {STATIC, DYNAMIC, AGGREGATED})
    void anIndexedJobIsNotDivided(String placement) {
        Binding job = binding(6, placement);
        Binding indexed = job.withMetadata(job.metadata().withAnnotation(Annotations.INDIVISIBLE, "true"));
        assertThat(settle(indexed, fleet("a=4 b=4 c=6")).spec().clusters()).isEqualTo(Flow.targets("c=6"));
    }

    private static Fleet zoned(String first, String second, String third) {
        return Fleet.of(List.of(
                cluster("a", 10, "zones: [" + first + "]"),
                cluster("b", 20, "zones: [" + second + "]"),
                cluster("c", 30, "zones: [" + third + "]")));
    }

    private static Cluster member(int index, int[] groups) {
        Cluster cluster = cluster(
                "c" + index,
                100,
                "region: r%d, zones: [z%d], provider: p%d".formatted(groups[0], groups[1], groups[2]));
        return cluster.withMetadata(cluster.metadata().withLabel("rack", "k" + groups[3]));
    }
}
