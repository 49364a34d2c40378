package dev.flotilla.feature.failback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.scheduler.Decision;
import dev.flotilla.scheduler.Fleet;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.scheduler.Preference;
import dev.flotilla.testing.Samples;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** A workload of four replicas has been evicted from east to west, and east has recovered. */
class FailbackTest {
    private static final Placer PLACER = new Placer(false);
    private static final Instant LIFTED = Samples.NOW;
    private static final Instant PROVEN = LIFTED.plusSeconds(60);
    private static final RebalancePolicy.Failback RULE = new RebalancePolicy.Failback(60, 100);
    private static final String DYNAMIC = "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}";
    private static final String TERMS =
            "clusterAffinities: [{affinityName: home, clusterNames: [east]}, {affinityName: spare, clusterNames: [west]}]";
    private static final Map<String, String> PLACEMENTS = Map.of(
            "static",
            "replicaScheduling: {}",
            "dynamic",
            DYNAMIC,
            "aggregated",
            "replicaScheduling: {replicaDivisionPreference: Aggregated}",
            "terms",
            TERMS,
            "dynamic terms",
            TERMS + ", " + DYNAMIC,
            "overflow",
            "clusterAffinities: [{affinityName: all, clusterNames: [east], overflowAffinities: [{affinityName: more, clusterNames: [west]}]}], "
                    + DYNAMIC,
            "one of two",
            "spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]",
            "one by weight",
            "spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}], replicaScheduling: {weightPreference: {staticWeightList: ["
                    + "{targetCluster: {clusterNames: [east]}, weight: 2}, {targetCluster: {clusterNames: [west]}, weight: 1}]}}");

    private Cluster east = recovered(cluster("east", 10));
    private Cluster west = recovered(cluster("west", 10));
    private Set<String> data = Set.of();

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            weights are restored                     | static        | true  | east=2 west=2
            even if the policy came after the outage | static        | false | east=2 west=2
            an earlier term is taken up again        | terms         | false | east=4
            room decides after a recovery            | dynamic       | true  | east=2 west=2
            but not by itself                        | dynamic       | false | west=4
            nor does room for an earlier term        | dynamic terms | false | west=4
            which a recovery does bring back         | dynamic terms | true  | east=4
            overflow ends after a recovery           | overflow      | true  | east=4
            but not for room alone                   | overflow      | false | west=4
            equals are not preferred                 | one of two    | true  | west=4
            a greater weight is                      | one by weight | true  | east=4
            """)
    void returnsToWhatIsPreferred(String rule, String placement, boolean wasAway, String expected) {
        Binding binding = inWest(placement);
        Binding noted =
                Absences.NONE.withAway(wasAway ? List.of("east") : List.of()).storedIn(binding);
        assertThat(depart(noted, PROVEN).binding().spec().clusters()).isEqualTo(Flow.targets(expected));
    }

    @Test
    void noChangeOfCapacityMovesAnything() {
        var random = new SplittableRandom(1);
        for (int round = 0; round < 300; round++) {
            east = recovered(cluster("east", random.nextInt(12)));
            west = recovered(cluster("west", 4 + random.nextInt(12)));
            Binding placed = placed(
                    binding(new TreeMap<>(PLACEMENTS).keySet().stream().toList().get(round % PLACEMENTS.size())),
                    east,
                    west);
            east = recovered(cluster("east", random.nextInt(40)));
            west = recovered(cluster("west", random.nextInt(40)));
            assertThat(depart(placed, PROVEN).binding()).isEqualTo(placed);
        }
    }

    @Test
    void aRecoveryThatBringsNoRoomIsWeighedOnce() {
        east = recovered(cluster("east", 0));
        Binding weighed = depart(Absences.NONE.withAway(List.of("east")).storedIn(inWest("dynamic")), PROVEN)
                .binding();
        east = recovered(cluster("east", 50));
        assertThat(depart(weighed, PROVEN).kind()).isEqualTo(Step.Kind.STAY);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a taint starts the wait again        | ''                                                             | 90
            a tolerated one does not             | {key: brief, operator: Exists}                                 | 60
            unless the toleration runs out       | {key: brief, operator: Exists, effect: NoExecute, tolerationSeconds: 900} | 90
            """)
    void waitsForAnUnbrokenTime(String rule, String toleration, int seconds) {
        east = withTaints(east, LIFTED.plusSeconds(20), new Taint("brief", "", Taint.NO_EXECUTE, null));
        east = withTaints(east, LIFTED.plusSeconds(30));
        Binding binding = placed(
                Flow.read(Binding.class, text("replicaScheduling: {}, clusterTolerations: [" + toleration + "]")),
                west);

        Step early = depart(binding, LIFTED.plusSeconds(seconds - 1));
        assertThat(early.reason()).isEqualTo("Waiting");
        assertThat(early.due()).isEqualTo(LIFTED.plusSeconds(seconds));
        assertThat(depart(binding, LIFTED.plusSeconds(seconds)).kind()).isEqualTo(Step.Kind.START);
    }

    @Test
    void itStaysWithItsData() {
        data = Set.of("west");
        Step step = depart(inWest("static"), PROVEN);
        assertThat(step.kind()).isEqualTo(Step.Kind.STAY);
        assertThat(step.message()).contains("it has data in west");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            failover: {cluster: {purgeMode: Directly}}                  | stop before it starts
            suspension: {dispatchingOnClusters: {clusterNames: [east]}} | dispatch to east is suspended
            """)
    void itIsBlocked(String spec, String why) {
        ObjectNode tree = Json.tree(inWest("static"));
        tree.withObjectProperty("spec").setAll(Flow.tree("{" + spec + "}"));
        Step step = depart(Json.read(tree, Binding.class), PROVEN);
        assertThat(step.kind()).isEqualTo(Step.Kind.STAY);
        assertThat(step.message()).contains(why);
    }

    @ParameterizedTest
    @CsvSource({
        "apps/v1, Deployment, true",
        "batch/v1, Job, false",
        "v1, Pod, false",
        "v1, PersistentVolumeClaim, false"
    })
    void workAndDataAreNotMoved(String apiVersion, String kind, boolean movable) {
        String text = text("").replace("apps/v1", apiVersion).replace("Deployment", kind);
        assertThat(Homecoming.isMovable(Flow.read(Binding.class, text))).isEqualTo(movable);
    }

    @Test
    void eachFailureIsUndoneAndDoublesThePause() {
        Binding binding = inWest("static");
        List<Work> works = worksOf(binding);
        Instant now = PROVEN;
        for (int minutes : List.of(1, 2, 4)) {
            Binding moving = depart(binding, now).binding();
            assertThat(arrive(moving, works, now.plusSeconds(99)).kind()).isEqualTo(Step.Kind.STAY);
            now = now.plusSeconds(100);
            binding = arrive(moving, works, now).binding();
            assertThat(binding.spec().clusters()).isEqualTo(Flow.targets("west=4"));
            assertThat(depart(binding, now).reason()).isEqualTo("BackingOff");
            assertThat(depart(binding, now).due()).isEqualTo(now.plusSeconds(60L * minutes));
            now = now.plusSeconds(60L * minutes);
        }
    }

    @Test
    void aRelapseUndoesItAtOnceAndKeepsAChangeOfScale() {
        Binding binding = inWest("static");
        Binding moving = depart(binding, PROVEN).binding();
        Binding scaled = moving.withSpec(moving.spec().withReplicas(6).withClusters(Flow.targets("east=3 west=3")));
        east = withTaints(east, PROVEN, new Taint("again", "", Taint.NO_SCHEDULE, null));
        assertThat(arrive(scaled, worksOf(binding), PROVEN).binding().spec().clusters())
                .isEqualTo(Flow.targets("west=6"));
    }

    @Test
    void anEditOfThePlacementEndsItWithoutUndoing() {
        Binding binding = inWest("static");
        Binding moving = depart(binding, PROVEN).binding();
        Binding edited = moving.withSpec(
                moving.spec().withPlacement(binding("dynamic").spec().placement()));
        assertThat(arrive(edited, worksOf(binding), PROVEN.plusSeconds(999)).binding())
                .isEqualTo(Return.erasedFrom(edited));
    }

    private Step depart(Binding binding, Instant now) {
        return Departure.decide(binding, preference(binding), RULE, worksOf(binding), now);
    }

    private Step arrive(Binding binding, List<Work> works, Instant now) {
        return Arrival.decide(binding, Return.on(binding).orElseThrow(), preference(binding), works, now);
    }

    private Preference preference(Binding binding) {
        return PLACER.preference(binding, Fleet.of(List.of(east, west)).withDataIn(data), List.of());
    }

    private Binding inWest(String placement) {
        return placed(binding(placement), west);
    }

    private static Binding placed(Binding binding, Cluster... fleet) {
        Decision decision = PLACER.decide(binding, Fleet.of(List.of(fleet)), List.of(), LIFTED);
        return decision.binding().withStatus(decision.applyTo(binding.status()));
    }

    private static Binding binding(String placement) {
        return Flow.read(Binding.class, text(PLACEMENTS.get(placement)));
    }

    private static String text(String placement) {
        return "{metadata: {namespace: shop, name: web, labels: {" + Labels.POLICY_ID + ": id}}, spec: {"
                + "resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web},"
                + "replicaRequirements: {resourceRequest: {cpu: 1}}, replicas: 4, placement: {" + placement + "}}}";
    }

    private static List<Work> worksOf(Binding binding) {
        return binding.spec().clusters().stream()
                .map(target -> Samples.read(
                        Work.class,
                        "{metadata: {namespace: %s, name: web, annotations: {%s: '%d'}}, spec: {}}",
                        Names.executionNamespace(target.name()),
                        Annotations.SHARE,
                        target.replicas()))
                .toList();
    }

    private static Cluster cluster(String name, int cpus) {
        return Samples.read(Cluster.class, """
                metadata: {name: %s}
                spec: {}
                status:
                  conditions: [{type: Ready, status: 'True', lastTransitionTime: '2020-01-01T00:00:00Z'}]
                  apiEnablements: [{groupVersion: apps/v1, resources: [{kind: Deployment}]}]
                  resourceSummary: {allocatable: {pods: 1000, cpu: %d}}
                """, name, cpus);
    }

    private static Cluster recovered(Cluster cluster) {
        return withTaints(withTaints(cluster, Instant.EPOCH, new Taint("drain", "", Taint.NO_EXECUTE, null)), LIFTED);
    }

    private static Cluster withTaints(Cluster cluster, Instant time, Taint... taints) {
        Meta metadata = cluster.metadata().withGeneration(cluster.metadata().generation() + 1);
        var next = new Cluster(metadata, cluster.spec().withTaints(List.of(taints)), cluster.status());
        return next.withMetadata(
                metadata.withAnnotation(Annotations.TAINT_HISTORY, Json.text(TaintHistory.updated(next, time))));
    }
}
