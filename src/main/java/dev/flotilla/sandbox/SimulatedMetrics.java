package dev.flotilla.sandbox;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Threads;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.web.util.UriComponents;
import org.springframework.web.util.UriComponentsBuilder;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.node.ObjectNode;

/** Serves one member's {@link SimulatedLoad} on loopback, behind the member's API server as a metrics server would be. */
final class SimulatedMetrics implements AutoCloseable {
    private static final Key SERVICE = new Key("kube-system", "simulated-metrics");

    private final ApiServer member;
    private final SimulatedLoad load;
    private final HttpsServer server;
    /** A connection holds a thread until its first request, and an API server opens spare ones. */
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("simulated-metrics"));

    SimulatedMetrics(ApiServer member, Certificates certificates) throws IOException {
        this.member = member;
        load = new SimulatedLoad(member);
        PemSslStoreDetails identity = PemSslStoreDetails.forCertificate(Files.readString(certificates.certificate()))
                .withPrivateKey(Files.readString(certificates.key()));
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getAllByName(Sandbox.LOOPBACK)[0], 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(
                SslBundle.of(new PemSslStoreBundle(identity, null)).createSslContext()));
        server.createContext("/", this::serve);
        server.setExecutor(threads);
    }

    void start() {
        server.start();
        member.create(
                Kinds.SERVICE,
                Json.tree(Map.of(
                        "metadata",
                        SERVICE,
                        "spec",
                        Map.of("type", "ExternalName", "externalName", Sandbox.LOOPBACK))));
        for (String api : List.of(SimulatedLoad.RESOURCE, SimulatedLoad.CUSTOM, SimulatedLoad.EXTERNAL)) {
            var kind = new Gvk(api, "");
            // The API server would look for the Service's name in the certificate, which is loopback's.
            ObjectNode spec = Json.object()
                    .put("group", kind.group())
                    .put("version", kind.version())
                    .put("insecureSkipTLSVerify", true)
                    .put("groupPriorityMinimum", 100)
                    .put("versionPriority", 100);
            spec.set(
                    "service",
                    Json.tree(SERVICE).put("port", server.getAddress().getPort()));
            member.create(
                    Kinds.API_SERVICE,
                    Json.tree(
                            Map.of("metadata", Key.clusterScoped(kind.version() + "." + kind.group()), "spec", spec)));
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        UriComponents uri =
                UriComponentsBuilder.fromUri(exchange.getRequestURI()).build();
        List<String> path = uri.getPathSegments().stream()
                .map(segment -> UriUtils.decode(segment, StandardCharsets.UTF_8))
                .toList();
        String selector = URLDecoder.decode(
                Objects.toString(uri.getQueryParams().getFirst("labelSelector"), ""), StandardCharsets.UTF_8);
        ObjectNode reply;
        try {
            reply = load.answer(path, selector)
                    .orElseGet(() -> failure(HttpURLConnection.HTTP_NOT_FOUND, "simulated-load has no such metric"));
        } catch (ApiException | IllegalArgumentException trouble) {
            reply = failure(HttpURLConnection.HTTP_INTERNAL_ERROR, String.valueOf(trouble.getMessage()));
        }
        byte[] body = Json.bytes(reply);
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(reply.path("code").asInt(HttpURLConnection.HTTP_OK), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static ObjectNode failure(int code, String message) {
        return Json.object()
                .put("apiVersion", "v1")
                .put("kind", "Status")
                .put("status", "Failure")
                .put("code", code)
                .put("message", message);
    }
}
