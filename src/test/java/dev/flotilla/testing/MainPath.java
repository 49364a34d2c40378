package dev.flotilla.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.time.Duration;
import java.util.List;

/** The least that any installation must do: divide a Deployment, bring its status back, and take it away again. */
public final class MainPath {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private MainPath() {}

    /** The members are joined, and the hub has no others. */
    public static void verify(ApiServer hub, List<ApiServer> members) {
        var key = new Key("default", "main-path");
        int replicas = 2 * members.size();
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(hub.list(Kinds.CLUSTER, ""))
                        .hasSameSizeAs(members)
                        .allMatch(cluster -> Json.read(cluster, Cluster.class).ready()));

        hub.create(Kinds.POLICY, Json.parse("""
                {"metadata": {"namespace": "default", "name": "main-path"},
                 "spec": {"resourceSelectors": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": "main-path"}],
                  "placement": {"replicaScheduling":
                   {"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted"}}}}
                """));
        hub.create(Kinds.DEPLOYMENT, Json.parse("""
                {"metadata": {"namespace": "default", "name": "main-path"},
                 "spec": {"replicas": %d, "selector": {"matchLabels": {"app": "main-path"}},
                  "template": {"metadata": {"labels": {"app": "main-path"}},
                   "spec": {"containers": [{"name": "pause", "image": "rancher/mirrored-pause:3.6"}]}}}}
                """.formatted(replicas)));

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(readyReplicas(hub, key)).isEqualTo(replicas));
        assertThat(members)
                .allSatisfy(member -> assertThat(readyReplicas(member, key)).isEqualTo(2));

        hub.delete(Kinds.DEPLOYMENT, key, "");
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(members)
                        .allSatisfy(member ->
                                assertThat(member.get(Kinds.DEPLOYMENT, key)).isEmpty()));
    }

    public static int readyReplicas(ApiServer server, Key deployment) {
        return server.get(Kinds.DEPLOYMENT, deployment)
                .map(found -> found.at("/status/readyReplicas").asInt(0))
                .orElse(0);
    }
}
