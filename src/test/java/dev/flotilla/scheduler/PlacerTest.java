package dev.flotilla.scheduler;

import static dev.flotilla.Flow.targets;
import static dev.flotilla.scheduler.Placements.AGGREGATED;
import static dev.flotilla.scheduler.Placements.DYNAMIC;
import static dev.flotilla.scheduler.Placements.NOW;
import static dev.flotilla.scheduler.Placements.PLACER;
import static dev.flotilla.scheduler.Placements.STATIC;
import static dev.flotilla.scheduler.Placements.binding;
import static dev.flotilla.scheduler.Placements.cluster;
import static dev.flotilla.scheduler.Placements.fleet;
import static dev.flotilla.scheduler.Placements.reason;
import static dev.flotilla.scheduler.Placements.scaled;
import static dev.flotilla.scheduler.Placements.settle;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.room.Units;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlacerTest {
    private static final String TERMS =
            "clusterAffinities: [{affinityName: main, clusterNames: [a]}, {affinityName: spare, clusterNames: [b]}], ";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            duplicated ignores capacity    | 9  | clusterAffinity: {exclude: [c]}                     | a=9 b=9     | Success
            equal weights by default       | 9  | STATIC                                              | a=3 b=3 c=3 | Success
            unlisted clusters get nothing  | 9  | replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [a]}, weight: 2}, {targetCluster: {clusterNames: [b]}, weight: 1}]}} | a=6 b=3 | Success
            dynamic follows free room      | 7  | DYNAMIC                                             | a=1 b=2 c=4 | Success
            aggregated uses the fewest     | 9  | AGGREGATED                                          | b=3 c=6     | Success
            nothing is placed partially    | 15 | DYNAMIC                                             |             | Unschedulable
            zero replicas have no copy     | 0  | STATIC                                              |             | Success
            maxGroups takes the roomiest   | 2  | spreadConstraints: [{maxGroups: 2}]                 | b=2 c=2     | Success
            omitted maxGroups is unlimited | 2  | spreadConstraints: [{minGroups: 2}]                 | a=2 b=2 c=2 | Success
            too few clusters to spread on  | 2  | spreadConstraints: [{minGroups: 4}]                 |             | SchedulerError
            a missing field rejects        | 2  | spreadConstraints: [{spreadByField: region}, {}]    |             | NoClusterFit
            early tiers fill first         | 5  | DYNAMIC, clusterAffinities: [{affinityName: own, clusterNames: [a], overflowAffinities: [{affinityName: rent, clusterNames: [c]}]}] | a=2 c=3 | Success
            """)
    void places(String rule, int replicas, String placement, String expected, String reason) {
        String yaml =
                placement.replace("STATIC", STATIC).replace("DYNAMIC", DYNAMIC).replace("AGGREGATED", AGGREGATED);
        Binding placed = settle(binding(replicas, yaml), fleet("a=2 b=4 c=8"));
        assertThat(placed.spec().clusters()).isEqualTo(targets(expected));
        assertThat(reason(placed)).isEqualTo(reason);
    }

    @Test
    void emptySharesCanBeKept() {
        assertThat(new Placer(true)
                        .decide(binding(1, STATIC), fleet("a=1 b=1"), List.of(), NOW)
                        .binding()
                        .spec()
                        .clusters())
                .isEqualTo(targets("a=1 b=0"));
    }

    @Test
    void dividedReplicasStayUntilARescheduleIsAskedFor() {
        Binding placed = settle(binding(4, DYNAMIC), fleet("a=4"));
        Fleet grown = fleet("a=0 b=4");
        assertThat(settle(placed, grown)).isEqualTo(placed);

        Binding moved = settle(placed.withSpec(placed.spec().withRescheduleTriggeredAt(NOW.plusSeconds(60))), grown);
        assertThat(moved.spec().clusters()).isEqualTo(targets("a=2 b=2"));
        assertThat(settle(moved, fleet("a=0 b=40")))
                .as("a request from the future is served once")
                .isEqualTo(moved);
    }

    @Test
    void scalingMovesAsLittleAsItCan() {
        Binding placed = settle(binding(6, DYNAMIC), fleet("a=4 b=2"));
        assertThat(settle(scaled(placed, 8), fleet("a=0 b=0 c=9")).spec().clusters())
                .isEqualTo(targets("a=4 b=2 c=2"));
        assertThat(settle(scaled(placed, 3), fleet("a=0 b=0 c=9")).spec().clusters())
                .isEqualTo(targets("a=2 b=1"));
    }

    @Test
    void anEditThatFitsNothingKeepsTheCopies() {
        Binding placed = settle(binding(2, "clusterAffinity: {clusterNames: [a]}"), fleet("a=1"));
        Placement typo =
                binding(2, "clusterAffinity: {clusterNames: [aa]}").spec().placement();
        Binding edited = settle(placed.withSpec(placed.spec().withPlacement(typo)), fleet("a=1"));
        assertThat(reason(edited)).isEqualTo("NoClusterFit");
        assertThat(edited.spec().clusters()).isEqualTo(targets("a=2"));
        assertThat(edited.metadata()).isEqualTo(placed.metadata());
        assertThat(settle(edited, fleet("b=1")).spec().clusters())
                .as("but not on a cluster that is gone")
                .isEmpty();
    }

    @Test
    void aRelabelledClusterLosesItsCopy() {
        Binding placed =
                settle(binding(2, "clusterAffinity: {labelSelector: {matchLabels: {env: prod}}}"), fleet("a=1"));
        Cluster a = cluster("a", 1, "");
        Binding left =
                settle(placed, Fleet.of(List.of(a.withMetadata(a.metadata().withLabel("env", "test")))));
        assertThat(left.spec().clusters()).isEmpty();
        assertThat(settle(left, fleet("a=1")).spec().clusters()).isEqualTo(targets("a=2"));
    }

    @Test
    void aTerminatingClusterIsDroppedEvenIfNothingReplacesIt() {
        Binding placed = settle(binding(4, DYNAMIC), fleet("a=2 b=2"));
        Cluster b = cluster("b", 9, "");
        Binding left = settle(
                placed,
                Fleet.of(
                        List.of(cluster("a", 0, ""), b.withMetadata(b.metadata().withDeletionTimestamp(NOW)))));
        assertThat(left.spec().clusters()).isEqualTo(targets("a=2"));
        assertThat(reason(left)).isEqualTo("Unschedulable");
    }

    @Test
    void aTaintKeepsNewCopiesOutAndRunningOnesIn() {
        Fleet tainted =
                Fleet.of(List.of(cluster("a", 1, "taints: [{key: full, effect: NoSchedule}]"), cluster("b", 1, "")));
        assertThat(settle(binding(1, ""), tainted).spec().clusters()).isEqualTo(targets("b=1"));
        assertThat(settle(settle(binding(1, ""), fleet("a=1")), tainted).spec().clusters())
                .isEqualTo(targets("a=1 b=1"));
        assertThat(PLACER.decide(binding(1, ""), tainted, List.of(), NOW)
                        .account()
                        .clusters()
                        .get(0))
                .isEqualTo(new Account.Entry(
                        "a", Account.Verdict.REJECTED, Filter.TAINT, 0, "its taint full:NoSchedule is not tolerated"));
    }

    @Test
    void anEvictingClusterIsNoCandidate() {
        Binding binding = binding(2, STATIC);
        var evicting =
                binding.spec().withGracefulEvictionTasks(List.of(Flow.read(EvictionTask.class, "{fromCluster: a}")));
        assertThat(settle(binding.withSpec(evicting), fleet("a=9 b=9")).spec().clusters())
                .isEqualTo(targets("b=2"));
    }

    @Test
    void aLaterTermHoldsUntilItFailsOrARescheduleIsAskedFor() {
        Binding spare = settle(binding(2, TERMS), fleet("b=9"));
        assertThat(spare.status().schedulerObservingAffinityName()).isEqualTo("spare");
        assertThat(settle(spare, fleet("a=9 b=9"))).isEqualTo(spare);
        assertThat(settle(spare, fleet("a=9")).spec().clusters()).isEqualTo(targets("a=2"));
        Binding asked = spare.withSpec(spare.spec().withRescheduleTriggeredAt(NOW.plusSeconds(1)));
        assertThat(settle(asked, fleet("a=9 b=9")).spec().clusters()).isEqualTo(targets("a=2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", STATIC})
    void aCrashBeforeTheStatusWriteMovesNothing(String strategy) {
        Binding spare = settle(binding(2, TERMS + strategy), fleet("b=9"));
        Binding written = spare.withMetadata(spare.metadata().withGeneration(2));
        BindingStatus stale =
                spare.status().withSchedulerObservingAffinityName("main").withSchedulerObservedGeneration(1);
        for (BindingStatus status : List.of(BindingStatus.EMPTY, stale)) {
            Binding resumed = settle(written.withStatus(status), fleet("a=9 b=9"));
            assertThat(resumed.spec()).isEqualTo(spare.spec());
            assertThat(resumed.status().schedulerObservingAffinityName()).isEqualTo("spare");
        }
    }

    @Test
    void aBindingThatKarmadaPlacedNeedsNoWrite() {
        Binding binding = binding(2, "replicaScheduling: {replicaSchedulingType: Duplicated}, clusterAffinity: {}");
        Binding theirs = new Binding(
                binding.metadata()
                        .withAnnotation(
                                Annotations.APPLIED_PLACEMENT,
                                "{\"replicaScheduling\": {\"replicaSchedulingType\": \"Duplicated\"}, \"clusterAffinity\": {}}"),
                binding.spec().withClusters(targets("b=2 a=2")),
                BindingStatus.EMPTY
                        .withLastScheduledTime(NOW.minusSeconds(9))
                        .withConditions(
                                List.of(Condition.of(BindingStatus.SCHEDULED, true, "Success", "their words", NOW))));
        assertThat(settle(theirs, fleet("a=1 b=1"))).isEqualTo(theirs);
    }

    @ParameterizedTest
    @CsvSource({"app=x, '', b=1", "'', app=x, a=1 c=1", "app=y, '', a=1 b=1 c=1"})
    void workloadsAttractAndRepelTheirGroup(String affinity, String antiAffinity, String expected) {
        Binding binding = binding(1, "");
        Binding peer = new Binding(
                Meta.named(new Key("shop", "db")),
                binding.spec()
                        .withClusters(targets("b=1"))
                        .withWorkloadAffinityGroups(new BindingSpec.AffinityGroups("app=x", "app=x")),
                null);
        Binding grouped = binding.withSpec(
                binding.spec().withWorkloadAffinityGroups(new BindingSpec.AffinityGroups(affinity, antiAffinity)));
        assertThat(PLACER.decide(grouped, fleet("a=1 b=1 c=1"), List.of(peer), NOW)
                        .binding()
                        .spec()
                        .clusters())
                .isEqualTo(targets(expected));
    }

    @Test
    void componentsGoWholeToAClusterThatFitsThemAll() {
        Binding binding = binding(0, AGGREGATED + ", spreadConstraints: [{maxGroups: 1}]");
        Component part = Flow.read(
                Component.class, "{name: part, replicas: 2, replicaRequirements: {resourceRequest: {cpu: 1500m}}}");
        Binding several =
                binding.withSpec(binding.spec().withReplicaRequirements(null).withComponents(List.of(part, part)));
        assertThat(settle(several, fleet("a=5 b=6")).spec().shares()).isEqualTo(Map.of("b", 0));
        assertThat(reason(settle(several, fleet("a=5 b=5")))).isEqualTo("SchedulerError");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            what is in use is taken off | {cpu: 500m} | allocatable: {pods: 99, cpu: 4}, allocated: {cpu: 1}, allocating: {cpu: 600m} | 4
            pods are a limit too        | {cpu: 1m}   | allocatable: {pods: 9, cpu: 4}, allocated: {pods: 2}                          | 7
            a missing resource          | {gpu: 1}    | allocatable: {pods: 9, cpu: 4}                                                | 0
            overcommitted               | {cpu: 1}    | allocatable: {pods: 9, cpu: 4}, allocated: {cpu: 5}                           | 0
            huge figures saturate       | {cpu: 1m}   | allocatable: {pods: 9E, cpu: 9E}                                              | 2147483647
            a malformed figure          | {cpu: 1}    | allocatable: {pods: 9, cpu: lots}                                             | 0
            models count whole nodes    | {cpu: 3}    | allocatable: {pods: 99, cpu: 99}, allocatableModelings: [{grade: 1, count: 5}] | 5
            """)
    void countsFreeReplicas(String rule, String request, String summary, int expected) {
        Cluster cluster = Flow.read(
                Cluster.class,
                "{metadata: {name: a}, spec: {resourceModels: [{grade: 1, ranges: [{name: cpu, min: 4, max: 8}]}]},"
                        + "status: {resourceSummary: {" + summary + "}}}");
        var requirements = Flow.read(ReplicaRequirements.class, "{resourceRequest: " + request + "}");
        assertThat(Capacity.of(cluster).replicas(Units.of(requirements.resourceRequest())))
                .isEqualTo(expected);
    }

    @Test
    void choosingHalfOfManyRegionsDoesNotListTheSubsets() {
        Fleet fleet = Fleet.of(IntStream.range(0, 80)
                .mapToObj(number -> cluster("c" + number, 9, "region: r" + number))
                .toList());
        assertThat(settle(binding(1, "spreadConstraints: [{spreadByField: region, minGroups: 40}, {}]"), fleet)
                        .spec()
                        .clusters())
                .hasSize(40);
    }
}
