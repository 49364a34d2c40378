package dev.flotilla.sandbox;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Where the Kubernetes and etcd projects publish their own builds, and the platform to fetch them for. */
record Releases(URI kubernetes, URI etcd, String system, String architecture) {
    static final String ETCD_VERSION = "3.6.5";

    private static final Duration SILENCE_LIMIT = Duration.ofSeconds(30);

    static Releases official() {
        return new Releases(
                URI.create("https://dl.k8s.io/release/"),
                URI.create("https://github.com/etcd-io/etcd/releases/download/"),
                System.getProperty("os.name").toLowerCase(Locale.ROOT),
                goArchitecture());
    }

    static String goArchitecture() {
        String architecture = System.getProperty("os.arch");
        return Map.of("x86_64", "amd64", "aarch64", "arm64").getOrDefault(architecture, architecture);
    }

    /** Puts the four programs into a folder. None becomes executable before its checksum has matched. */
    void download(Path bin, Consumer<String> progress) throws IOException {
        if (!system.equals("linux")) {
            throw new IOException("Kubernetes publishes its servers for Linux only. Install micromamba, or set"
                    + " KUBEBUILDER_ASSETS to a folder with etcd, " + String.join(", ", Binaries.KUBERNETES_PROGRAMS));
        }
        for (String program : Binaries.KUBERNETES_PROGRAMS) {
            URI source = kubernetes.resolve(
                    "v%s/bin/linux/%s/%s".formatted(Binaries.KUBERNETES_VERSION, architecture, program));
            fetch(source, text(URI.create(source + ".sha256")).strip(), bin.resolve(program), progress);
            makeExecutable(bin.resolve(program));
        }
        downloadEtcd(bin, progress);
    }

    private void downloadEtcd(Path bin, Consumer<String> progress) throws IOException {
        URI release = etcd.resolve("v" + ETCD_VERSION + "/");
        String stem = "etcd-v%s-linux-%s".formatted(ETCD_VERSION, architecture);
        String name = stem + ".tar.gz";
        String checksum = text(release.resolve("SHA256SUMS"))
                .lines()
                .filter(line -> line.endsWith(name))
                .map(line -> line.split(" ", 2)[0])
                .findFirst()
                .orElseThrow(() -> new IOException(release + " lists no checksum for " + name));
        Path archive = bin.resolve(name);
        fetch(release.resolve(name), checksum, archive, progress);
        try (var entries = new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
            for (TarArchiveEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
                if (entry.getName().equals(stem + "/etcd")) {
                    Files.copy(entries, bin.resolve("etcd"));
                    makeExecutable(bin.resolve("etcd"));
                    return;
                }
            }
            throw new IOException(name + " holds no etcd program");
        } finally {
            Files.delete(archive);
        }
    }

    private static void fetch(URI source, String checksum, Path target, Consumer<String> progress) throws IOException {
        progress.accept("Downloading " + source);
        try (InputStream content = open(source)) {
            Files.copy(content, target, StandardCopyOption.REPLACE_EXISTING);
        }
        String actual = sha256(target);
        if (!actual.equalsIgnoreCase(checksum)) {
            Files.delete(target);
            throw new IOException(source + " does not match its published checksum: its SHA-256 is " + actual);
        }
    }

    private static String text(URI source) throws IOException {
        try (InputStream content = open(source)) {
            return new String(content.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Unlike the JDK's newer client, this one notices a download that stalls halfway. */
    private static InputStream open(URI source) throws IOException {
        URLConnection connection = source.toURL().openConnection();
        connection.setConnectTimeout((int) SILENCE_LIMIT.toMillis());
        connection.setReadTimeout((int) SILENCE_LIMIT.toMillis());
        try {
            return connection.getInputStream();
        } catch (IOException failure) {
            throw new IOException("cannot download " + source + " (" + failure + ")", failure);
        }
    }

    private static String sha256(Path file) throws IOException {
        try (InputStream content = Files.newInputStream(file)) {
            return DigestUtils.sha256Hex(content);
        }
    }

    private static void makeExecutable(Path file) throws IOException {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
