package dev.flotilla.interpreter.webhook;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Fixtures;
import dev.flotilla.testing.SelfSigned;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A webhook server on loopback, whose certificate is good for 127.0.0.1 and for hooks.tools.svc. */
final class HttpsStub implements AutoCloseable {
    interface Handler {
        void handle(JsonNode request, HttpExchange exchange) throws IOException, InterruptedException;
    }

    final List<ObjectNode> received = new CopyOnWriteArrayList<>();
    final String caBundle;
    volatile Handler handler;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpsServer server;

    HttpsStub(Path directory) throws Exception {
        KeyStore keys = SelfSigned.keys(directory);
        caBundle = SelfSigned.caBundle(keys);
        SSLContext tls = SelfSigned.context(keys);
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.setExecutor(threads);
        server.createContext("/interpret", exchange -> {
            try (exchange) {
                ObjectNode context = Json.parse(exchange.getRequestBody().readAllBytes());
                received.add(context);
                handler.handle(context.path("request"), exchange);
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }

    /** Succeeds with these fields in the response, given in YAML; they may replace the uid and the success too. */
    static Handler answering(String fields) {
        return (request, exchange) -> {
            ObjectNode context = Json.object()
                    .put("apiVersion", "config.karmada.io/v1alpha1")
                    .put("kind", "ResourceInterpreterContext");
            context.putObject("response")
                    .put("uid", request.path("uid").asString())
                    .put("successful", true)
                    .setAll((ObjectNode) Fixtures.yaml(fields));
            sending(200, Json.bytes(context)).handle(request, exchange);
        };
    }

    static Handler sending(int status, byte[] body) {
        return (request, exchange) -> {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body);
        };
    }

    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
