package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.cli.Flotilla;
import dev.flotilla.testing.Samples;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsIT {
    private static final Pattern NAME = Pattern.compile("\\b(flotilla|jvm)_[a-z_]+");

    @Test
    void latencyCountsAChangeButNotAWaitForAPolicy() {
        try (var shop = new Tenant("latency")) {
            var timer = shop.server
                    .context()
                    .getBean(MeterRegistry.class)
                    .get("flotilla.propagation.latency")
                    .timer();
            long before = timer.count();
            shop.create(Tenant.CONFIG_MAP, Samples.configMap(shop.namespace, "settings", "one"));
            soon().until(() -> shop.get(shop.admin, "/api/v1/waitinglist?namespace=latency")
                    .body()
                    .contains("settings"));
            shop.create(Kinds.POLICY, Samples.policy(shop.namespace, Tenant.CONFIG_MAP, "settings", "{}"));
            shop.awaitSettled(1);
            assertThat(timer.count()).isEqualTo(before);

            shop.hub.patch(Tenant.CONFIG_MAP, new Key(shop.namespace, "settings"), Samples.yaml("data: {value: two}"));
            soon().until(() -> timer.count() == before + 1);
        }
    }

    @Test
    @Tag("drill")
    void aRemovedClusterLeavesNoSeries() {
        try (var shop = new Tenant("series")) {
            shop.create(
                    Kinds.CLUSTER,
                    Samples.yaml(
                            "{metadata: {name: passing}, spec: {syncMode: Push, taints: [{key: test, effect: NoSchedule}]}}"));
            soon().untilAsserted(() -> assertThat(scrape(shop))
                    .contains(
                            "flotilla_cluster_ready{cluster=\"passing\"} 0.0",
                            "flotilla_cluster_ready{cluster=\"member1\"} 1.0",
                            "flotilla_leader 1.0"));
            shop.hub.delete(Kinds.CLUSTER, Key.clusterScoped("passing"), "");
            soon().untilAsserted(() ->
                    assertThat(scrape(shop)).doesNotContain("passing").contains("member1"));
        }
    }

    /** Some series exist only once something has gone wrong, so this makes those things happen. */
    @Test
    void theRulesTheGrafanaDashboardAndTheManualUseExportedNames() throws IOException {
        var used = new TreeSet<String>();
        for (Path file : List.of(AlertRulesTest.RULES, AlertRulesTest.GRAFANA, Path.of("docs/monitoring.md"))) {
            used.addAll(names(Files.readString(file)));
        }
        assertThat(used).isNotEmpty();
        try (var shop = new Tenant("names")) {
            shop.create(Kinds.CUSTOMIZATION, Samples.yaml("""
                    metadata: {name: names}
                    spec:
                      target: {apiVersion: v1, kind: LimitRange}
                      customizations: {healthInterpretation: {luaScript: 'function InterpretHealth(o) return true end'}}
                    """));
            shop.create(Kinds.DELETION_BUDGET, Samples.yaml("""
                    metadata: {name: names}
                    spec: {resourceSelectors: [{apiVersion: v1, kind: LimitRange, namespace: names}], maxDeletions: 9}
                    """));
            ResourceType limits = ResourceType.namespaced("v1", "LimitRange", "limitranges");
            shop.create(Kinds.POLICY, Samples.policy(shop.namespace, limits, "", Tenant.FIRST));
            shop.create(limits, Samples.yaml("metadata: {namespace: names, name: limits}"));
            shop.create(Kinds.OVERRIDE, Samples.yaml("""
                    metadata: {namespace: names, name: refused}
                    spec:
                      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
                      overrideRules: [{overriders: {plaintext: [{path: /spec/minReadySeconds, operator: add, value: -1}]}}]
                    """));
            shop.deploy("web", 3, Tenant.EVEN);
            soon().until(() -> shop.get(shop.admin, "/api/v1/workloads?namespace=names&cluster=member3&state=FAILING")
                    .body()
                    .contains("web"));
            try {
                shop.post(shop.admin, "/api/v1/clusters/member3/drain", "");
                soon().untilAsserted(() -> assertThat(names(scrape(shop))).containsAll(used));
            } finally {
                shop.post(shop.admin, "/api/v1/clusters/member3/uncordon", "");
            }
        }
    }

    @Test
    @Tag("drill")
    void logsCanBeJson(@TempDir Path folder) throws Exception {
        try (var silentHub = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Path kubeconfig = Files.writeString(folder.resolve("config"), """
                    current-context: hub
                    contexts: [{name: hub, context: {cluster: hub}}]
                    clusters: [{name: hub, cluster: {server: 'http://127.0.0.1:%d'}}]
                    """.formatted(silentHub.getLocalPort()));
            Path log = folder.resolve("log");
            Process process = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "@config/jvm.options",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Flotilla.class.getName(),
                            "serve",
                            "--kubeconfig=" + kubeconfig,
                            "--server.address=127.0.0.1",
                            "--server.port=0",
                            "--logging.structured.format.console=ecs")
                    .redirectOutput(log.toFile())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try {
                soon().until(() -> Files.readString(log).contains("Tomcat started"));
            } finally {
                process.destroyForcibly().waitFor();
            }
            assertThat(Files.readAllLines(log)).allSatisfy(line -> {
                assertThat(Json.parse(line).propertyNames()).contains("@timestamp", "log", "message");
                assertThat(line).doesNotContain("password");
            });
        }
    }

    private static Set<String> names(String text) {
        return NAME.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
    }

    private static String scrape(Tenant shop) {
        return shop.get(shop.admin, "/actuator/prometheus").body();
    }
}
