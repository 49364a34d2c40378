package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.KubernetesYaml;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What Kubernetes' own roles give a tenant on a hub. */
class TenantRolesIT {
    private static final ResourceType ROLE_BINDING =
            ResourceType.namespaced("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings");

    @TempDir
    Path folder;

    @Test
    void anEditorPlacesAWorkloadAndAViewerHasItExplained() throws IOException {
        try (var tenant = new Tenant("tenant-roles");
                var transport = new Transport();
                ApiServer editor = transport.connect(kubeconfig(tenant, "edit"));
                ApiServer viewer = transport.connect(kubeconfig(tenant, "view"))) {
            String namespace = tenant.namespace;
            ObjectNode policy = Samples.policy(namespace, Kinds.DEPLOYMENT, "web", Tenant.FIRST);
            soon().ignoreExceptions().until(() -> editor.create(Kinds.POLICY, policy) != null);
            editor.create(Kinds.DEPLOYMENT, Samples.deployment(namespace, "web", 2));

            String asViewer = "--kubeconfig=" + folder.resolve("view");
            soon().untilAsserted(() -> assertThat(Outcome.ofFlotilla("explain", "deploy/web", "-n", namespace, asViewer)
                            .success())
                    .contains(
                            "Deployment tenant-roles/web: every copy is applied",
                            "won: PropagationPolicy tenant-roles/web",
                            "member1: chosen for 2",
                            "since you may not list clusters",
                            "warning: you may not list cluster",
                            "clusteroverridepolicies, clusterpropagationpolicies,")
                    .doesNotContain("member2"));

            ObjectNode change = Samples.yaml("metadata: {labels: {a: b}}");
            assertThatThrownBy(() -> viewer.patch(Kinds.POLICY, new Key(namespace, "web"), change))
                    .hasMessageContaining("403");
            assertThatThrownBy(() -> editor.patch(Kinds.BINDING, new Key(namespace, "web-deployment"), change))
                    .hasMessageContaining("403");
            for (ResourceType withheld : List.of(Kinds.QUOTA, Kinds.WORK)) {
                assertThatThrownBy(() -> editor.list(withheld, namespace)).hasMessageContaining("403");
            }
        }
    }

    @Test
    void aRestartUpgradesAnOlderRoleAndLeavesACurrentOne() {
        TestFleet fleet = TestFleet.shared();
        fleet.startControlPlane();
        fleet.stopControlPlane();
        ObjectNode view = role("karmada-view");
        JsonNode rules = role("karmada-edit").path("rules");
        fleet.hub()
                .patch(
                        Kinds.CLUSTER_ROLE,
                        Key.clusterScoped("karmada-edit"),
                        Samples.yaml("{metadata: {annotations: {flotilla.dev/definition-digest: older}}, rules: []}"));

        fleet.startControlPlane();

        soon().untilAsserted(
                        () -> assertThat(role("karmada-edit").path("rules")).isEqualTo(rules));
        assertThat(role("karmada-view")).isEqualTo(view);
    }

    private static ObjectNode role(String name) {
        return TestFleet.shared()
                .hub()
                .get(Kinds.CLUSTER_ROLE, Key.clusterScoped(name))
                .orElseThrow();
    }

    /** The administrator's, acting as a user who has that role in the namespace and nothing else. */
    private Path kubeconfig(Tenant tenant, String role) throws IOException {
        tenant.create(ROLE_BINDING, Samples.yaml("""
                metadata: {namespace: %1$s, name: %2$s}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %2$s}
                subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: %2$s}]
                """, tenant.namespace, role));
        JsonNode kubeconfig = KubernetesYaml.read(Files.readString(tenant.fleet.kubeconfig(TestFleet.HUB)));
        kubeconfig.withObject("/users/0/user").put("as", role);
        return Files.writeString(folder.resolve(role), kubeconfig.toString());
    }
}
