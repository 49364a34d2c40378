package dev.flotilla.migrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.crd.Definitions;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Feed;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Subscription;
import dev.flotilla.kube.election.HubChecks;
import dev.flotilla.testing.TestFleet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A member of the test fleet plays the hub, since it has no Cluster CRD. Only the aggregated server is simulated. */
class MigrationIT {
    private static final ResourceType WEBHOOKS = ResourceType.clusterScoped(
            "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations");
    private static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");
    private static final Key EAST = Key.clusterScoped("east");
    private static final Key OWNED = new Key(Names.SYSTEM_NAMESPACE, "east");
    private static final Key BINDINGS = Key.clusterScoped(Kinds.BINDING.qualifiedName());
    private static final String OLD_UID = "uid-in-the-aggregated-server";
    private static final ObjectNode CLUSTER = Flow.tree("""
        {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: east, uid: %s, labels: {env: prod}},
         spec: {syncMode: Push, secretRef: {namespace: karmada-system, name: east}}, status: {kubernetesVersion: v1.33.0}}""".formatted(OLD_UID));

    private final ApiServer real =
            TestFleet.shared().member(TestFleet.shared().memberNames().get(0));
    private final KarmadaHub hub = new KarmadaHub();

    @TempDir
    Path backups;

    @BeforeEach
    void installKarmada() {
        real.create(Kinds.NAMESPACE, Flow.tree("{metadata: {name: karmada-system}}"));
        for (ResourceType type : List.of(Kinds.SECRET, CONFIG_MAP)) {
            real.create(type, Flow.tree("""
                {metadata: {namespace: karmada-system, name: east, ownerReferences: [
                  {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: east, uid: %s, controller: true}]}}""".formatted(OLD_UID)));
        }
        // With no rules, and no objects to convert, none of these webhooks is ever called.
        String client = "clientConfig: {service: {namespace: karmada-system, name: webhook}}";
        String hook = "{name: %s, sideEffects: None, admissionReviewVersions: [v1], " + client + "}";
        String karmadas = hook.formatted("work.karmada.io");
        real.create(WEBHOOKS, Flow.tree("{metadata: {name: karmada}, webhooks: [%s]}".formatted(karmadas)));
        real.create(
                WEBHOOKS,
                Flow.tree("{metadata: {name: mixed}, webhooks: [%s, %s]}"
                        .formatted(karmadas, hook.formatted("own.example.com"))));
        ObjectNode bindings = Definitions.customResources().stream()
                .filter(definition -> ObjectId.of(definition).key().equals(BINDINGS))
                .findFirst()
                .orElseThrow();
        ArrayNode versions = bindings.withArray("/spec/versions");
        versions.add(((ObjectNode) versions.get(0))
                .deepCopy()
                .put("name", "v1alpha1")
                .put("storage", false));
        bindings.withObjectProperty("spec")
                .set(
                        "conversion",
                        Flow.tree("{strategy: Webhook, webhook: {conversionReviewVersions: [v1], " + client + "}}"));
        real.create(Kinds.CRD, bindings);
    }

    @AfterEach
    void cleanUp() {
        Stream.of("karmada", "mixed").forEach(name -> real.delete(WEBHOOKS, Key.clusterScoped(name), ""));
        Stream.of(BINDINGS, Key.clusterScoped(Kinds.CLUSTER.qualifiedName()))
                .forEach(key -> real.delete(Kinds.CRD, key, ""));
        real.delete(Kinds.NAMESPACE, Key.clusterScoped(Names.SYSTEM_NAMESPACE), "");
    }

    @Test
    void waitsForKarmadaAndThenSurvivesAnInterruptionAfterEveryWrite() throws Exception {
        Instant now = Instant.parse("2030-01-01T00:00:00Z");
        real.create(Kinds.LEASE, Flow.tree("""
            {metadata: {namespace: karmada-system, name: karmada-scheduler},
             spec: {holderIdentity: one, leaseDurationSeconds: 15, renewTime: "2030-01-01T00:00:00.000000Z"}}"""));
        assertThatThrownBy(() -> new Migration(hub).apply(backups, now, line -> {}))
                .hasMessageContaining("karmada-scheduler holds its lease");
        assertThat(backups).isEmptyDirectory();
        assertThat(new Migration(hub).steps()).hasSize(4);

        Instant later = now.plusSeconds(16);
        int runs = 0;
        do {
            assertThatThrownBy(() -> new Migration(hub).apply(backups, later, line -> {}))
                    .hasMessage("interrupted");
            assertThat(++runs).as("each run makes progress").isLessThan(30);
            assertThat(owners())
                    .as("no owner reference dangles")
                    .isSubsetOf(
                            hub.aggregated
                                    ? List.of(OLD_UID)
                                    : newUid().stream().toList());
            assertThat(HubChecks.refusal(hub, later).contains("unfinished")).isEqualTo(new Migration(hub).begun());
        } while (new Migration(hub).begun());

        assertThat(new Migration(hub).steps()).isEmpty();
        ObjectNode moved = real.get(Kinds.CLUSTER, EAST).orElseThrow();
        Stream.of("/spec", "/status", "/metadata/labels")
                .forEach(part -> assertThat(moved.at(part)).isEqualTo(CLUSTER.at(part)));
        assertThat(owners()).hasSize(2).containsOnly(newUid().orElseThrow());
        assertThat(real.get(WEBHOOKS, Key.clusterScoped("karmada"))).isEmpty();
        assertThat(real.get(WEBHOOKS, Key.clusterScoped("mixed")).orElseThrow().get("webhooks"))
                .hasSize(1);
        assertThat(real.get(Kinds.CRD, BINDINGS).orElseThrow().at("/spec/versions"))
                .hasSize(1);
        assertThat(new Journal(real).entries()).isEmpty();
        try (Stream<Path> folders = Files.list(backups)) {
            assertThat(folders).singleElement().satisfies(folder -> {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("objects.json"))))
                        .isEqualTo("rw-------");
                assertThat(folder.resolve("objects.json")).content().contains(OLD_UID, "Secret");
                assertThat(folder.resolve("webhooks.json")).content().contains("work.karmada.io");
            });
        }
    }

    private Optional<String> newUid() {
        return real.get(Kinds.CLUSTER, EAST)
                .map(cluster -> cluster.at("/metadata/uid").asString());
    }

    private List<String> owners() {
        return Stream.of(Kinds.SECRET, CONFIG_MAP)
                .flatMap(type -> real.get(type, OWNED)
                        .orElseThrow()
                        .at("/metadata/ownerReferences")
                        .valueStream())
                .map(reference -> reference.path("uid").asString())
                .toList();
    }

    /** Serves Clusters itself until their APIService is deleted, and ends the run after each write that lands. */
    private final class KarmadaHub implements ApiServer {
        boolean aggregated = true;

        @Override
        public ObjectNode send(Request request) {
            ObjectNode reply = answer(request);
            if (request.verb() != Request.Verb.GET) {
                throw new IllegalStateException("interrupted");
            }
            return reply;
        }

        private ObjectNode answer(Request request) {
            if (aggregated
                    && request.type().equals(Kinds.API_SERVICE)
                    && request.key().equals(ClusterMove.API)) {
                aggregated = request.verb() != Request.Verb.DELETE;
                return Flow.tree(
                        "{metadata: {name: v1alpha1.cluster.karmada.io}, spec: {service: {name: aggregated}}}");
            }
            if (aggregated && request.type().equals(Kinds.CLUSTER)) {
                assertThat(request.verb()).isEqualTo(Request.Verb.GET);
                return Json.object().set("items", Json.array().add(CLUSTER.deepCopy()));
            }
            return real.send(request);
        }

        @Override
        public String fetch(String path, String accept) {
            return real.fetch(path, accept);
        }

        @Override
        public Subscription follow(ResourceType type, Map<String, String> selectors, Feed feed) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void reconnect() {}

        @Override
        public void close() {}
    }
}
