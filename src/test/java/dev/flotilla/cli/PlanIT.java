package dev.flotilla.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.plan.Difference;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/** What-if and explain against a real hub, with the control plane running. */
class PlanIT {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final TestFleet FLEET = TestFleet.shared();

    @TempDir
    Path folder;

    private static List<String> members;

    @BeforeAll
    static void start() {
        FLEET.startControlPlane();
        members = FLEET.memberNames().stream().sorted().toList();
    }

    @Test
    void aWhatIfPredictsExactlyWhatApplyingItThenDoes() throws IOException {
        Key web = deploy("plan-moves");
        ObjectNode moved = policy(web.namespace(), members.subList(1, 3));
        ObjectNode scaled = Samples.deployment(web.namespace(), "web", 10);
        Path change = Files.writeString(folder.resolve("change.json"), moved + "\n" + scaled);

        Invocation run = Invocation.of("plan", "-f", change.toString(), asAdministrator(), "-o=json");
        assertThat(run.err()).isEmpty();
        Map<String, Integer> predicted = replicas(web);
        List<Difference.Effect> effects =
                Json.MAPPER.readValue(run.out(), Difference.class).effects();
        assertThat(effects).hasSize(1);
        assertThat(effects.get(0).copies())
                .extracting(Difference.CopyChange::action)
                .containsExactly(Difference.Action.DELETE, Difference.Action.CHANGE, Difference.Action.CREATE);
        assertThat(effects.get(0).copies().get(1).fields())
                .containsExactly(new FieldChange("replace", "/spec/replicas", "3", "5"));
        effects.get(0)
                .copies()
                .forEach(copy -> predicted.compute(
                        copy.cluster(),
                        (name, before) -> copy.action() == Difference.Action.DELETE ? null : copy.replicasAfter()));
        assertThat(FLEET.hub()
                        .get(Kinds.DEPLOYMENT, web)
                        .orElseThrow()
                        .at("/spec/replicas")
                        .asInt())
                .as("nothing is written")
                .isEqualTo(6);

        FLEET.hub().patch(Kinds.POLICY, web, moved);
        FLEET.hub().patch(Kinds.DEPLOYMENT, web, scaled);
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(replicas(web)).isEqualTo(predicted));
    }

    @Test
    void losingAClusterShowsWhereItsReplicasGo() {
        deploy("plan-loss");
        assertThat(Invocation.of("plan", asAdministrator(), "--without-cluster", members.get(0))
                        .out())
                .contains("""
                Deployment plan-loss/web
                  DELETE in %s, replicas 3 -> 0
                  change in %s, replicas 3 -> 6
                """.formatted(members.get(0), members.get(1)));
    }

    @Test
    void explainFollowsATemplateToItsMembers() {
        deploy("plan-explain");
        await().atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(Invocation.of("explain", "deploy/web", "-n", "plan-explain", asAdministrator())
                                        .out())
                                .startsWith("Deployment plan-explain/web: every copy is applied")
                                .contains(
                                        "won: PropagationPolicy plan-explain/web",
                                        members.get(0) + ": chosen for 3: 6 replicas x 1/2 (static weight)",
                                        "copy: applied, healthy",
                                        members.get(2) + ": rejected: outside the cluster affinity"));
        assertThat(Invocation.of("explain", "deployments.apps/absent", "-n", "plan-explain", asAdministrator()))
                .isEqualTo(new Invocation(1, "", "error: the hub has no Deployment plan-explain/absent\n"));
    }

    @Test
    void aReaderWithFewRightsGetsAnAnswerThatSaysWhatItLacks() throws IOException {
        deploy("plan-rights");
        String reader = "--kubeconfig=" + kubeconfigOfReader("plan-rights");
        await().atMost(PATIENCE).untilAsserted(() -> {
            Invocation run = Invocation.of("explain", "deployment/web", "-n", "plan-rights", reader);
            assertThat(run.out()).contains("every copy is applied");
            assertThat(run.err()).contains("you may not list", "clusteroverridepolicies");
        });
        Invocation foreign = Invocation.of("explain", "deployment/web", "-n", "default", reader);
        assertThat(foreign.status()).isEqualTo(1);
        assertThat(foreign.out()).isEmpty();
        assertThat(foreign.err()).containsIgnoringCase("forbidden");
    }

    /** A service account that may read Clusters and its own namespace. */
    private Path kubeconfigOfReader(String namespace) throws IOException {
        ApiServer hub = FLEET.hub();
        String rbac = "rbac.authorization.k8s.io";
        ResourceType accounts = ResourceType.namespaced("v1", "ServiceAccount", "serviceaccounts");
        hub.create(accounts, Samples.yaml("metadata: {namespace: %s, name: reader}", namespace));
        for (String kind : List.of("Role", "ClusterRole")) {
            boolean local = kind.equals("Role");
            String metadata = "metadata: {name: %s, namespace: '%s'}".formatted(namespace, local ? namespace : "");
            String plural = kind.toLowerCase(Locale.ROOT);
            hub.create(
                    new ResourceType(new Gvk(rbac + "/v1", kind), plural + "s", local),
                    Samples.yaml(
                            "{%s, rules: [{apiGroups: ['*'], resources: ['%s'], verbs: [get, list]}]}",
                            metadata, local ? "*" : "clusters"));
            hub.create(
                    new ResourceType(new Gvk(rbac + "/v1", kind + "Binding"), plural + "bindings", local),
                    Samples.yaml(
                            "{%s, roleRef: {apiGroup: %s, kind: %s, name: %4$s}, subjects: [{kind: ServiceAccount, namespace: %4$s, name: reader}]}",
                            metadata, rbac, kind, namespace));
        }
        ObjectNode request = Samples.yaml("{apiVersion: authentication.k8s.io/v1, kind: TokenRequest, spec: {}}");
        String token = hub.send(Request.of(Request.Verb.POST, accounts, new Key(namespace, "reader"), request)
                        .on("token"))
                .at("/status/token")
                .asString();
        String administrator = Files.readString(FLEET.kubeconfig(TestFleet.HUB));
        return Files.writeString(folder.resolve("reader.kubeconfig"), administrator.replace(FLEET.adminToken(), token));
    }

    /** Six replicas, divided between the first two members. */
    private static Key deploy(String namespace) {
        FLEET.hub().create(Kinds.NAMESPACE, Samples.yaml("metadata: {name: %s}", namespace));
        FLEET.hub().create(Kinds.POLICY, policy(namespace, members.subList(0, 2)));
        FLEET.hub().create(Kinds.DEPLOYMENT, Samples.deployment(namespace, "web", 6));
        var web = new Key(namespace, "web");
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(replicas(web)).isEqualTo(Map.of(members.get(0), 3, members.get(1), 3)));
        return web;
    }

    private static ObjectNode policy(String namespace, List<String> clusters) {
        return Samples.policy(
                        namespace,
                        Kinds.DEPLOYMENT,
                        "web",
                        "{replicaScheduling: {}, clusterAffinity: {clusterNames: " + clusters + "}}")
                .put("apiVersion", Kinds.POLICY.gvk().apiVersion())
                .put("kind", Kinds.POLICY.gvk().kind());
    }

    private static Map<String, Integer> replicas(Key deployment) {
        var replicas = new TreeMap<String, Integer>();
        members.forEach(member -> FLEET.member(member)
                .get(Kinds.DEPLOYMENT, deployment)
                .ifPresent(
                        copy -> replicas.put(member, copy.at("/spec/replicas").asInt())));
        return replicas;
    }

    private static String asAdministrator() {
        return "--kubeconfig=" + FLEET.kubeconfig(TestFleet.HUB);
    }
}
