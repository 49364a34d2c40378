package dev.flotilla.crd;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.rollout.RolloutRequest;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The ClusterRoles that add the namespaced kinds to Kubernetes' view, edit and admin. A new kind is covered unless it is
 * named here, so name any that limits or approves what tenants do, or that can hold a Secret's data.
 */
final class TenantRoles {
    /** A quota limits the tenant, a Work or a revision holds the data of any Secret, and a query reads any namespace. */
    private static final Set<ResourceType> WITHHELD =
            Set.of(Kinds.QUOTA, Kinds.WORK, Kinds.TEMPLATE_REVISION, Kinds.MEMBER_QUERY);

    /** Whoever writes a binding chooses clusters past every policy, and whoever deletes a record skips its stages. */
    private static final Set<ResourceType> READ_ONLY = Set.of(Kinds.BINDING, Kinds.ROLLOUT_RECORD);

    private static final List<String> READING = List.of("get", "list", "watch");
    private static final List<String> WRITING = List.of("create", "update", "patch", "delete", "deletecollection");

    private record Rule(List<String> apiGroups, List<String> resources, List<String> verbs) {}

    private TenantRoles() {}

    static List<ObjectNode> of(List<ResourceType> installed) {
        List<ResourceType> readable = installed.stream()
                .filter(type -> type.namespaced() && !WITHHELD.contains(type))
                .toList();
        List<ResourceType> writable =
                readable.stream().filter(type -> !READ_ONLY.contains(type)).toList();
        // Kubernetes' edit takes in its view, and its admin both.
        return List.of(role("view", readable, READING), role("edit", writable, WRITING), approver());
    }

    /** Bound beside view, it lets someone approve rollouts who may edit nothing. */
    private static ObjectNode approver() {
        List<String> group = List.of(Kinds.ROLLOUT_RECORD.gvk().group());
        ObjectNode role = Json.tree(Kinds.CLUSTER_ROLE.gvk());
        role.putObject("metadata").put("name", "flotilla-approver");
        role.putArray("rules")
                .add(Json.tree(new Rule(
                        group, List.of(Kinds.ROLLOUT_RECORD.plural()), List.of("list", RolloutRequest.APPROVE_VERB))))
                .add(Json.tree(new Rule(group, List.of(Kinds.ROLLOUT_REQUEST.plural()), List.of("create"))));
        return role;
    }

    private static ObjectNode role(String level, List<ResourceType> types, List<String> verbs) {
        ObjectNode role = Json.tree(Kinds.CLUSTER_ROLE.gvk());
        role.putObject("metadata")
                .put("name", "karmada-" + level)
                .putObject("labels")
                .put("rbac.authorization.k8s.io/aggregate-to-" + level, "true");
        ArrayNode rules = role.putArray("rules");
        types.stream()
                .collect(Collectors.groupingBy(
                        type -> type.gvk().group(),
                        TreeMap::new,
                        Collectors.mapping(ResourceType::plural, Collectors.toList())))
                .forEach((group, plurals) -> rules.add(Json.tree(new Rule(List.of(group), plurals, verbs))));
        return role;
    }
}
