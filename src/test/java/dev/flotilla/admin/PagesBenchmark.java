package dev.flotilla.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.cli.Flotilla;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/**
 * Times the dashboard's requests on a hub of 10,000 settled workloads, over HTTP, against a standby in a process of its
 * own. One workload is delivered for real, and its objects are multiplied in etcd. Run it with {@code mvn test
 * -Dtest=PagesBenchmark}.
 */
class PagesBenchmark {
    private static final int WORKLOADS = 10_000;
    private static final int ROUNDS = 20;
    private static final int WORKLOADS_IN_A_WRITE = 25;
    private static final Map<String, List<String>> PAGES = new TreeMap<>(Map.of(
            "Fleet", List.of("clusters?limit=24", "workloads?limit=1", "waitinglist?limit=1", "deletions?limit=1"),
            "Workloads", List.of("workloads?limit=50&offset=5000"),
            "Workloads, searched", List.of("workloads?limit=50&search=77&kindPart=deploy&cluster=member2"),
            "Waiting list", List.of("waitinglist?limit=50", "mistakes?limit=50"),
            "Cluster", List.of("clusters/member1", "workloads?limit=50&cluster=member1")));

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final Tenant shop = new Tenant("bench");
    private int port;

    @Test
    void timesEachPage() throws Exception {
        shop.create(Kinds.POLICY, Samples.policy("bench", Kinds.DEPLOYMENT, "", Tenant.EVEN));
        shop.create(Kinds.DEPLOYMENT, Samples.deployment("bench", "model", 3));
        shop.awaitSettled(1);
        shop.fleet.stopControlPlane();
        multiply();
        try (AutoCloseable lease = Standby.holdLease(shop.hub)) {
            Process standby = start();
            try {
                await().atMost(Duration.ofMinutes(3))
                        .pollInterval(Duration.ofSeconds(1))
                        .ignoreExceptions()
                        .until(() -> get("explain?kind=deploy&namespace=bench&name=w" + (WORKLOADS - 1))
                                .join()
                                .body()
                                .contains("SETTLED"));
                System.out.printf("The first request after a start: %d ms%n", millis(List.of("workloads?limit=50")));
                assertThat(Tenant.ok(get("workloads").join())
                                .at("/byState/SETTLED")
                                .asInt())
                        .isEqualTo(WORKLOADS + 1);
                PAGES.forEach((page, paths) -> report(page, () -> millis(paths)));
                var label = new AtomicInteger();
                report("Fleet, after a Cluster has changed", () -> {
                    shop.hub.patch(
                            Kinds.CLUSTER,
                            Key.clusterScoped("member1"),
                            Samples.yaml("metadata: {labels: {round: r%d}}", label.incrementAndGet()));
                    LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
                    return millis(PAGES.get("Fleet"));
                });
            } finally {
                standby.destroyForcibly().waitFor();
            }
        }
    }

    private static void report(String page, LongSupplier timed) {
        long[] times = LongStream.generate(timed).limit(ROUNDS).sorted().toArray();
        System.out.printf("%s: median %d ms, slowest %d ms%n", page, times[ROUNDS / 2], times[ROUNDS - 1]);
    }

    /** A page makes its requests at once. */
    private long millis(List<String> paths) {
        long start = System.nanoTime();
        paths.stream().map(this::get).toList().forEach(reply -> Tenant.ok(reply.join()));
        return Duration.ofNanos(System.nanoTime() - start).toMillis();
    }

    private CompletableFuture<HttpResponse<String>> get(String path) {
        return http.sendAsync(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api/v1/" + path))
                        .header("Authorization", "Bearer " + shop.admin)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private Process start() throws IOException {
        try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@config/jvm.options",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Flotilla.class.getName(),
                        "serve",
                        "--kubeconfig=" + shop.fleet.kubeconfig(TestFleet.HUB),
                        "--server.port=" + port)
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "pages-benchmark.log").toFile())
                .start();
    }

    private void multiply() throws Exception {
        var models = new HashMap<String, String>();
        String uid = "";
        for (ResourceType type : List.of(Kinds.BINDING, Kinds.WORK, Kinds.DEPLOYMENT)) {
            for (ObjectNode object : shop.hub.list(type, "")) {
                Key key = ObjectId.of(object).key();
                if (key.name().startsWith("model")) {
                    uid = object.at("/metadata/uid").asString();
                    object.setAll(Json.tree(type.gvk()))
                            .withObjectProperty("metadata")
                            .remove("resourceVersion");
                    String group =
                            type.equals(Kinds.DEPLOYMENT) ? "" : type.gvk().group() + "/";
                    // The template's digest covers its selector, and not its name.
                    models.put(
                            "/hub/" + group + type.plural() + "/" + key,
                            Json.text(object).replace("\"app\":\"model\"", "\"app\":\"\\u006dodel\""));
                }
            }
        }
        Map<String, String> flags = ProcessHandle.current()
                .descendants()
                .flatMap(process -> Stream.of(process.info().arguments().orElse(new String[0])))
                .filter(flag -> flag.startsWith("--etcd-"))
                .collect(Collectors.toMap(
                        flag -> flag.split("=", 2)[0], flag -> flag.split("=", 2)[1], (one, other) -> one));
        Config tls = Config.empty();
        tls.setCaCertFile(flags.get("--etcd-cafile"));
        tls.setClientCertFile(flags.get("--etcd-certfile"));
        tls.setClientKeyData(
                Base64.getEncoder().encodeToString(Files.readAllBytes(Path.of(flags.get("--etcd-keyfile")))));
        tls.setClientKeyAlgo(Config.getKeyAlgorithm(flags.get("--etcd-keyfile"), null));
        HttpClient etcd = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(SSLUtils.sslContext(SSLUtils.keyManagers(tls), SSLUtils.trustManagers(tls)))
                .build();
        for (int first = 0; first < WORKLOADS; first += WORKLOADS_IN_A_WRITE) {
            ObjectNode transaction = Json.object();
            for (int number = first; number < first + WORKLOADS_IN_A_WRITE; number++) {
                for (Map.Entry<String, String> model : models.entrySet()) {
                    transaction
                            .withArray("success")
                            .addObject()
                            .putObject("requestPut")
                            .put(
                                    "key",
                                    model.getKey()
                                            .replace("model", "w" + number)
                                            .getBytes(StandardCharsets.UTF_8))
                            .put(
                                    "value",
                                    model.getValue()
                                            .replace("model", "w" + number)
                                            .replace(uid, new UUID(0, number).toString())
                                            .getBytes(StandardCharsets.UTF_8));
                }
            }
            Tenant.ok(etcd.send(
                    HttpRequest.newBuilder(URI.create(flags.get("--etcd-servers") + "/v3/kv/txn"))
                            .POST(HttpRequest.BodyPublishers.ofString(Json.text(transaction)))
                            .build(),
                    HttpResponse.BodyHandlers.ofString()));
        }
    }
}
