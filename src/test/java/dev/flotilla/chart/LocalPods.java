package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.cli.Flotilla;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.sandbox.Binaries;
import dev.flotilla.sandbox.Processes;
import dev.flotilla.sandbox.Sandbox;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs an installed release's pods as local processes. Only what a cluster would provide is replaced: an image by a
 * program, a volume by a folder, and a port or a Service's address by a free port on loopback.
 */
final class LocalPods implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final ApiServer host;
    private final String namespace;
    private final Path folder;
    private final Transport transport;
    private final Processes processes;
    private final Binaries binaries;
    private final Map<Integer, Integer> ports = new HashMap<>();

    LocalPods(ApiServer host, String namespace, Path folder, Transport transport)
            throws IOException, InterruptedException {
        this.host = host;
        this.namespace = namespace;
        this.folder = folder;
        this.transport = transport;
        processes = new Processes(folder.resolve("logs"));
        binaries = Binaries.obtain(System.out::println);
    }

    /** Starts a workload's pod, and waits until each of its probes passes. */
    void start(ResourceType type, String name) throws IOException, InterruptedException {
        JsonNode pod = host.get(type, new Key(namespace, name)).orElseThrow().at("/spec/template/spec");
        JsonNode container = pod.at("/containers/0");
        for (JsonNode port : container.path("ports")) {
            reserve(port.path("containerPort").asInt());
        }
        var mounts = new HashMap<String, Path>();
        for (JsonNode mount : container.path("volumeMounts")) {
            mounts.put(
                    mount.path("mountPath").asString(),
                    volume(pod, name, mount.path("name").asString()));
        }
        var command = new ArrayList<>(program(container.at("/command/0").asString(""), mounts));
        for (JsonNode argument : container.path("args")) {
            String local = localized(argument.asString());
            command.add(mounts.entrySet().stream()
                    .filter(mount -> local.contains("=" + mount.getKey()))
                    .map(mount -> local.replace("=" + mount.getKey(), "=" + mount.getValue()))
                    .findFirst()
                    .orElse(local));
        }
        processes.startServer(name, command, Map.of());
        for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
            if (container.has(probe)) {
                awaitProbe(name + "'s " + probe, container.path(probe).path("httpGet"), container);
            }
        }
    }

    int port(int containerPort) {
        return ports.get(containerPort);
    }

    /** Writes a Secret's keys as files. */
    Path unpack(String secret) throws IOException {
        Path files = Files.createDirectories(folder.resolve("secrets").resolve(secret));
        for (Map.Entry<String, String> file : contents(secret).entrySet()) {
            Files.writeString(
                    files.resolve(file.getKey()),
                    file.getKey().equals("kubeconfig") ? localized(file.getValue()) : file.getValue());
        }
        return files;
    }

    @Override
    public void close() {
        processes.close();
    }

    private Map<String, String> contents(String secret) {
        return ChartIT.secret(host, new Key(namespace, secret));
    }

    private Path volume(JsonNode pod, String workload, String name) throws IOException {
        for (JsonNode volume : pod.path("volumes")) {
            if (volume.path("name").asString().equals(name) && volume.has("secret")) {
                return unpack(volume.at("/secret/secretName").asString());
            }
        }
        return Files.createDirectories(folder.resolve(workload).resolve(name));
    }

    private List<String> program(String name, Map<String, Path> mounts) {
        return switch (name) {
            case "etcd" -> List.of(binaries.etcd().toString());
            // A pod has a default route to take its address from, which this machine may lack.
            case "kube-apiserver" -> List.of(binaries.apiServer().toString(), "--advertise-address=127.0.0.1");
            case "kube-controller-manager" ->
                List.of(binaries.controllerManager().toString());
            // The image's own entry point.
            case "" ->
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@config/jvm.options",
                        "-Djava.io.tmpdir=" + mounts.get("/tmp"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Flotilla.class.getName());
            default -> throw new IllegalArgumentException("no local program for " + name);
        };
    }

    private String localized(String text) {
        String local = text.replace("0.0.0.0", Sandbox.LOOPBACK);
        for (ObjectNode service : host.list(Kinds.SERVICE, namespace)) {
            String name = service.at("/metadata/name").asString();
            String address = "https://%s.%s.svc:".formatted(name, namespace);
            if (local.contains(address)) {
                // Loopback stands in for this name, so no handshake will check it.
                assertThat(certifiedNames(name)).contains(name + "." + namespace + ".svc");
                local = local.replace(address, "https://" + Sandbox.LOOPBACK + ":");
            }
        }
        return Pattern.compile("(127\\.0\\.0\\.1:|port=)(\\d+)")
                .matcher(local)
                .replaceAll(match -> match.group(1) + port(Integer.parseInt(match.group(2))));
    }

    private List<Object> certifiedNames(String service) {
        String file = service.substring(service.lastIndexOf('-') + 1) + ".crt";
        return ChartIT.certifiedNames(contents(service).get(file));
    }

    private void awaitProbe(String what, JsonNode probe, JsonNode container) throws InterruptedException {
        int port = container
                .path("ports")
                .valueStream()
                .filter(each -> each.path("name").equals(probe.path("port")))
                .map(each -> port(each.path("containerPort").asInt()))
                .findFirst()
                .orElseThrow();
        // Like a kubelet, this brings no credentials and checks no certificate.
        Config config = Config.empty();
        config.setMasterUrl(
                probe.path("scheme").asString().toLowerCase(Locale.ROOT) + "://" + Sandbox.LOOPBACK + ":" + port);
        config.setTrustCerts(true);
        config.setDisableHostnameVerification(true);
        try (ApiServer server = transport.connect(config)) {
            processes.await(
                    what,
                    PATIENCE,
                    () -> !server.fetch(probe.path("path").asString(), "*/*").isEmpty());
        }
    }

    private void reserve(int containerPort) throws IOException {
        while (!ports.containsKey(containerPort)) {
            try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (!ports.containsValue(probe.getLocalPort())) {
                    ports.put(containerPort, probe.getLocalPort());
                }
            }
        }
    }
}
