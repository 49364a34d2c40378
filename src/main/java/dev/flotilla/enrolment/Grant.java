package dev.flotilla.enrolment;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects on the hub that give one agent its rights. None is owned by the Cluster: a deletion in the foreground
 * would take them before the drain.
 */
record Grant(AgentAccount account) {
    private static final String RBAC = "rbac.authorization.k8s.io/v1";
    private static final String ROLE_PREFIX = "flotilla:";

    static final ResourceType ACCOUNT = ResourceType.namespaced("v1", "ServiceAccount", "serviceaccounts");
    static final ResourceType ROLE = ResourceType.namespaced(RBAC, "Role", "roles");
    static final ResourceType ROLE_BINDING = ResourceType.namespaced(RBAC, "RoleBinding", "rolebindings");
    static final ResourceType CLUSTER_ROLE_BINDING =
            ResourceType.clusterScoped(RBAC, "ClusterRoleBinding", "clusterrolebindings");

    /** On every part: the cluster's name. */
    static final String AGENT_OF = "flotilla.dev/agent-of";

    /** On the anchor: the Cluster that it was made for, as opposed to a later one of that name. */
    static final String CLUSTER_UID = "flotilla.dev/cluster-uid";

    /** On the invitation: when it is collected. */
    static final String EXPIRES = "flotilla.dev/expires";

    /** On a Cluster that an invitation made: the account of the latest one. */
    static final String INVITED = "flotilla.dev/invited";

    static final String FINALIZER = "flotilla.dev/agent-rights";

    record Part(ResourceType type, Meta metadata, Map<String, Object> content) {
        Key key() {
            return metadata.key();
        }

        ObjectNode object() {
            return Json.tree(content).set("metadata", Json.tree(metadata));
        }
    }

    private record Rule(
            List<String> apiGroups, List<String> resources, List<String> resourceNames, List<String> verbs) {
        static Rule on(ResourceType type, String subresource, String... verbs) {
            String resource = type.plural() + (subresource.isEmpty() ? "" : "/" + subresource);
            return new Rule(List.of(type.gvk().group()), List.of(resource), List.of(), List.of(verbs));
        }

        Rule named(String name) {
            return new Rule(apiGroups, resources, List.of(name), verbs);
        }
    }

    /** Empty unless a ClusterRole of that name is an anchor. */
    static Optional<Grant> ofAnchor(String name) {
        return name.startsWith(ROLE_PREFIX)
                ? AgentAccount.named(name.substring(ROLE_PREFIX.length())).map(Grant::new)
                : Optional.empty();
    }

    String cluster() {
        return account.cluster();
    }

    Key anchorKey() {
        return Key.clusterScoped(ROLE_PREFIX + account.name());
    }

    Key executionNamespace() {
        return Key.clusterScoped(Names.executionNamespace(cluster()));
    }

    /** The ClusterRole that is made first and goes last, by which the rest is found. */
    Part anchor(String clusterUid) {
        return role(
                Kinds.CLUSTER_ROLE,
                labelled(anchorKey()).withAnnotation(CLUSTER_UID, clusterUid).withFinalizer(FINALIZER),
                Rule.on(Kinds.CLUSTER, "", "get", "list", "watch", "update", "patch")
                        .named(cluster()),
                Rule.on(Kinds.CLUSTER, "status", "update", "patch").named(cluster()),
                Rule.on(Kinds.CUSTOMIZATION, "", "list", "watch"),
                Rule.on(Kinds.INTERPRETER_WEBHOOK, "", "list", "watch"));
    }

    /** An empty Secret. The invitation's token is bound to it, and ends when the agent deletes it. */
    Part invitation(Instant end) {
        return new Part(Kinds.SECRET, labelled(account.key()).withAnnotation(EXPIRES, end.toString()), Map.of());
    }

    /** The finalizer keeps it while its namespace is being emptied, for which the agent must release the Works. */
    Part worksBinding() {
        var key = new Key(executionNamespace().name(), anchorKey().name());
        return binding(ROLE_BINDING, labelled(key).withFinalizer(FINALIZER), worksRole());
    }

    /** All but the anchor and the invitation. */
    List<Part> rights() {
        Meta beside = labelled(new Key(Names.CLUSTER_NAMESPACE, anchorKey().name()));
        Part own = role(
                ROLE,
                beside,
                Rule.on(Kinds.LEASE, "", "get", "update").named(cluster()),
                Rule.on(Kinds.LEASE, "", "create"),
                Rule.on(ACCOUNT, "token", "create").named(account.name()),
                Rule.on(Kinds.SECRET, "", "delete").named(account.name()));
        return List.of(
                new Part(ACCOUNT, labelled(account.key()), Map.of()),
                binding(CLUSTER_ROLE_BINDING, labelled(anchorKey()), anchor("")),
                own,
                binding(ROLE_BINDING, beside, own),
                worksRole(),
                worksBinding());
    }

    private Part worksRole() {
        return role(
                Kinds.CLUSTER_ROLE,
                labelled(Key.clusterScoped(anchorKey().name() + ":works")),
                Rule.on(Kinds.WORK, "", "get", "list", "watch", "update", "patch"),
                Rule.on(Kinds.WORK, "status", "update", "patch"),
                Rule.on(Kinds.MEMBER_QUERY, "", "list", "watch"),
                Rule.on(Kinds.MEMBER_QUERY, "status", "patch"),
                Rule.on(Kinds.EVENT, "", "create", "patch"));
    }

    private static Part role(ResourceType type, Meta metadata, Rule... rules) {
        return new Part(type, metadata, Map.of("rules", List.of(rules)));
    }

    private Part binding(ResourceType type, Meta metadata, Part role) {
        return new Part(
                type,
                metadata,
                Map.of(
                        "roleRef",
                        Map.of(
                                "kind",
                                role.type().gvk().kind(),
                                "name",
                                role.key().name()),
                        "subjects",
                        List.of(Json.tree(account.key())
                                .put("kind", ACCOUNT.gvk().kind()))));
    }

    private Meta labelled(Key key) {
        return Meta.named(key).withLabel(Labels.SYSTEM, "true").withLabel(AGENT_OF, cluster());
    }
}
