package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.recovery.Receipts;
import dev.flotilla.recovery.Snapshots;
import dev.flotilla.testing.MainPath;
import dev.flotilla.testing.Samples;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The runbook of docs/recovery.md, on what the chart renders. */
@Tag("drill")
class RecoveryDrillIT {
    private static final String SHOP = "drill";
    private static final Key WEB = new Key(SHOP, "web");
    private static final Key SETTINGS = new Key(SHOP, "settings");
    private static final Key DOOMED = new Key(SHOP, "doomed");
    private static final Key LATER = new Key(SHOP, "later");
    private static final String PASSWORD = "a-password-that-no-snapshot-shows";
    private static final String VOLUME = "data-flotilla-etcd-0";

    private Release release;
    private LocalHub hub;

    @Test
    void neitherARestoreNorAnEmptyHubTouchesAMemberBeforeItIsAccepted(
            @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        try (var installed = new Release(folder);
                var running = new LocalHub(installed, folder)) {
            release = installed;
            hub = running;
            release.install("replicas=1,hub.etcd.members=1,hub.apiServer.replicas=1");
            hub.start();
            hub.register("join");
            applyFiles();
            await().atMost(LocalHub.PATIENCE)
                    .until(() -> copies("uid").size() == 4 && MainPath.readyReplicas(hub.api(), WEB) == 1);

            Path snapshot = takeSnapshot();
            makeMoreChanges();
            restore(snapshot);
            replaceByAnEmptyHub();

            hub.api().delete(Kinds.NAMESPACE, Key.clusterScoped(SHOP), "");
            await().atMost(LocalHub.PATIENCE)
                    .untilAsserted(() -> assertThat(copies("uid")).containsOnlyKeys("later"));
            hub.register("unjoin");
            hub.member.delete(Kinds.NAMESPACE, Key.clusterScoped(SHOP), "");
        }
    }

    private void applyFiles() {
        hub.propagate(SHOP);
        hub.createConfigMap(SETTINGS, "at-the-snapshot");
        hub.createConfigMap(DOOMED, "some");
        hub.create(
                Kinds.SECRET,
                Samples.yaml("{metadata: {namespace: %s, name: login}, stringData: {password: %s}}", SHOP, PASSWORD));
        hub.create(Kinds.DEPLOYMENT, Samples.yaml("""
            metadata: {namespace: %s, name: web}
            spec:
              replicas: 1
              selector: {matchLabels: {app: web}}
              template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "nginx:1.27"}]}}
            """, SHOP));
    }

    private Path takeSnapshot() throws Exception {
        hub.pods.runJobOf("flotilla-backup");
        Path snapshot;
        try (Stream<Path> files = Files.list(hub.pods.claim("flotilla-snapshots"))) {
            snapshot = files.findFirst().orElseThrow();
        }
        assertThat(Snapshots.last(hub.api())).isPresent();
        String content = Files.readString(snapshot, StandardCharsets.ISO_8859_1);
        assertThat(content.contains("at-the-snapshot"))
                .as("what is not encrypted can be found")
                .isTrue();
        var secrets = new ArrayList<>(List.of(PASSWORD));
        hub.api()
                .list(Kinds.SECRET, Names.CLUSTER_NAMESPACE)
                .forEach(secret -> secrets.add(Release.decoded(secret).get("token")));
        assertThat(secrets)
                .hasSize(3)
                .noneMatch(content::contains)
                .noneMatch(secret ->
                        content.contains(Base64.getEncoder().encodeToString(secret.getBytes(StandardCharsets.UTF_8))));
        return snapshot;
    }

    private void makeMoreChanges() {
        long mark = markInMember();
        hub.api().patch(Release.CONFIG_MAP, SETTINGS, Samples.yaml("data: {value: afterwards}"));
        hub.api().patch(Kinds.DEPLOYMENT, WEB, Samples.yaml("spec: {replicas: 2}"));
        hub.api().delete(Release.CONFIG_MAP, DOOMED, "");
        hub.createConfigMap(LATER, "some");
        await().atMost(LocalHub.PATIENCE).untilAsserted(() -> {
            assertThat(copies("uid")).containsOnlyKeys("settings", "later", "login", "web");
            assertThat(settingsInMember()).isEqualTo("afterwards");
            assertThat(MainPath.readyReplicas(hub.api(), WEB)).isEqualTo(2);
            assertThat(markInMember()).isGreaterThan(mark);
        });
    }

    /** Flotilla runs throughout, which is the harder case. */
    private void restore(Path snapshot) throws Exception {
        Map<String, String> versions = copies("resourceVersion");
        Map<String, String> uids = copies("uid");
        destroyEtcd();
        release.upgrade("hub.etcd.restore=" + snapshot.getFileName()).success();
        hub.start();
        release.upgrade("hub.etcd.restore=").success();

        awaitReview(
                "change ConfigMap drill/settings",
                "afterwards",
                "change Deployment drill/web",
                "create ConfigMap drill/doomed");
        assertThat(hub.flotilla("leftovers", "list").success())
                .contains("later")
                .doesNotContain("settings");
        assertThat(copies("resourceVersion")).isEqualTo(versions);

        hub.flotilla("recovery", "accept").success();
        await().atMost(LocalHub.PATIENCE).untilAsserted(() -> {
            assertThat(settingsInMember()).isEqualTo("at-the-snapshot");
            assertThat(hub.member
                            .get(Kinds.DEPLOYMENT, WEB)
                            .orElseThrow()
                            .at("/status/replicas")
                            .asInt())
                    .isEqualTo(1);
            assertThat(copies("uid")).containsAllEntriesOf(uids).containsKey("doomed");
        });
    }

    private void replaceByAnEmptyHub() throws Exception {
        hub.pods.kill("flotilla-0");
        destroyEtcd();
        hub.start();
        Map<String, String> versions = copies("resourceVersion");
        Map<String, String> uids = copies("uid");
        hub.register("join");
        applyFiles();

        awaitReview(
                "take over ConfigMap drill/settings", "take over Deployment drill/web", "take over Secret drill/login");
        assertThat(copies("resourceVersion")).isEqualTo(versions);

        hub.flotilla("recovery", "accept").success();
        hub.api().patch(Release.CONFIG_MAP, SETTINGS, Samples.yaml("data: {value: from-the-new-hub}"));
        await().atMost(LocalHub.PATIENCE).untilAsserted(() -> {
            assertThat(settingsInMember()).isEqualTo("from-the-new-hub");
            assertThat(hub.flotilla("leftovers", "list").success())
                    .contains("later")
                    .doesNotContain("web", "login", "doomed");
            assertThat(MainPath.readyReplicas(hub.api(), WEB)).isEqualTo(1);
        });
        assertThat(copies("uid")).isEqualTo(uids);
    }

    private void destroyEtcd() throws IOException {
        hub.pods.kill("flotilla-etcd-0");
        hub.killApiServers();
        hub.pods.destroyClaim(VOLUME);
    }

    private void awaitReview(String... steps) {
        await().atMost(LocalHub.PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(
                        () -> assertThat(hub.flotilla("recovery", "status").success())
                                .contains(steps)
                                .doesNotContain("yet to be compared", PASSWORD));
    }

    private long markInMember() {
        return Receipts.in(hub.member).all().stream()
                .filter(receipt -> receipt.cluster().equals(LocalHub.CLUSTER))
                .mapToLong(Receipts.Receipt::mark)
                .max()
                .orElse(0);
    }

    private String settingsInMember() {
        return hub.member
                .get(Release.CONFIG_MAP, SETTINGS)
                .orElseThrow()
                .at("/data/value")
                .asString();
    }

    /** One field of each copy's metadata, by name. */
    private Map<String, String> copies(String field) {
        return Stream.of(Release.CONFIG_MAP, Kinds.SECRET, Kinds.DEPLOYMENT)
                .flatMap(type -> hub.member.list(type, SHOP).stream())
                .map(copy -> copy.path("metadata"))
                .filter(metadata -> metadata.path("labels").has(Labels.MANAGED))
                .collect(Collectors.toMap(
                        metadata -> metadata.path("name").asString(),
                        metadata -> metadata.path(field).asString()));
    }
}
