package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two replicas of the jar, with leader election, and real kills. Hand-over times are printed, not asserted. */
class AvailabilityIT {
    private static final int BURST = 90;
    private static final List<Replica> REPLICAS = new ArrayList<>();

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;

    @BeforeAll
    static void leaveTheFleetToTheReplicas() {
        TestFleet.shared().startControlPlane();
        TestFleet.shared().stopControlPlane();
    }

    @BeforeEach
    void startTwoReplicas() throws IOException {
        while (REPLICAS.size() < 2) {
            REPLICAS.add(new Replica(scene.fleet.kubeconfig(TestFleet.HUB)));
        }
        soon().until(() -> REPLICAS.get(0).ready()
                && REPLICAS.get(1).ready()
                && REPLICAS.get(0).leading() != REPLICAS.get(1).leading());
        scene.place(CONFIG_MAP, "{clusterTolerations: [{operator: Exists}]}", "");
    }

    @AfterAll
    static void stopReplicas() {
        REPLICAS.forEach(Replica::close);
    }

    private static Replica takeLeader() throws InterruptedException {
        return REPLICAS.remove(REPLICAS.get(0).leading() ? 0 : 1);
    }

    private static void awaitHandOver(String how, long startedNanos) {
        soon().until(() -> REPLICAS.get(0).leading());
        System.out.printf("hand-over after %s: %.1f s%n", how, (System.nanoTime() - startedNanos) / 1e9);
    }

    private void submit(int from, int to) {
        IntStream.range(from, to)
                .parallel()
                .forEach(number -> hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "item-" + number, "x")));
    }

    /** Runs {@code fault} while copies are on their way. A deleted copy would come back with another UID. */
    private void assertBurstSurvives(Runnable fault) {
        submit(0, BURST / 3);
        soon().until(() -> !scene.uids(CONFIG_MAP).isEmpty());
        Map<String, String> early = scene.uids(CONFIG_MAP);
        submit(BURST / 3, 2 * BURST / 3);
        fault.run();
        submit(2 * BURST / 3, BURST);
        early.putAll(scene.uids(CONFIG_MAP).entrySet().stream()
                .filter(copy -> !early.containsKey(copy.getKey()))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
        soon().pollInterval(Duration.ofSeconds(1))
                .untilAsserted(
                        () -> assertThat(scene.works()).hasSize(3 * BURST).allMatch(Work::upToDate));
        assertThat(scene.uids(CONFIG_MAP)).hasSize(3 * BURST).containsAllEntriesOf(early);
        assertThat(scene.works())
                .noneMatch(work -> Condition.find(work.status().conditions(), Work.APPLIED)
                        .orElseThrow()
                        .reason()
                        .startsWith("ReCreate"));
    }

    @Test
    @Tag("drill")
    void theLeaderIsKilledDuringABurst() throws InterruptedException {
        Replica leader = takeLeader();
        assertBurstSurvives(() -> {
            long started = System.nanoTime();
            leader.kill();
            awaitHandOver("a kill", started);
        });
    }

    @Test
    void theLeaderIsStoppedDuringABurst() throws InterruptedException {
        try (Replica leader = takeLeader()) {
            assertBurstSurvives(() -> {
                long started = System.nanoTime();
                leader.terminate();
                awaitHandOver("SIGTERM", started);
            });
        }
    }

    @Test
    @Tag("drill")
    void theHubsApiServerIsKilledDuringABurst() {
        assertBurstSurvives(() -> scene.fleet.restartApiServer(TestFleet.HUB));
    }

    @Test
    @Tag("drill")
    void aFrozenMemberIsNoticedDelaysNobodyAndCatchesUp() throws IOException {
        Key member = Key.clusterScoped("member3");
        String direct = scene.fleet.url(member.name());
        try (var proxy = new FreezableProxy(URI.create(direct).getPort())) {
            hub.patch(Kinds.CLUSTER, member, yaml("spec: {apiEndpoint: 'https://127.0.0.1:%d'}", proxy.port()));
            submit(0, 1);
            soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).hasSize(3));
            proxy.freeze();
            submit(1, 20);
            soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).hasSize(2 * 20 + 1));
            soon().until(() -> !Json.read(hub.get(Kinds.CLUSTER, member).orElseThrow(), Cluster.class)
                    .ready());
            proxy.thaw();
            soon().untilAsserted(() -> assertThat(scene.uids(CONFIG_MAP)).hasSize(3 * 20));
        } finally {
            hub.patch(Kinds.CLUSTER, member, yaml("spec: {apiEndpoint: '%s'}", direct));
        }
    }

    @Test
    @Tag("drill")
    void anUnreachableHubLeavesItLiveButUnreadyAndSayingWhy(@TempDir Path folder)
            throws IOException, InterruptedException {
        int closedPort;
        try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = probe.getLocalPort();
        }
        Path kubeconfig = Files.writeString(
                folder.resolve("kubeconfig"),
                Files.readString(scene.fleet.kubeconfig(TestFleet.HUB))
                        .replace(scene.fleet.url(TestFleet.HUB), "https://127.0.0.1:" + closedPort));
        try (var stranded = new Replica(kubeconfig)) {
            soon().until(() ->
                    stranded.health("readiness").toString().contains("cannot reach https://127.0.0.1:" + closedPort));
            soon().until(() ->
                    stranded.health("liveness").path("status").asString("").equals("UP"));
            assertThat(stranded.ready()).isFalse();
        }
    }
}
