package dev.flotilla.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.room.Demands;
import dev.flotilla.room.Members;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every cluster's totals say 100 cores, and every replica asks for one. */
class RoomPlacementTest {
    private static final String ONE_REGION =
            "spreadConstraints: [{spreadByField: region, minGroups: 1, maxGroups: 1}, {spreadByField: cluster, minGroups: 1, maxGroups: 1}]";
    private static final Fleet TOTALS = Placements.fleet("a=100 b=100 c=100");

    @Test
    void sharesFollowTheNodesAndTotalsStandWhereThereAreNone() {
        Binding placed = Placements.settle(
                Placements.binding(11, Placements.DYNAMIC), seen(TOTALS, Map.of("a", "500m; 500m", "b", "10")));
        assertThat(placed.spec().clusters()).isEqualTo(Flow.targets("b=1 c=10"));
    }

    @Test
    void oneThatFitsNowhereNamesTheResourceAndTheLargestNode() {
        Decision decision = Placements.PLACER.decide(
                Placements.binding(1, Placements.DYNAMIC),
                seen(TOTALS, Map.of("a", "500m", "b", "250m; 750m", "c", "100m")),
                List.of(),
                Placements.NOW);
        assertThat(decision.reason()).isEqualTo(Decision.UNSCHEDULABLE);
        assertThat(decision.message())
                .endsWith("cpu is short: a pod asks for 1, and the largest node, n1 in b, has 750m in all");
        assertThat(decision.account().clusters().get(0).detail()).contains("n0 in a, has 500m");
    }

    @Test
    void totalsNameTheResourceToo() {
        assertThat(Placements.PLACER
                        .decide(Placements.binding(400, Placements.DYNAMIC), TOTALS, List.of(), Placements.NOW)
                        .message())
                .endsWith("cpu is short: a pod asks for 1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                Placements.DYNAMIC,
                Placements.AGGREGATED,
                ONE_REGION,
                "spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]"
            })
    void runningCopiesStayWhenTheEstimateChanges(String placement) {
        Fleet regions = Fleet.of(Stream.of("a1", "a2", "b1", "b2")
                .map(name -> Placements.cluster(name, name.startsWith("a") ? 200 : 100, "region: " + name.charAt(0)))
                .toList());
        Binding placed = Placements.settle(Placements.binding(4, placement), regions);
        assertThat(placed.spec().target("a1")).isPresent();
        assertThat(Placements.settle(placed, seen(regions, Map.of("a1", "100m", "a2", "100m", "b1", "64", "b2", "64"))))
                .isEqualTo(placed);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        they go by room                     | replicaScheduling: {}                                     | 6 | 2 | a=1 b=6 c=5
        as many as fit                      | replicaScheduling: {}                                     | 1 | 1 | a=3 b=4 c=5
        nowhere, if none does               | replicaScheduling: {}                                     | 500m | 500m | ""
        to few clusters if it is Aggregated | replicaScheduling: {replicaDivisionPreference: Aggregated} | 6 | 9 | a=1 b=3 c=8
        not out of its affinity             | replicaScheduling: {}, clusterAffinity: {exclude: [b]}    | 6 | 2 | a=3 b=3 c=6
        not to a cluster without a weight   | replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [a, c]}, weight: 1}]}} | 6 | 2 | a=3 b=3 c=6
        """)
    void stuckReplicasFindRefuge(String rule, String placement, String inB, String inC, String expected) {
        Binding binding = Placements.binding(12, placement);
        binding = binding.withSpec(binding.spec().withClusters(Flow.targets("a=5 b=3 c=4")));
        Refuge refuge =
                Placements.PLACER.refuge(binding, seen(TOTALS, Map.of("a", "64", "b", inB, "c", inC)), List.of());
        assertThat(refuge.sharesWithout(new TreeMap<>(Map.of("a", 4)), cluster -> true)
                        .orElse(List.of()))
                .isEqualTo(Flow.targets(expected));
    }

    @Test
    void eachTargetListsTheComponentsAndFollowsTheirCounts() {
        Binding binding = Flow.read(
                Binding.class,
                "{metadata: {namespace: shop, name: job}, spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: job}, components: [{name: lead, replicas: 1}, {name: crew, replicas: 0}], placement: {clusterAffinity: {clusterNames: [a]}, replicaScheduling: {}}}}");
        Binding placed = Placements.settle(binding, TOTALS);
        assertThat(Json.text(placed.spec().clusters()))
                .isEqualTo(
                        "[{\"name\":\"a\",\"components\":[{\"name\":\"lead\",\"replicas\":1},{\"name\":\"crew\",\"replicas\":0}]}]");
        assertThat(Placements.settle(placed, TOTALS)).isEqualTo(placed);

        Binding grown = Placements.settle(
                placed.withSpec(placed.spec()
                        .withComponents(List.of(new Component("lead", 1, null), new Component("crew", 3, null)))),
                TOTALS);
        assertThat(grown.spec().clusters().get(0).components()).contains(new TargetCluster.Part("crew", 3));
    }

    private static Fleet seen(Fleet fleet, Map<String, String> nodes) {
        return fleet.withRooms(
                nodes.entrySet().stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, each -> Members.room(each.getValue()))),
                Demands.AS_BOUND);
    }
}
