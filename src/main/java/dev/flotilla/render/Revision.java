package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.matching.ClusterAffinities;
import dev.flotilla.matching.ResourceSelectors;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that decides a copy's content but its replica count: a template, and the overrides that may apply to it. It is
 * immutable.
 *
 * @param number what its rollout calls it; zero if it is not staged
 */
public record Revision(Unstructured template, List<OverridePolicy> overrides, int number) {
    /** A namespace's override reaches these only by naming them, for which the hub checks its author's rights. */
    private static final Set<String> GRANTS_AND_LIMITS = Set.of(
            "Role.rbac.authorization.k8s.io", "RoleBinding.rbac.authorization.k8s.io", "ResourceQuota.", "LimitRange.");

    public Revision {
        overrides = List.copyOf(overrides);
    }

    public Revision(Unstructured template, List<OverridePolicy> overrides) {
        this(template, overrides, 0);
    }

    /** Those of one namespace, or the cluster-scoped ones, that select an object with these labels: the most specific last. */
    List<OverridePolicy> inOrder(String namespace, Map<String, String> labels) {
        ToIntFunction<OverridePolicy> specificity = policy -> policy.spec()
                        .resourceSelectors()
                        .isEmpty()
                ? (namespace.isEmpty()
                                || !GRANTS_AND_LIMITS.contains(template.gvk().groupKind())
                        ? ResourceSelectors.BY_KIND
                        : 0)
                : ResourceSelectors.specificity(policy.spec().resourceSelectors(), namespace, template.id(), labels);
        return overrides.stream()
                .filter(policy -> policy.key().namespace().equals(namespace) && specificity.applyAsInt(policy) > 0)
                .sorted(Comparator.comparingInt(specificity).thenComparing(OverridePolicy::name))
                .toList();
    }

    /** Changes whenever one cluster's content may. By this, a Work is known to be current without rendering it again. */
    public String sourceFor(Cluster cluster) {
        if (overrides.isEmpty()) {
            return template.digest();
        }
        ArrayNode parts = Json.array().add(template.digest());
        for (OverridePolicy policy : overrides) {
            policy.rules().stream()
                    .filter(rule -> ClusterAffinities.matches(rule.targetCluster(), cluster))
                    .forEach(rule -> parts.add(policy.key().toString()).add(Json.tree(rule.overriders())));
        }
        return parts.size() == 1 ? template.digest() : Json.digest(parts);
    }

    /**
     * The template after a cluster's overrides.
     *
     * @throws RenderException if one of them fails
     */
    public ObjectNode overriddenFor(Cluster cluster) {
        return new Overrides(this, template.tree(), cluster).manifest();
    }
}
