package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** What outlives a move or a removal, and how it is removed in the end. */
class DataIT {
    private static final ResourceType STATEFUL_SET = ResourceType.namespaced("apps/v1", "StatefulSet", "statefulsets");
    private static final String IN = "{clusterAffinity: {clusterNames: [%s]}}";

    private final Scene scene = new Scene();
    private final ApiServer hub = scene.hub;
    private final String kubeconfig = "--kubeconfig=" + scene.fleet.kubeconfig(TestFleet.HUB);

    @BeforeEach
    void start() {
        scene.fleet.startControlPlane();
    }

    @Test
    void aStatefulSetThatMovesStaysAtZeroWithItsDisks() {
        scene.place(STATEFUL_SET, IN.formatted("member1"), "");
        ObjectNode database = Samples.deployment(scene.namespace, "db", 1);
        database.withObjectProperty("spec").setAll(yaml("""
                persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
                volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
                """));
        hub.create(STATEFUL_SET, database);
        ApiServer first = scene.fleet.member("member1");
        soon().untilAsserted(() ->
                assertThat(scene.copies(STATEFUL_SET, "/status/readyReplicas")).containsValue("1"));
        String disk = first.get(Kinds.CLAIM, scene.key("data-db-0"))
                .orElseThrow()
                .at("/metadata/uid")
                .asString();

        move(STATEFUL_SET, "member2");

        soon().untilAsserted(() -> assertThat(scene.copies(STATEFUL_SET, "/status/replicas"))
                .isEqualTo(Map.of("member1/db", "0", "member2/db", "1")));
        soon().during(Duration.ofSeconds(1))
                .until(() -> first.get(Kinds.CLAIM, scene.key("data-db-0"))
                        .filter(claim -> claim.at("/metadata/uid").asString().equals(disk))
                        .isPresent());
        assertThat(Outcome.ofFlotilla("explain", "statefulset/db", "-n", scene.namespace, kubeconfig)
                        .success())
                .contains("stays with no replicas");
        hub.delete(STATEFUL_SET, scene.key("db"), "");
        soon().untilAsserted(() -> assertThat(scene.uids(STATEFUL_SET)).isEmpty());
    }

    @Test
    void aBoundClaimStaysIsNamedAndGoesWhenThatIsAskedFor() {
        scene.place(Kinds.DEPLOYMENT, IN.formatted("member1"), "propagateDeps: true");
        hub.create(Kinds.CLAIM, yaml("""
                metadata: {namespace: %s, name: data}
                spec: {accessModes: [ReadWriteOnce], storageClassName: none, resources: {requests: {storage: 1Gi}}}
                """, scene.namespace));
        ObjectNode web = Samples.deployment(scene.namespace, "web", 1);
        web.withObject("/spec/template/spec")
                .setAll(yaml("volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"));
        hub.create(Kinds.DEPLOYMENT, web);
        ApiServer first = scene.fleet.member("member1");
        first.create(
                ResourceType.clusterScoped("v1", "PersistentVolume", "persistentvolumes"), yaml("""
                metadata: {name: %1$s}
                spec: {accessModes: [ReadWriteOnce], storageClassName: none, capacity: {storage: 1Gi}, hostPath: {path: /none},
                       claimRef: {namespace: %1$s, name: data}}
                """, scene.namespace));
        soon().until(() -> hub.get(Kinds.CLAIM, scene.key("data"))
                .orElseThrow()
                .at("/status/phase")
                .asString()
                .equals("Bound"));
        assertThat(deleteLeftover("member1", "pvc/data").failure()).contains("is not a leftover");

        move(Kinds.DEPLOYMENT, "member2");

        soon().untilAsserted(() -> assertThat(
                        Outcome.ofFlotilla("leftovers", "list", kubeconfig).success())
                .containsPattern("member1 +PersistentVolumeClaim +" + scene.key("data") + " +holds-data +managed"));
        assertThat(Outcome.ofFlotilla("explain", "deployment/web", "-n", scene.namespace, kubeconfig)
                        .success())
                .contains("empty disk in member2; its data is in member1");
        deleteLeftover("member1", "pvc/data").success();
        soon().until(() -> first.get(Kinds.CLAIM, scene.key("data")).isEmpty());
    }

    @Test
    @Tag("drill")
    void unjoinMovesWhatItCanLeavesTheRestRunningAndRevokesItself() {
        hub.create(Kinds.POLICY, Samples.policy(scene.namespace, Kinds.DEPLOYMENT, "pinned", IN.formatted("member3")));
        hub.create(
                Kinds.POLICY,
                Samples.policy(
                        scene.namespace,
                        Kinds.DEPLOYMENT,
                        "free",
                        "{clusterAffinity: {clusterNames: [member2, member3]}, replicaScheduling: {replicaSchedulingType: Divided}}"));
        scene.place(CONFIG_MAP, "{}", "");
        hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, "settings", "one"));
        List.of("pinned", "free")
                .forEach(name -> hub.create(Kinds.DEPLOYMENT, Samples.deployment(scene.namespace, name, 2)));
        soon().untilAsserted(() -> assertThat(scene.copies(Kinds.DEPLOYMENT, "/status/readyReplicas"))
                .isEqualTo(Map.of("member2/free", "1", "member3/free", "1", "member3/pinned", "2")));
        String uid = scene.uids(Kinds.DEPLOYMENT).get("member3/pinned");
        ApiServer third = scene.fleet.member("member3");

        try {
            assertThat(Outcome.ofFlotilla("unjoin", "member3", kubeconfig, "--wait=3m")
                            .success())
                    .containsPattern("Deployment +" + scene.key("pinned") + " +stranded +released")
                    .contains("no longer has an account");
            assertThat(scene.copies(Kinds.DEPLOYMENT, "/status/readyReplicas")).isEqualTo(Map.of("member2/free", "2"));
            assertThat(third.list(Kinds.DEPLOYMENT, scene.namespace))
                    .map(each -> each.at("/metadata/uid").asString())
                    .containsExactly(uid);
            assertThat(third.get(CONFIG_MAP, scene.key("settings"))).isPresent();
            soon().until(() -> third.get(Kinds.NAMESPACE, Key.clusterScoped(Names.CLUSTER_NAMESPACE))
                    .isEmpty());
        } finally {
            scene.fleet.joinAgain("member3");
        }
        soon().untilAsserted(() -> assertThat(scene.uids(Kinds.DEPLOYMENT)).containsEntry("member3/pinned", uid));
    }

    private Outcome deleteLeftover(String cluster, String reference) {
        return Outcome.ofFlotilla(
                "leftovers", "delete", reference, "--cluster=" + cluster, "-n", scene.namespace, kubeconfig);
    }

    private void move(ResourceType type, String cluster) {
        hub.patch(Kinds.POLICY, scene.key(type.plural()), yaml("spec: {placement: %s}", IN.formatted(cluster)));
    }
}
