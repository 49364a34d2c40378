package dev.flotilla.kube.client;

import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.utils.Utils;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Reads kubeconfigs as kubectl does. fabric8 parses them, but its own use of them drops some fields in silence, so each
 * is either applied here or refused by its name. No message quotes a credential.
 */
final class Kubeconfigs {
    /** @param file which relative paths start from */
    private record Entry<T>(T value, Path file) {}

    private final Map<Path, io.fabric8.kubernetes.api.model.Config> files = new LinkedHashMap<>();

    private Kubeconfigs(List<Path> paths) {
        paths.forEach(path -> files.put(path.toAbsolutePath(), parse(path)));
    }

    static Config named(Path file) {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new IllegalArgumentException("cannot read the kubeconfig " + file);
        }
        return read(List.of(file), false);
    }

    /** From {@code KUBECONFIG}, the home folder's file or the pod's service account. */
    static Config usual() {
        List<Path> paths = Config.getKubeconfigFilenames().stream()
                .map(Path::of)
                .filter(path -> Files.isRegularFile(path) && path.toFile().length() > 0)
                .toList();
        if (!paths.isEmpty()) {
            return read(paths, true);
        }
        if (System.getenv("KUBERNETES_SERVICE_HOST") == null) {
            throw new IllegalArgumentException("no kubeconfig found: pass --kubeconfig=FILE, or set KUBECONFIG");
        }
        return Config.autoConfigure(null);
    }

    /** Of entries with one name, the first file's counts. */
    static Config read(List<Path> paths, boolean withEnvironment) {
        var kubeconfigs = new Kubeconfigs(paths);
        try {
            return kubeconfigs.current(withEnvironment);
        } catch (IllegalArgumentException refused) {
            String names = paths.stream().map(Path::toString).collect(Collectors.joining(", "));
            throw new IllegalArgumentException("the kubeconfig " + names + ": " + refused.getMessage());
        }
    }

    private static io.fabric8.kubernetes.api.model.Config parse(Path file) {
        try {
            return KubeConfigUtils.parseConfig(file.toAbsolutePath().toFile());
        } catch (RuntimeException malformed) {
            // A parser's message quotes the file, which holds credentials.
            String field = malformed.getCause() instanceof JacksonException cause
                    ? cause.getPath().stream()
                            .map(JacksonException.Reference::getPropertyName)
                            .filter(Objects::nonNull)
                            .collect(Collectors.joining("."))
                    : "";
            throw new IllegalArgumentException(
                    file + " is not a valid kubeconfig" + (field.isEmpty() ? "" : ", at " + field));
        }
    }

    private Config current(boolean withEnvironment) {
        String name = files.values().stream()
                .map(file -> file.getCurrentContext())
                .filter(Utils::isNotNullOrEmpty)
                .findFirst()
                .orElse("");
        Context context = find(file -> file.getContexts(), NamedContext::getName, name, NamedContext::getContext)
                .orElseThrow(() -> new IllegalArgumentException("current-context names no context"))
                .value();
        Entry<Cluster> cluster = find(
                        file -> file.getClusters(),
                        NamedCluster::getName,
                        context.getCluster(),
                        NamedCluster::getCluster)
                .orElseThrow(() -> new IllegalArgumentException(
                        "the cluster of the context " + name + " is not among its clusters"));
        Entry<AuthInfo> user = find(
                        file -> file.getUsers(), NamedAuthInfo::getName, context.getUser(), NamedAuthInfo::getUser)
                .orElse(new Entry<>(new AuthInfo(), cluster.file()));
        String server = cluster.value().getServer();
        if (Utils.isNullOrEmpty(server)) {
            throw new IllegalArgumentException("server is not set");
        }
        // Left to itself, fabric8 would try TLS and then settle for plain text.
        cluster.value().setServer(server.contains("://") ? server : "https://" + server);

        var credentials = new Credentials(user.value(), user.file());
        Config config = Config.empty();
        KubeConfigUtils.merge(config, name, files.values().toArray(io.fabric8.kubernetes.api.model.Config[]::new));
        if (withEnvironment) {
            Config.configFromSysPropsOrEnvVars(config);
            config.setAutoConfigure(true);
        }
        applyRoute(cluster.value(), config);
        Pem.checkAuthority(config);
        credentials.applyTo(config, cluster.value());
        return config;
    }

    private static void applyRoute(Cluster cluster, Config config) {
        if (Utils.isNotNullOrEmpty(cluster.getProxyUrl())) {
            Proxy.parse("proxy-url", cluster.getProxyUrl()).applyTo(config);
        }
        if (Utils.isNotNullOrEmpty(cluster.getTlsServerName())) {
            ServerName.check("tls-server-name", cluster.getTlsServerName());
        }
        var headers = new HashMap<String, String>();
        if (Boolean.TRUE.equals(cluster.getDisableCompression())) {
            headers.put("Accept-Encoding", "identity");
        }
        config.setCustomHeaders(headers);
    }

    private <N, T> Optional<Entry<T>> find(
            Function<io.fabric8.kubernetes.api.model.Config, @Nullable List<N>> section,
            Function<N, String> nameOf,
            @Nullable String name,
            Function<N, @Nullable T> valueOf) {
        for (var file : files.entrySet()) {
            for (N named : Objects.requireNonNullElse(section.apply(file.getValue()), List.<N>of())) {
                T value = valueOf.apply(named);
                if (value != null && Objects.equals(nameOf.apply(named), name)) {
                    return Optional.of(new Entry<>(value, file.getKey()));
                }
            }
        }
        return Optional.empty();
    }
}
