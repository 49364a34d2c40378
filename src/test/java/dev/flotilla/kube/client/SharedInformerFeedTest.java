package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What fabric8's informer does with a server that misbehaves on cue. */
class SharedInformerFeedTest {
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(4);

    private interface Reply {
        void send(HttpExchange exchange) throws IOException, InterruptedException;
    }

    private static final Reply SILENCE = exchange -> {
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().flush();
        new CountDownLatch(1).await();
    };

    private record Call(String query, long nanos) {}

    private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
    private final List<Call> calls = new CopyOnWriteArrayList<>();
    private final Set<String> listenerThreads = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Transport transport = new Transport(LONGEST_SILENCE);
    private final InformerRegistry registry = new InformerRegistry();
    private HttpServer stub;
    private ApiServer server;
    private Informer<String> informer;

    @BeforeEach
    void start() throws IOException {
        stub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        stub.setExecutor(threads);
        stub.createContext("/", exchange -> {
            calls.add(new Call(exchange.getRequestURI().getQuery(), System.nanoTime()));
            try (exchange) {
                // A watch that the script has no more to say to must not get the next list.
                boolean isWatch = exchange.getRequestURI().getQuery().contains("watch=");
                (isWatch ? Objects.requireNonNullElse(replies.poll(), SILENCE) : replies.take()).send(exchange);
            } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
            }
        });
        stub.start();
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + stub.getAddress().getPort());
        server = transport.connect(config);
        informer = registry.open(
                "east",
                server,
                Kinds.SECRET,
                Map.of(),
                object -> object.path("value").asString(),
                opened -> opened.onChange(
                        change -> listenerThreads.add(Thread.currentThread().getName())));
    }

    @AfterEach
    void stop() {
        server.close();
        transport.close();
        threads.shutdownNow();
        stub.stop(0);
        assertThat(listenerThreads).isNotEmpty().allMatch(name -> name.startsWith("informer-"));
    }

    @Test
    void aWatchThatEndsIsResumedWithoutAList() {
        play(list(5, "a"), body(event("MODIFIED", 6, "b")), body(event("MODIFIED", 7, "c")));
        awaitValue("c");
        assertThat(queries().subList(0, 3)).containsExactly("list", "watch 5", "watch 6");
    }

    @Test
    void aListThatOutlastsACompactionGoesOnAndIsWatchedFromItsStart() {
        play(
                body("{\"metadata\":{\"resourceVersion\":\"5\",\"continue\":\"old\"},\"items\":[]}"),
                exchange -> {
                    exchange.sendResponseHeaders(410, 0);
                    exchange.getResponseBody()
                            .write("{\"reason\":\"Expired\",\"metadata\":{\"continue\":\"new\"}}"
                                    .getBytes(StandardCharsets.UTF_8));
                },
                list(9, "later"),
                body(event("MODIFIED", 7, "overtaken")));
        await().atMost(Duration.ofSeconds(30)).until(() -> queries().contains("watch 7"));
        awaitValue("later");
        assertThat(queries()).containsExactly("list", "list", "list", "watch 5", "watch 7");
        assertThat(calls.get(2).query()).contains("continue=new");
    }

    @Test
    void a429IsWaitedOutAndCausesNoList() {
        play(status(429), list(5, "a"), status(429), body(event("MODIFIED", 6, "b")));
        awaitValue("b");
        assertThat(queries().subList(0, 4)).containsExactly("list", "list", "watch 5", "watch 5");
        for (int refused : List.of(0, 2)) {
            assertThat(Duration.ofNanos(
                            calls.get(refused + 1).nanos() - calls.get(refused).nanos()))
                    .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"silence", "503", "no answer", "expiry", "too large a version", "rubbish"})
    void anyOtherTroubleCausesAListWhichIsBelieved(String trouble) {
        play(
                list(5, "a"),
                body(event("MODIFIED", 9, "b")),
                switch (trouble) {
                    case "silence" -> SILENCE;
                    case "503" -> status(503);
                    case "no answer" -> HttpExchange::close;
                    case "expiry" -> body("{\"type\":\"ERROR\",\"object\":{\"code\":410}}\n");
                    case "too large a version" -> body("{\"type\":\"ERROR\",\"object\":{\"code\":504}}\n");
                    default -> body("<html>\n");
                });
        await().atMost(Duration.ofSeconds(30)).until(() -> queries().lastIndexOf("list") > 0);
        play(list(3, "restored"));
        awaitValue("restored");
    }

    @Test
    void aCharacterThatSpansTwoChunksArrivesWhole() {
        byte[] bytes = (event("MODIFIED", 6, "caf\u00e9") + event("MODIFIED", 7, "\ud83d\udea2 \u00e9"))
                .getBytes(StandardCharsets.UTF_8);
        play(list(5, "a"), exchange -> {
            exchange.sendResponseHeaders(200, 0);
            for (byte each : bytes) {
                exchange.getResponseBody().write(each);
                exchange.getResponseBody().flush();
            }
        });
        awaitValue("\ud83d\udea2 \u00e9");
        assertThat(queries()).containsOnlyOnce("list");
    }

    @Test
    void anOddObjectFailsNeitherItsListNorItsWatch() {
        String deep = "{\"metadata\":{\"name\":\"deep\",\"resourceVersion\":\"6\"},\"a\":" + "[".repeat(9999)
                + "]".repeat(9999) + "}";
        String wide = "{\"metadata\":{\"name\":\"wide\"},\"value\":\"w\",\"" + "k".repeat(60_000) + "\":1}";
        play(
                body("{\"metadata\":{\"resourceVersion\":\"5\"},\"items\":[" + deep + "," + wide + "]}"),
                body("{\"type\":\"MODIFIED\",\"object\":" + deep + "}\n" + event("ADDED", 7, "b")));
        awaitValue("b");
        assertThat(informer.readable()).containsExactlyInAnyOrder("w", "b");
        assertThat(informer.unreadable()).extracting(odd -> odd.id().name()).containsExactly("deep");
    }

    private void play(Reply... script) {
        replies.addAll(List.of(script));
        registry.start();
    }

    private void awaitValue(String value) {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> informer.peek(Key.clusterScoped("x")), Optional.of(value)::equals);
    }

    private List<String> queries() {
        return calls.stream()
                .map(call -> call.query().contains("watch=")
                        ? call.query().replaceFirst(".*resourceVersion=(\\d+).*", "watch $1")
                        : "list")
                .toList();
    }

    private static String object(int version, String value) {
        return "{\"metadata\":{\"name\":\"x\",\"uid\":\"u\",\"resourceVersion\":\"" + version + "\"},\"value\":\""
                + value + "\"}";
    }

    private static String event(String type, int version, String value) {
        return "{\"type\":\"" + type + "\",\"object\":" + object(version, value) + "}\n";
    }

    private static Reply list(int version, String value) {
        return body(
                "{\"metadata\":{\"resourceVersion\":\"" + version + "\"},\"items\":[" + object(version, value) + "]}");
    }

    private static Reply body(String text) {
        return exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(text.getBytes(StandardCharsets.UTF_8));
        };
    }

    private static Reply status(int code) {
        return exchange -> {
            exchange.getResponseHeaders().add("Retry-After", "2");
            exchange.sendResponseHeaders(code, -1);
        };
    }
}
