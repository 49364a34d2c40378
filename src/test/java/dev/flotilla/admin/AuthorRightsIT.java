package dev.flotilla.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import io.fabric8.kubernetes.client.Config;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** What the hub lets the administrator of a namespace write, who may edit Deployments, Ingresses and RoleBindings there. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AuthorRightsIT {
    private static final List<String> MANY =
            IntStream.range(0, 25).mapToObj(number -> "kind" + number).toList();

    private final Tenant tenant = new Tenant("author-rights");
    private final Transport transport = new Transport();
    private ApiServer author;

    @BeforeAll
    void signIn() {
        Config config = Transport.configOf(tenant.fleet.kubeconfig(TestFleet.HUB));
        Config own = Config.empty();
        own.setMasterUrl(config.getMasterUrl());
        own.setCaCertData(config.getCaCertData());
        own.setOauthToken(
                tenant.token("author", """
                {apiGroups: [policy.karmada.io, autoscaling.karmada.io, example.com], resources: ['*'], verbs: ['*']},
                {apiGroups: ['', apps, networking.k8s.io, rbac.authorization.k8s.io], verbs: ['*'],
                 resources: [configmaps, endpoints, deployments, ingresses, networkpolicies, rolebindings]}
                """, "{apiGroups: [policy.karmada.io], resources: ['*'], verbs: ['*']}"));
        author = transport.connect(own);
        Tenant.soon()
                .ignoreExceptions()
                .until(() -> attempt(Kinds.POLICY, "v1/ResourceQuota").contains("resourcequotas"));
    }

    @AfterAll
    void signOut() {
        author.close();
        transport.close();
        tenant.close();
    }

    @ParameterizedTest(name = "{0} of {1}")
    @CsvSource(delimiter = '|', textBlock = """
        policy           | apps/v1/Deployment v1/ConfigMap apps/v1/Deployment v1/Endpoints   |
        policy           | networking.k8s.io/v1/Ingress networking.k8s.io/v1/NetworkPolicy   |
        policy           | rbac.authorization.k8s.io/v1/RoleBinding                          |
        policy           | apps/v1/Deployment v1/ResourceQuota                               | selects resourcequotas, which you may not update
        override         | apps/v1/Deployment                                                |
        override         |                                                                   |
        override         | v1/LimitRange                                                     | selects limitranges
        override         | rbac.authorization.k8s.io/v1/RoleBinding                          | the right to bind clusterroles
        cluster policy   | apps/v1/Deployment                                                | selects deployments
        cluster override |                                                                   | may leave them out
        """)
    void aPolicyNeedsTheRightsOnWhatItSelects(String type, String kinds, String refusal) {
        ResourceType written = Map.of(
                        "policy",
                        Kinds.POLICY,
                        "override",
                        Kinds.OVERRIDE,
                        "cluster policy",
                        Kinds.CLUSTER_POLICY,
                        "cluster override",
                        Kinds.CLUSTER_OVERRIDE)
                .get(type);
        assertThat(attempt(written, Objects.toString(kinds, ""))).contains(Objects.toString(refusal, "accepted"));
    }

    @ParameterizedTest
    @CsvSource({"24, accepted", "25, more than 24 kinds"})
    void theKindsThatCanBeCheckedAreLimited(int count, String answer) {
        assertThat(attempt(
                        Kinds.POLICY,
                        MANY.stream()
                                .limit(count)
                                .map(kind -> "example.com/v1/" + kind)
                                .collect(Collectors.joining(" "))))
                .contains(answer);
    }

    @Test
    void anothersOverrideOfAQuotaCanBeNeitherEmptiedNorDeleted() {
        tenant.create(Kinds.OVERRIDE, selecting(Kinds.OVERRIDE, "v1/ResourceQuota"));
        var key = new Key(tenant.namespace, "tried");
        try {
            assertThatThrownBy(() -> author.patch(Kinds.OVERRIDE, key, Samples.yaml("spec: {resourceSelectors: null}")))
                    .hasMessageContaining("may not update");
            assertThatThrownBy(() -> author.delete(Kinds.OVERRIDE, key, "")).hasMessageContaining("may not delete");
        } finally {
            tenant.hub.delete(Kinds.OVERRIDE, key, "");
        }
    }

    @ParameterizedTest
    @CsvSource({"Deployment, accepted", "StatefulSet, selects statefulsets"})
    void soDoesACronRule(String kind, String answer) {
        assertThat(attempt(Kinds.CRON_SCALER, Samples.yaml("""
                metadata: {namespace: %s, name: tried}
                spec: {scaleTargetRef: {apiVersion: apps/v1, kind: %s, name: web}, rules: [{name: up, schedule: '@yearly', targetReplicas: 1}]}
                """, tenant.namespace, kind)))
                .contains(answer);
    }

    private ObjectNode selecting(ResourceType type, String kinds) {
        ObjectNode policy = Samples.yaml(
                "{metadata: {namespace: '%s', name: tried}, spec: {}}", type.namespaced() ? tenant.namespace : "");
        Stream.of(kinds.split(" ", -1))
                .filter(kind -> !kind.isEmpty())
                .forEach(kind -> policy.withArray("/spec/resourceSelectors")
                        .addObject()
                        .put("apiVersion", kind.substring(0, kind.lastIndexOf('/')))
                        .put("kind", kind.substring(kind.lastIndexOf('/') + 1)));
        return policy;
    }

    private String attempt(ResourceType type, String kinds) {
        return attempt(type, selecting(type, kinds));
    }

    private String attempt(ResourceType type, ObjectNode object) {
        object.put("apiVersion", type.gvk().apiVersion()).put("kind", type.gvk().kind());
        try {
            author.send(
                    Request.of(Request.Verb.POST, type, new Key(type.namespaced() ? tenant.namespace : "", ""), object)
                            .with("dryRun", "All"));
            return "accepted";
        } catch (ApiException refusal) {
            return refusal.getMessage();
        }
    }
}
