package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Overriders;
import dev.flotilla.matching.ClusterAffinities;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A manifest after the override policies, and the rules that ran. */
final class Overrides {
    private ObjectNode manifest;
    private final List<AppliedOverride> applied = new ArrayList<>();

    /** Cluster-scoped policies run first, and the namespace's are matched against their result. */
    Overrides(Revision revision, ObjectNode template, Cluster cluster) {
        this.manifest = template;
        ObjectId id = ObjectId.of(template);
        for (String scope : id.namespace().isEmpty() ? List.of("") : List.of("", id.namespace())) {
            Map<String, String> labels = Json.strings(manifest.path("metadata").path("labels"));
            for (OverridePolicy policy : revision.inOrder(scope, labels)) {
                run(policy, cluster);
            }
        }
    }

    ObjectNode manifest() {
        return manifest;
    }

    List<AppliedOverride> applied() {
        return List.copyOf(applied);
    }

    /** The annotations in which a Work lists the rules that shaped it. */
    Map<String, String> annotations() {
        var lists = new HashMap<String, ArrayNode>();
        applied.stream()
                .sorted(Comparator.comparing(rule -> rule.policy().name()))
                .forEach(rule -> lists.computeIfAbsent(
                                rule.policy().namespaced()
                                        ? Annotations.APPLIED_OVERRIDES
                                        : Annotations.APPLIED_CLUSTER_OVERRIDES,
                                ignored -> Json.array())
                        .addObject()
                        .put("policyName", rule.policy().name())
                        .set("overriders", Json.tree(rule.overriders())));
        var annotations = new HashMap<String, String>();
        lists.forEach((key, list) -> annotations.put(key, Json.text(list)));
        return annotations;
    }

    private void run(OverridePolicy policy, Cluster cluster) {
        List<OverridePolicy.Rule> rules = policy.spec().overrideRules();
        Overriders topLevel = policy.spec().overriders();
        boolean listed = !rules.isEmpty();
        if (!listed && topLevel != null) {
            rules = List.of(new OverridePolicy.Rule(policy.spec().targetCluster(), topLevel));
        }
        for (int index = 0; index < rules.size(); index++) {
            OverridePolicy.Rule rule = rules.get(index);
            if (ClusterAffinities.matches(rule.targetCluster(), cluster)) {
                applied.add(new AppliedOverride(policy.key(), index, rule.overriders(), manifest));
                try {
                    manifest = OverrideRule.apply(rule.overriders(), manifest);
                    if (Json.isDeeperThan(WorkRenderer.DEEPEST_MANIFEST, manifest)) {
                        throw new RenderException("the result is " + WorkRenderer.TOO_DEEP);
                    }
                } catch (RenderException failure) {
                    String where = listed ? "overrideRules[" + index + "]" : "overriders";
                    throw new RenderException(policy + ", " + where + ": " + failure.getMessage());
                }
            }
        }
    }
}
