package dev.flotilla.room;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.json.Json;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoomReportsTest {

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void aSummaryOfFewNodesIsExact(int seed) {
        var random = new Random(seed);
        Room room = room(random, 60, 3);
        Room read = throughTheHub(room);
        questions(random).forEach(unit -> assertThat(read.count(unit)).isEqualTo(room.count(unit)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aSummaryOfManyIsShortAndClaimsNoMoreRoomThanThereIs(int seed) {
        var random = new Random(seed);
        Room room = room(random, 3000, 3);
        Room read = throughTheHub(room);
        assertThat(Json.bytes(RoomReports.of(room)).length).isLessThan(12_000);
        questions(random)
                .forEach(unit -> assertThat(read.count(unit)).isBetween(room.count(unit) * 3 / 4, room.count(unit)));
    }

    @Test
    void aLabelThatIsLeftOutMayMatchAnywhere() {
        Room room = room(new Random(1), 1000, 60);
        RoomReport report = RoomReports.of(room);
        assertThat(report.omittedLabels()).contains("zone");
        assertThat(report.pools()).hasSize(2);
        List<Demand> unit = Members.replica("cpu: 1", "nodeSelector: {zone: z1}");
        assertThat(RoomReports.read(report).count(unit)).isGreaterThan(room.count(unit));
    }

    @Test
    void oneEmptyNodeAmongFullOnesIsKept() {
        var random = new Random(1);
        List<Node> nodes = Members.nodes(String.join(";", Collections.nCopies(2000, "16")));
        List<Pod> pods = nodes.stream()
                .skip(1)
                .map(node -> Members.pod(node.name(), (14_000 + random.nextInt(2000)) + "m", ""))
                .toList();
        assertThat(throughTheHub(Census.of(nodes, pods, List.of())).count(Members.replica("cpu: 16", "")))
                .isOne();
    }

    @Test
    void theOrderOfTheObjectsDoesNotShow() {
        var nodes = new ArrayList<>(Members.nodes("4{labels: {a: b}}; 8; 8; 2"));
        var pods = new ArrayList<>(
                List.of(Members.pod("", "3", ""), Members.pod("", "5", ""), Members.pod("n1", "1", "")));
        RoomReport first = RoomReports.of(Census.of(nodes, pods, List.of()));
        Collections.reverse(nodes);
        Collections.reverse(pods);
        assertThat(Json.read(Json.tree(RoomReports.of(Census.of(nodes, pods, List.of()))), RoomReport.class))
                .isEqualTo(first);
    }

    @Test
    void anAgentCannotMakeTheHubHoldMoreThanTheLimit() {
        RoomReport report = Flow.read(
                RoomReport.class,
                "pools: [{resources: [{name: pods}], nodes: [[2000000000, 1], [-5, 1], [7], [2000000000, 1]]}, {resources: [{name: pods}], nodes: [[9, 9]]}]");
        assertThat(RoomReports.read(report).count(Members.replica("", ""))).isEqualTo(20_000);
    }

    private static Room throughTheHub(Room room) {
        return RoomReports.read(Json.read(Json.parse(Json.bytes(RoomReports.of(room))), RoomReport.class));
    }

    private static Room room(Random random, int size, int zones) {
        List<Node> nodes = Members.nodes(IntStream.range(0, size)
                .mapToObj(number -> "%d{labels: {zone: z%d}, taints: [%s]}"
                        .formatted(
                                8 << random.nextInt(3),
                                random.nextInt(zones),
                                random.nextInt(5) == 0 ? "{key: batch, effect: NoSchedule}" : ""))
                .collect(Collectors.joining(";")));
        List<Pod> pods = nodes.stream()
                .map(node -> new Pod(
                        node.name(),
                        Map.of(
                                "cpu",
                                new Quantity(random.nextInt(8000) + "m"),
                                "memory",
                                new Quantity(random.nextInt(48_000) + "Mi")),
                        null))
                .toList();
        return Census.of(nodes, pods, List.of());
    }

    private static List<List<Demand>> questions(Random random) {
        List<String> specs = List.of("", "nodeSelector: {zone: z1}", "tolerations: [{operator: Exists}]");
        return IntStream.range(0, 30)
                .mapToObj(number -> Members.replica(
                        "cpu: %dm, memory: %dMi".formatted(100 + random.nextInt(4000), 100 + random.nextInt(8000)),
                        specs.get(number % specs.size())))
                .toList();
    }
}
