package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.testing.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** A hub of its own, since the shared fleet's etcd also holds the members. */
class RestoreIT {
    private static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @Test
    void afterEtcdIsRestoredTheCacheEqualsTheHub(@TempDir Path backup) throws IOException, InterruptedException {
        var registry = new InformerRegistry();
        try (Folder folder = Folder.claim(Path.of("target", "restored-hub"));
                var processes = new Processes(folder.logs());
                var transport = new Transport()) {
            var servers = new Servers(Binaries.obtain(System.out::println), folder, processes);
            Endpoint endpoint = servers.newEndpoint(Sandbox.HUB);
            servers.startEtcd();
            servers.startApiServer(endpoint);
            ApiServer hub = transport.connect(endpoint.config());
            processes.await(
                    "the hub",
                    PATIENCE,
                    () -> hub.create(CONFIG_MAP, Samples.configMap("default", "edited", "old")) != null);
            hub.create(CONFIG_MAP, Samples.configMap("default", "deleted", "old"));
            // Files that are copied while etcd runs need not fit together.
            Path data = folder.data().resolve("etcd");
            processes.kill("etcd");
            FileSystemUtils.copyRecursively(data, backup);
            processes.restart("etcd");
            processes.await(
                    "etcd",
                    PATIENCE,
                    () -> hub.get(CONFIG_MAP, new Key("default", "edited")).isPresent());
            Informer<String> cache = registry.open(
                    Sandbox.HUB,
                    hub,
                    CONFIG_MAP,
                    Map.of("fieldSelector", "metadata.namespace=default"),
                    object -> ObjectId.of(object).name() + "="
                            + object.at("/data/value").asString(),
                    informer -> {});
            registry.start();
            hub.patch(CONFIG_MAP, new Key("default", "edited"), Samples.yaml("data: {value: new}"));
            hub.delete(CONFIG_MAP, new Key("default", "deleted"), "");
            hub.create(CONFIG_MAP, Samples.configMap("default", "created", "new"));
            await().atMost(PATIENCE)
                    .untilAsserted(
                            () -> assertThat(cache.cached()).containsExactlyInAnyOrder("edited=new", "created=new"));

            List.of(Sandbox.HUB, "etcd").forEach(processes::kill);
            Folder.deleteTree(data);
            FileSystemUtils.copyRecursively(backup, data);
            List.of("etcd", Sandbox.HUB).forEach(processes::restart);
            processes.await(
                    "the restored hub",
                    PATIENCE,
                    () -> hub.create(CONFIG_MAP, Samples.configMap("default", "later", "new")) != null);

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(cache.cached())
                            .containsExactlyInAnyOrder("edited=old", "deleted=old", "later=new"));
        } finally {
            registry.stop();
        }
    }
}
