package dev.flotilla.testing;

import static org.awaitility.Awaitility.await;

import dev.flotilla.server.FlotillaServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.context.ConfigurableApplicationContext;

/** A control plane in the test's own JVM, with its web server on a free loopback port. */
public record RunningControlPlane(ConfigurableApplicationContext context, int port) implements AutoCloseable {
    /** Returns once it is ready. It judges its members quickly, so that tests of outages are short. */
    public static RunningControlPlane start(Path hubKubeconfig) {
        return start(hubKubeconfig, Map.of());
    }

    public static RunningControlPlane start(Path hubKubeconfig, Map<String, String> properties) {
        var all = new TreeMap<>(Map.of(
                "server.address",
                "127.0.0.1",
                "server.port",
                "0",
                "flotilla.expect-snapshots",
                "true",
                "flotilla.leader-election.enabled",
                "false",
                "flotilla.cluster-status-update-frequency",
                "1s",
                "flotilla.horizontal-pod-autoscaler-sync-period",
                "500ms",
                "flotilla.cluster-failure-threshold",
                "3s",
                "flotilla.cluster-success-threshold",
                "1s"));
        all.putAll(properties);
        List<String> arguments = all.entrySet().stream()
                .map(each -> "--" + each.getKey() + "=" + each.getValue())
                .toList();
        ConfigurableApplicationContext context = FlotillaServer.start(hubKubeconfig, arguments);
        var started = new RunningControlPlane(
                context, context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
        HttpClient client = HttpClient.newHttpClient();
        HttpRequest readiness = HttpRequest.newBuilder(started.uri("/actuator/health/readiness"))
                .build();
        try {
            await("the control plane's readiness")
                    .atMost(Duration.ofMinutes(2))
                    .until(() ->
                            client.send(readiness, BodyHandlers.discarding()).statusCode() == 200);
        } catch (RuntimeException failure) {
            started.close();
            throw failure;
        }
        return started;
    }

    public URI uri(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    @Override
    public void close() {
        context.close();
    }
}
