package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.cli.Flotilla;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.sandbox.Binaries;
import dev.flotilla.sandbox.Processes;
import dev.flotilla.sandbox.Sandbox;
import dev.flotilla.testing.Outcome;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/**
 * Runs an installed release's pods as local processes. Only what a cluster would provide is replaced: an image by a
 * program, a volume by a folder, and a port or a Service's address by a free port on loopback.
 */
final class LocalPods implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private record Pod(String name, JsonNode spec) {
        JsonNode container() {
            return spec.at("/containers/0");
        }
    }

    private final Release release;
    private final Path folder;
    private final Transport transport;
    private final Processes processes;
    private final Binaries binaries;
    private final LocalAddresses addresses;
    private final Map<String, Pod> running = new HashMap<>();

    LocalPods(Release release, Path folder, Transport transport) throws IOException, InterruptedException {
        this.release = release;
        this.folder = folder;
        this.transport = transport;
        processes = new Processes(folder.resolve("logs"));
        binaries = Binaries.obtain(System.out::println);
        addresses = new LocalAddresses(release.namespace());
    }

    /** Starts those of a workload's pods that do not run, and waits until each of their probes passes. */
    void start(ResourceType type, String name) throws IOException, InterruptedException {
        JsonNode workload = release.get(type, name);
        List<Pod> pods = IntStream.range(0, workload.at("/spec/replicas").asInt())
                .mapToObj(number -> new Pod(name + "-" + number, workload.at("/spec/template/spec")))
                .filter(pod -> !running.containsKey(pod.name()))
                .toList();
        for (Pod pod : pods) {
            mountSecrets(pod);
            runToTheEnd(pod, "initContainers");
            processes.startServer(pod.name(), command(pod, pod.container()), environment(pod, pod.container()));
            running.put(pod.name(), pod);
        }
        for (Pod pod : pods) {
            for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
                if (pod.container().has(probe)) {
                    awaitProbe(pod, probe);
                }
            }
            addresses.setReady(pod.name(), true);
        }
    }

    void runJobOf(String cronJob) throws IOException, InterruptedException {
        var pod = new Pod(
                cronJob + "-0", release.get(Release.CRON_JOB, cronJob).at("/spec/jobTemplate/spec/template/spec"));
        mountSecrets(pod);
        runToTheEnd(pod, "initContainers");
        runToTheEnd(pod, "containers");
    }

    /** Like kubectl exec. */
    Outcome exec(String name, String program, String... arguments) throws IOException, InterruptedException {
        Pod pod = running.get(name);
        var command = new ArrayList<>(program(pod, program));
        Stream.of(arguments)
                .forEach(argument ->
                        command.add(mounted(pod, pod.container(), addresses.localized(name, argument, service -> {}))));
        return Outcome.of(new ProcessBuilder(command));
    }

    void kill(String... pods) {
        for (String pod : pods) {
            processes.kill(pod);
            addresses.setReady(pod, false);
            running.remove(pod);
        }
    }

    /** Brings what their Secrets hold now to the pods that run. */
    void refreshSecrets() throws IOException {
        for (Pod pod : running.values()) {
            mountSecrets(pod);
        }
    }

    List<String> runningOf(String workload) {
        return running.keySet().stream()
                .filter(pod -> pod.matches(workload + "-\\d+"))
                .sorted()
                .toList();
    }

    Path claim(String name) {
        return folder.resolve("claims").resolve(name);
    }

    void destroyClaim(String name) throws IOException {
        assertThat(FileSystemUtils.deleteRecursively(claim(name))).isTrue();
    }

    /** Of a pod, or of a Service. */
    int port(String name, int port) {
        return addresses.port(name, port);
    }

    /** A Secret's kubeconfig, as it works after a port-forward to the Service. */
    Path kubeconfig(String secret, String service) throws IOException {
        return Files.writeString(
                folder.resolve(secret + ".kubeconfig"),
                addresses.localized(service, release.secret(secret).get("kubeconfig"), name -> {}));
    }

    /** The kubeconfig that a pod has mounted. */
    Path kubeconfigOf(String pod) {
        return volume(running.get(pod), "credentials").resolve("kubeconfig");
    }

    @Override
    public void close() {
        processes.close();
        addresses.close();
    }

    private void runToTheEnd(Pod pod, String containers) throws InterruptedException {
        for (JsonNode container : pod.spec().path(containers)) {
            processes.run(pod.name() + "-" + container.path("name").asString(), command(pod, container));
        }
    }

    private List<String> command(Pod pod, JsonNode container) {
        String program = container.at("/command/0").asString("");
        var command = new ArrayList<>(program(pod, program));
        for (JsonNode argument : container.path("args")) {
            command.add(localized(pod, container, argument.asString()));
        }
        if (program.equals("etcdutl")) {
            // The local etcd may be older than these. Without them a restore is only harder to notice.
            command.removeIf(argument -> argument.startsWith("--bump-revision") || argument.equals("--mark-compacted"));
        }
        return command;
    }

    private Map<String, String> environment(Pod pod, JsonNode container) {
        var environment = new HashMap<String, String>();
        for (JsonNode source : container.path("envFrom")) {
            Json.strings(release.get(
                                    Release.CONFIG_MAP,
                                    source.at("/configMapRef/name").asString())
                            .path("data"))
                    .forEach((name, value) -> environment.put(name, localized(pod, container, value)));
        }
        return environment;
    }

    private List<String> program(Pod pod, String name) {
        return switch (name) {
            case "etcd" -> List.of(binaries.etcd().toString());
            // Before 3.5, etcdctl does the work of both.
            case "etcdctl", "etcdutl" ->
                List.of(binaries.etcd()
                        .resolveSibling(Files.exists(binaries.etcd().resolveSibling(name)) ? name : "etcdctl")
                        .toString());
            // A pod has a default route to take its address from, which this machine may lack.
            case "kube-apiserver" -> List.of(binaries.apiServer().toString(), "--advertise-address=127.0.0.1");
            case "kube-controller-manager" ->
                List.of(binaries.controllerManager().toString());
            // The image's own entry point.
            case "" ->
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@config/jvm.options",
                        "-Djava.io.tmpdir=" + volume(pod, "tmp"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Flotilla.class.getName());
            default -> throw new IllegalArgumentException("no local program for " + name);
        };
    }

    private String localized(Pod pod, JsonNode container, String text) {
        String local = text;
        for (JsonNode variable : container.path("env")) {
            if (variable.at("/valueFrom/fieldRef/fieldPath").asString("").equals("metadata.name")) {
                local = local.replace("$(" + variable.path("name").asString() + ")", pod.name());
            }
        }
        // Loopback stands in for a Service's name, so no handshake will check that.
        return mounted(pod, container, addresses.localized(pod.name(), local, release::requireCertified));
    }

    private String mounted(Pod pod, JsonNode container, String text) {
        String local = text;
        for (JsonNode mount : container.path("volumeMounts")) {
            String path = mount.path("mountPath").asString();
            if (!path.equals("/tmp")) {
                local = local.replaceAll(
                        "(^|[= \"])" + Pattern.quote(path + "/"),
                        "$1"
                                + Matcher.quoteReplacement(
                                        volume(pod, mount.path("name").asString()) + "/"));
            }
        }
        return local;
    }

    private Path volume(Pod pod, String name) {
        Path path = pod.spec()
                .path("volumes")
                .valueStream()
                .filter(volume -> volume.path("name").asString().equals(name))
                .findFirst()
                .map(volume -> volume.has("persistentVolumeClaim")
                        ? claim(volume.at("/persistentVolumeClaim/claimName").asString())
                        : folder.resolve(pod.name()).resolve(name))
                .orElse(claim(name + "-" + pod.name()));
        try {
            return Files.createDirectories(path);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** As a kubelet does it: all of a Secret's files change at once, behind a link. */
    private void mountSecrets(Pod pod) throws IOException {
        for (JsonNode volume : pod.spec().path("volumes")) {
            if (!volume.has("secret")) {
                continue;
            }
            Path mounted = volume(pod, volume.path("name").asString());
            Path version = Files.createTempDirectory(mounted, "..");
            Map<String, String> files =
                    release.secret(volume.at("/secret/secretName").asString());
            for (Map.Entry<String, String> file : files.entrySet()) {
                Files.writeString(
                        version.resolve(file.getKey()),
                        file.getKey().equals("kubeconfig")
                                ? localized(pod, pod.container(), file.getValue())
                                : file.getValue());
            }
            Path data = mounted.resolve("..data");
            Path before = Files.exists(data) ? data.toRealPath() : null;
            Files.move(
                    Files.createSymbolicLink(mounted.resolve("..data_tmp"), version.getFileName()),
                    data,
                    StandardCopyOption.ATOMIC_MOVE);
            for (String file : files.keySet()) {
                if (!Files.exists(mounted.resolve(file), LinkOption.NOFOLLOW_LINKS)) {
                    Files.createSymbolicLink(mounted.resolve(file), Path.of("..data", file));
                }
            }
            FileSystemUtils.deleteRecursively(before);
        }
    }

    private void awaitProbe(Pod pod, String kind) throws InterruptedException {
        JsonNode probe = pod.container().path(kind).path("httpGet");
        int port = pod.container()
                .path("ports")
                .valueStream()
                .filter(each -> each.path("name").equals(probe.path("port")))
                .map(each -> port(pod.name(), each.path("containerPort").asInt()))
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
                    pod.name() + "'s " + kind,
                    PATIENCE,
                    () -> !server.fetch(probe.path("path").asString(), "*/*").isEmpty());
        }
    }
}
