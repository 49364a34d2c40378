package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class SandboxIT {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final TestFleet fleet = TestFleet.shared();
    private final ApiServer member = fleet.member("member3");

    @Test
    void podsBecomeReadyAsFarAsTheNodesHaveRoomAndGoWhenDeleted() {
        // Each of the two nodes has eight cores.
        member.create(Kinds.DEPLOYMENT, Json.parse("""
                {"metadata": {"namespace": "default", "name": "large"},
                 "spec": {"replicas": 3, "selector": {"matchLabels": {"app": "large"}},
                  "template": {"metadata": {"labels": {"app": "large"}},
                   "spec": {"containers": [{"name": "app", "image": "app", "resources": {"requests": {"cpu": "5"}}}]}}}}
                """));
        var key = new Key("default", "large");
        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(member.get(Kinds.DEPLOYMENT, key)
                            .orElseThrow()
                            .at("/status/readyReplicas")
                            .asInt(0))
                    .isEqualTo(2);
            assertThat(podsOf("large"))
                    .map(pod -> pod.at("/status/conditions/0/reason").asString(""))
                    .containsOnlyOnce("Unschedulable");
        });

        member.delete(Kinds.DEPLOYMENT, key, "");
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(podsOf("large")).isEmpty());
    }

    @Test
    void connectionsThatAskNothingDoNotHoldUpTheMetrics() throws IOException {
        int port = member.get(Kinds.API_SERVICE, Key.clusterScoped("v1beta1.metrics.k8s.io"))
                .orElseThrow()
                .at("/spec/service/port")
                .asInt();
        var silent = new ArrayList<Socket>();
        try {
            for (int count = 0; count < 8; count++) {
                silent.add(new Socket(InetAddress.getLoopbackAddress(), port));
                // The first byte of a TLS handshake.
                silent.get(count).getOutputStream().write(0x16);
            }

            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(member.fetch("/apis/metrics.k8s.io/v1beta1", "application/json"))
                            .contains("PodMetrics"));
        } finally {
            for (Socket socket : silent) {
                socket.close();
            }
        }
    }

    @Test
    void jobsComplete() {
        member.create(Kinds.JOB, Json.parse("""
                {"metadata": {"namespace": "default", "name": "once"},
                 "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "app", "image": "app"}]}}}}
                """));
        var key = new Key("default", "once");
        await().atMost(PATIENCE)
                .until(() ->
                        member.get(Kinds.JOB, key).orElseThrow().path("status").has("completionTime"));
        member.delete(Kinds.JOB, key, "");
    }

    @Test
    void theHubsTokenOpensNoMember() {
        ObjectNode review = Json.object();
        review.putObject("spec").put("token", fleet.adminToken());
        ResourceType reviews = ResourceType.clusterScoped("authentication.k8s.io/v1", "TokenReview", "tokenreviews");

        assertThat(fleet.hub()
                        .create(reviews, review)
                        .at("/status/authenticated")
                        .asBoolean(false))
                .isTrue();
        assertThat(member.create(reviews, review).at("/status/authenticated").asBoolean(false))
                .isFalse();
    }

    @Test
    void anApiServerComesBackWithItsData() {
        fleet.killApiServer("member3");
        try {
            assertThatThrownBy(() -> member.list(Kinds.NODE, "")).isInstanceOf(ApiException.class);
        } finally {
            fleet.restartApiServer("member3");
        }
        assertThat(member.list(Kinds.NODE, "")).hasSize(2);
    }

    private List<ObjectNode> podsOf(String app) {
        return member.list(Kinds.POD, "default").stream()
                .filter(pod -> pod.at("/metadata/labels/app").asString("").equals(app))
                .toList();
    }
}
