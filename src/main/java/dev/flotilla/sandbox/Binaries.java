package dev.flotilla.sandbox;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The programs that a fleet is made of. */
public record Binaries(Path etcd, Path apiServer, Path controllerManager, Path kubectl) {
    static final String KUBERNETES_VERSION = "1.34.3";
    static final List<String> KUBERNETES_PROGRAMS = List.of("kube-apiserver", "kube-controller-manager", "kubectl");

    private static final List<String> PACKAGE_MANAGERS = List.of("micromamba", "mamba", "conda");
    private static final String COMPLETE = ".complete";

    /** Finds the programs in {@code KUBEBUILDER_ASSETS} or on the {@code PATH}, or else installs them in a cache. */
    public static Binaries obtain(Consumer<String> progress) throws IOException, InterruptedException {
        return obtain(System.getenv(), Releases.official(), progress);
    }

    static Binaries obtain(Map<String, String> environment, Releases releases, Consumer<String> progress)
            throws IOException, InterruptedException {
        Optional<Binaries> present = in(folders(environment, "KUBEBUILDER_ASSETS", "PATH"));
        if (present.isPresent()) {
            return present.get();
        }
        Path cache = Files.createDirectories(cacheHome(environment).resolve("flotilla"));
        Path prefix = cache.resolve("kubernetes-" + KUBERNETES_VERSION);
        try (FileChannel lock =
                FileChannel.open(cache.resolve("install.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                progress.accept("Waiting for another sandbox to finish installing into " + cache);
                lock.lock();
            }
            if (!Files.exists(prefix.resolve(COMPLETE)) || installedIn(prefix).isEmpty()) {
                if (!installFromCondaForge(folders(environment, "PATH"), prefix, progress)) {
                    Folder.deleteTree(prefix);
                    releases.download(Files.createDirectories(prefix.resolve("bin")), progress);
                }
                Files.createFile(prefix.resolve(COMPLETE));
            }
        }
        return installedIn(prefix).orElseThrow(() -> new IOException("the programs in " + prefix + " cannot be run"));
    }

    private static boolean installFromCondaForge(List<Path> path, Path prefix, Consumer<String> progress)
            throws IOException, InterruptedException {
        Optional<Path> manager = PACKAGE_MANAGERS.stream()
                .flatMap(name -> find(name, path).stream())
                .findFirst();
        if (manager.isEmpty()) {
            return false;
        }
        progress.accept("Installing etcd and Kubernetes %s from conda-forge into %s (first run only)"
                .formatted(KUBERNETES_VERSION, prefix));
        Folder.deleteTree(prefix);
        try (var processes = new Processes(prefix.resolveSibling("logs"))) {
            processes.run(
                    manager.get().getFileName().toString(),
                    List.of(
                            manager.get().toString(),
                            "create",
                            "--yes",
                            "--prefix=" + prefix,
                            "--override-channels",
                            "--channel=conda-forge",
                            "kubernetes-server=" + KUBERNETES_VERSION,
                            "kubernetes-client=" + KUBERNETES_VERSION,
                            "etcd"));
        } catch (IllegalStateException failure) {
            progress.accept(String.valueOf(failure.getMessage()));
            return false;
        }
        return installedIn(prefix).isPresent();
    }

    private static Optional<Binaries> installedIn(Path prefix) {
        return in(List.of(prefix.resolve("bin")));
    }

    private static Optional<Binaries> in(List<Path> folders) {
        List<Path> found = Stream.concat(Stream.of("etcd"), KUBERNETES_PROGRAMS.stream())
                .flatMap(name -> find(name, folders).stream())
                .toList();
        return found.size() <= KUBERNETES_PROGRAMS.size()
                ? Optional.empty()
                : Optional.of(new Binaries(found.get(0), found.get(1), found.get(2), found.get(3)));
    }

    private static Optional<Path> find(String name, List<Path> folders) {
        return folders.stream()
                .map(folder -> folder.resolve(name).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    private static List<Path> folders(Map<String, String> environment, String... variables) {
        return Stream.of(variables)
                .flatMap(variable ->
                        Stream.of(environment.getOrDefault(variable, "").split(File.pathSeparator)))
                .filter(folder -> !folder.isEmpty())
                .map(Path::of)
                .toList();
    }

    private static Path cacheHome(Map<String, String> environment) {
        String chosen = environment.getOrDefault("XDG_CACHE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return (chosen.isEmpty() ? Path.of(home, ".cache") : Path.of(chosen)).toAbsolutePath();
    }
}
