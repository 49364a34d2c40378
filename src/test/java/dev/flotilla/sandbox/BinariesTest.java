package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BinariesTest {
    private static final String KUBERNETES = "/kubernetes/v" + Binaries.KUBERNETES_VERSION + "/bin/linux/arm64/";
    private static final String ETCD = "/etcd/v" + Releases.ETCD_VERSION + "/";
    private static final String ETCD_STEM = "etcd-v" + Releases.ETCD_VERSION + "-linux-arm64";

    @TempDir
    Path home;

    private final Map<String, byte[]> published = new ConcurrentHashMap<>();
    private final List<String> progress = new ArrayList<>();
    private HttpServer server;

    @BeforeEach
    void publishReleases() throws IOException {
        for (String program : Binaries.KUBERNETES_PROGRAMS) {
            published.put(KUBERNETES + program, bytes(program));
            published.put(KUBERNETES + program + ".sha256", bytes(DigestUtils.sha256Hex(program)));
        }
        byte[] archive = archive(ETCD_STEM + "/etcdctl", ETCD_STEM + "/etcd");
        published.put(ETCD + ETCD_STEM + ".tar.gz", archive);
        published.put(
                ETCD + "SHA256SUMS",
                bytes("00  other.zip\n" + DigestUtils.sha256Hex(archive) + "  " + ETCD_STEM + ".tar.gz\n"));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                byte[] content = published.get(exchange.getRequestURI().getPath());
                exchange.sendResponseHeaders(content == null ? 404 : 200, content == null ? -1 : content.length);
                if (content != null) {
                    exchange.getResponseBody().write(content);
                }
            }
        });
        server.start();
    }

    @AfterEach
    void stopServer() {
        server.stop(0);
    }

    @Test
    void assetsComeBeforeThePathAndNothingIsInstalled() throws Exception {
        Path etcd = program("assets/etcd", "");
        program("path/etcd", "");
        for (String name : Binaries.KUBERNETES_PROGRAMS) {
            program("path/" + name, "");
        }

        Binaries binaries = obtain();

        assertThat(binaries.etcd()).isEqualTo(etcd);
        assertThat(binaries.kubectl()).isEqualTo(home.resolve("path/kubectl"));
        assertThat(home.resolve(".cache")).doesNotExist();
    }

    @Test
    void releasesAreDownloadedOnce() throws Exception {
        Binaries binaries = obtain();

        assertThat(binaries.apiServer()).isExecutable().hasContent("kube-apiserver");
        assertThat(binaries.etcd()).isExecutable().hasContent(ETCD_STEM + "/etcd");
        published.clear();
        assertThat(obtain()).isEqualTo(binaries);
    }

    @ParameterizedTest
    @ValueSource(strings = {KUBERNETES + "kubectl", ETCD + ETCD_STEM + ".tar.gz"})
    void aWrongChecksumIsRefusedAndTheNextRunStartsOver(String path) throws Exception {
        byte[] genuine = published.put(path, bytes("corrupt"));
        assertThatThrownBy(this::obtain).hasMessageContaining(path + " does not match its published checksum");

        published.put(path, genuine);
        assertThat(obtain().kubectl()).hasContent("kubectl");
    }

    @Test
    void aMissingReleaseIsNamed() {
        published.remove(ETCD + "SHA256SUMS");
        assertThatThrownBy(this::obtain).hasMessageContaining("cannot download").hasMessageContaining("SHA256SUMS");
    }

    @Test
    void aPackageManagerIsPreferredToDownloading() throws Exception {
        published.clear();
        program("path/micromamba", """
                bin=${3#--prefix=}/bin
                mkdir -p "$bin"
                for name in etcd kube-apiserver kube-controller-manager kubectl; do echo "$*" > "$bin/$name"; done
                chmod +x "$bin"/*
                """);

        assertThat(obtain().etcd()).content().contains("--override-channels --channel=conda-forge kubernetes-server=");
    }

    @Test
    void aFailingPackageManagerIsQuotedAndPassedOver() throws Exception {
        program("path/conda", "echo nothing provides etcd; exit 1");

        assertThat(obtain().kubectl()).hasContent("kubectl");
        assertThat(progress).anyMatch(line -> line.contains("nothing provides etcd"));
    }

    private Binaries obtain() throws IOException, InterruptedException {
        URI base = URI.create(
                "http://" + Sandbox.LOOPBACK + ":" + server.getAddress().getPort());
        return Binaries.obtain(
                Map.of("HOME", home.toString(), "KUBEBUILDER_ASSETS", home + "/assets", "PATH", home + "/path"),
                new Releases(base.resolve("/kubernetes/"), base.resolve("/etcd/"), "linux", "arm64"),
                progress::add);
    }

    private Path program(String name, String script) throws IOException {
        Path file = home.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + script);
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }

    private static byte[] archive(String... names) throws IOException {
        var archive = new ByteArrayOutputStream();
        try (var entries = new TarArchiveOutputStream(new GZIPOutputStream(archive))) {
            for (String name : names) {
                var entry = new TarArchiveEntry(name);
                entry.setSize(name.length());
                entries.putArchiveEntry(entry);
                entries.write(bytes(name));
                entries.closeArchiveEntry();
            }
        }
        return archive.toByteArray();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
