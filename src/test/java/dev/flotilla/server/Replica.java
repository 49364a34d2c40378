package dev.flotilla.server;

import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import tools.jackson.databind.node.ObjectNode;

/** {@code flotilla serve} as a process of its own, which a test can kill. Its log is in {@code target}. */
final class Replica implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    private final int port;
    private final Process process;

    Replica(Path kubeconfig) throws IOException {
        try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@config/jvm.options",
                        "-jar",
                        "target/flotilla.jar",
                        "serve",
                        "--kubeconfig=" + kubeconfig,
                        "--server.address=127.0.0.1",
                        "--server.port=" + port,
                        "--flotilla.cluster-status-update-frequency=1s",
                        "--flotilla.cluster-failure-threshold=3s",
                        "--flotilla.cluster-success-threshold=1s")
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "replica-" + port + ".log").toFile())
                .start();
    }

    /** Empty while it does not answer. */
    ObjectNode health(String group) throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + port + "/actuator/health/" + group))
                .build();
        try {
            return Json.parse(
                    HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body());
        } catch (IOException down) {
            return Json.object();
        }
    }

    boolean ready() throws InterruptedException {
        return health("readiness").path("status").asString("").equals("UP");
    }

    boolean leading() throws InterruptedException {
        return health("readiness").at("/components/hub/details/leading").asBoolean(false);
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    void terminate() {
        process.destroy();
    }

    @Override
    public void close() {
        terminate();
        process.onExit().join();
    }
}
