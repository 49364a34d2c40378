package dev.flotilla.feature.failback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.scheduler.Fleet;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.testing.Samples;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Of eight replicas, east and west have four each. East has been unable to schedule some since {@link Samples#NOW}. */
class ReliefTest {
    private static final Instant DUE = Samples.NOW.plusSeconds(61);
    private static final RebalancePolicy.Unschedulable RULE = new RebalancePolicy.Unschedulable(60, 100);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        the stuck ones move              | Divided    | 3 | 1 | 9 | 0  | Moving  | east=1 west=7
        not a moment early               | Divided    | 3 | 1 | 9 | -1 | Waiting | east=4 west=4
        only as many as have room        | Divided    | 3 | 1 | 2 | 0  | Moving  | east=2 west=6
        none, without room               | Divided    | 3 | 1 | 0 | 0  | NoRoom  | east=4 west=4
        all of them, and the copy too    | Divided    | 4 | 0 | 9 | 0  | Moving  | west=8
        a rollout's surge is not a share | Divided    | 1 | 4 | 9 | 0  | Blocked | east=4 west=4
        a pod that runs is never taken   | Divided    | 0 | 3 | 9 | 0  | Blocked | east=4 west=4
        a full copy has nowhere to go    | Duplicated | 3 | 1 | 9 | 0  | Blocked | east=4 west=4
        """)
    void decides(String rule, String type, int spare, int ready, int room, int seconds, String reason, String shares) {
        Step step = decide(binding(type), spare, ready, room, Set.of(), DUE.plusSeconds(seconds));
        assertThat(step.reason()).isEqualTo(reason);
        assertThat(step.purpose()).isEqualTo(Purpose.RELIEF);
        assertThat(step.binding().spec().clusters()).isEqualTo(Flow.targets(shares));
    }

    @Test
    void replicasStayWithTheirData() {
        assertThat(decide(binding("Divided"), 3, 1, 9, Set.of("east"), DUE).message())
                .contains("it has data in east");
    }

    @Test
    void itKeepsAwayFromWhereAMoveHasJustFailed() {
        Binding failed = Absences.NONE.failed("west", DUE, "unhealthy").storedIn(binding("Divided"));
        Step step = decide(failed, 3, 1, 9, Set.of(), DUE.plusSeconds(59));
        assertThat(step.reason()).isEqualTo("BackingOff");
        assertThat(decide(failed, 3, 1, 9, Set.of(), step.due()).kind()).isEqualTo(Step.Kind.START);
    }

    @Test
    void theMoveIsOnRecordAndSoIsTheClusterThatCouldNotSchedule() {
        Binding moved = decide(binding("Divided"), 3, 1, 9, Set.of(), DUE).binding();
        assertThat(Return.on(moved).orElseThrow().from()).isEqualTo(Flow.targets("east=4 west=4"));
        assertThat(Absences.on(moved).failureIn("east")).isPresent();
    }

    private static Step decide(Binding binding, int spare, int ready, int room, Set<String> data, Instant now) {
        List<Cluster> clusters = Stream.of("east", "west")
                .map(name -> Samples.read(
                        Cluster.class,
                        "{metadata: {name: %s}, spec: {}, status: {conditions: [{type: Ready, status: 'True'}], resourceSummary: {allocatable: {pods: %d}}}}",
                        name,
                        room))
                .toList();
        List<Work> works = List.of(
                work(
                        "east",
                        ready,
                        "{reason: Unschedulable, pods: 3, spare: %d, since: '%s'}".formatted(spare, Samples.NOW)),
                work("west", 4, ""));
        return Relief.decide(
                binding,
                () -> new Placer(false).refuge(binding, Fleet.of(clusters).withDataIn(data), List.of()),
                RULE,
                works,
                name -> true,
                now);
    }

    private static Binding binding(String type) {
        return Samples.read(Binding.class, """
            metadata: {namespace: shop, name: web}
            spec:
              resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}
              replicas: 8
              clusters: [{name: east, replicas: 4}, {name: west, replicas: 4}]
              placement: {replicaScheduling: {replicaSchedulingType: %s}}
            status: {conditions: [{type: Scheduled, status: 'True'}]}
            """, type);
    }

    private static Work work(String cluster, int ready, String troubles) {
        return Samples.read(
                Work.class,
                "{metadata: {namespace: %s, name: web, annotations: {%s: '4'}}, spec: {}, status: {conditions: [{type: Applied, status: 'True'}], manifestStatuses: [{status: {readyReplicas: %d}, troubles: [%s]}]}}",
                Names.executionNamespace(cluster),
                Annotations.SHARE,
                ready,
                troubles);
    }
}
