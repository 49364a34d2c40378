package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ObjectNode;

/** The names and shapes of what registering a cluster creates, on the member and on the hub. */
record RegistrationObjects(String cluster) {
    static final ResourceType ACCOUNT = ResourceType.namespaced("v1", "ServiceAccount", "serviceaccounts");
    static final ResourceType ROLE = Kinds.CLUSTER_ROLE;
    static final ResourceType ROLE_BINDING =
            ResourceType.clusterScoped("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings");
    static final Key NAMESPACE = Key.clusterScoped(Names.CLUSTER_NAMESPACE);
    static final Key IMPERSONATOR = new Key(Names.CLUSTER_NAMESPACE, "karmada-impersonator");

    private static final String TOKEN_TYPE = "kubernetes.io/service-account-token";
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([-a-z0-9]{0,46}[a-z0-9])?");

    RegistrationObjects {
        if (!NAME.matcher(cluster).matches()) {
            throw new IllegalArgumentException("'" + cluster + "' cannot name a cluster: use at most 48 lower-case"
                    + " letters, digits and hyphens, with no hyphen at either end");
        }
    }

    /** What identifies a cluster under any name or address. */
    static Optional<String> identityOf(ApiServer server) {
        return server.get(Kinds.NAMESPACE, Key.clusterScoped("kube-system"))
                .map(namespace -> namespace.at("/metadata/uid").asString(""));
    }

    static String idOf(ApiServer server) {
        return identityOf(server)
                .orElseThrow(
                        () -> new IllegalStateException("the cluster has no kube-system namespace to identify it by"));
    }

    /** What a Cluster knows its member by; empty if nothing. */
    static String idOf(Cluster cluster) {
        String remembered = cluster.metadata().annotation(Annotations.MEMBER_UID);
        return remembered.isEmpty() ? cluster.spec().id() : remembered;
    }

    Key account() {
        return new Key(Names.CLUSTER_NAMESPACE, "karmada-" + cluster);
    }

    /** Of both the ClusterRole and its binding. */
    Key role() {
        return Key.clusterScoped("karmada-controller-manager:" + account().name());
    }

    Key hubSecret() {
        return new Key(Names.CLUSTER_NAMESPACE, cluster);
    }

    Key hubImpersonatorSecret() {
        return new Key(Names.CLUSTER_NAMESPACE, cluster + "-impersonator");
    }

    ObjectNode roleObject() {
        List<String> all = List.of("*");
        return labelled(role())
                .setAll(Json.tree(Map.of(
                        "rules",
                        List.of(
                                Map.of("apiGroups", all, "resources", all, "verbs", all),
                                Map.of("nonResourceURLs", all, "verbs", List.of("get"))))));
    }

    ObjectNode roleBindingObject() {
        ObjectNode binding = labelled(role());
        binding.putObject("roleRef")
                .put("apiGroup", ROLE.gvk().group())
                .put("kind", ROLE.gvk().kind())
                .put("name", role().name());
        binding.putArray("subjects")
                .add(Json.tree(account()).put("kind", ACCOUNT.gvk().kind()));
        return binding;
    }

    /** The Secret that the member's token controller fills in for an account. */
    static ObjectNode tokenSecret(Key account) {
        ObjectNode secret = Json.object().put("type", TOKEN_TYPE);
        secret.set(
                "metadata",
                Json.tree(Meta.named(account).withAnnotation("kubernetes.io/service-account.name", account.name())));
        return secret;
    }

    static ObjectNode labelled(Key key) {
        return Json.object().set("metadata", Json.tree(Meta.named(key).withLabel(Labels.SYSTEM, "true")));
    }

    static boolean isTokenSecret(ObjectNode secret) {
        return secret.path("type").asString("").equals(TOKEN_TYPE);
    }
}
