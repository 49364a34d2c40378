package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.matching.ClusterAffinities;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A manifest after the override policies, and the rules that ran. */
final class Overrides {
    /** So many fit a Work's annotations even with the longest names. */
    private static final int MOST_NAMED_POLICIES = 800;

    private final ObjectNode template;
    private ObjectNode manifest;
    private final List<AppliedOverride> applied = new ArrayList<>();
    private final List<List<FieldChange>> changes = new ArrayList<>();

    /** Cluster-scoped policies run first, and the namespace's are matched against their result. */
    Overrides(Revision revision, ObjectNode template, Cluster cluster) {
        this.template = template;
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

    /**
     * The annotations in which a Work lists the rules that shaped it. Where the hub would refuse the Work for them, they
     * name only the policies.
     */
    Map<String, String> annotations() {
        List<AppliedOverride> rules = applied.stream()
                .sorted(Comparator.comparing(rule -> rule.policy().name()))
                .toList();
        Map<String, String> full = record(rules, rule -> Json.tree(rule.overriders()));
        if (full.isEmpty() || fits(full)) {
            return full;
        }
        var named = new HashSet<Key>();
        return record(
                rules.stream()
                        .filter(rule -> named.add(rule.policy()))
                        .limit(MOST_NAMED_POLICIES)
                        .toList(),
                rule -> Json.object());
    }

    private static Map<String, String> record(
            List<AppliedOverride> rules, Function<AppliedOverride, ObjectNode> overriders) {
        var lists = new HashMap<String, ArrayNode>();
        rules.forEach(rule -> lists.computeIfAbsent(
                        rule.policy().namespaced()
                                ? Annotations.APPLIED_OVERRIDES
                                : Annotations.APPLIED_CLUSTER_OVERRIDES,
                        ignored -> Json.array())
                .addObject()
                .put("policyName", rule.policy().name())
                .set("overriders", overriders.apply(rule)));
        var annotations = new HashMap<String, String>();
        lists.forEach((key, list) -> annotations.put(key, Json.text(list)));
        return annotations;
    }

    private boolean fits(Map<String, String> record) {
        int bytes = record.values().stream()
                .mapToInt(list -> list.getBytes(StandardCharsets.UTF_8).length)
                .sum();
        // A short record is within the margin, and not worth measuring the manifest for.
        return bytes < WorkSize.MARGIN_BYTES / 4
                || (bytes + WorkSize.MARGIN_BYTES <= WorkSize.ANNOTATION_BYTES
                        && Json.bytes(record).length + Json.bytes(manifest).length + WorkSize.MARGIN_BYTES
                                <= WorkSize.STORED_BYTES);
    }

    /** Runs the rules again. To keep the manifest from before each would multiply it by their number. */
    private synchronized List<FieldChange> changesOf(int position) {
        if (changes.isEmpty()) {
            ObjectNode before = template;
            for (AppliedOverride rule : applied) {
                ObjectNode after = OverrideRule.apply(rule.overriders(), before);
                changes.add(FieldChange.between(before, after));
                before = after;
            }
        }
        return changes.get(position);
    }

    private void run(OverridePolicy policy, Cluster cluster) {
        List<OverridePolicy.Rule> rules = policy.rules();
        boolean listed = !policy.spec().overrideRules().isEmpty();
        for (int index = 0; index < rules.size(); index++) {
            OverridePolicy.Rule rule = rules.get(index);
            if (ClusterAffinities.matches(rule.targetCluster(), cluster)) {
                int position = applied.size();
                applied.add(new AppliedOverride(policy.key(), index, rule.overriders(), () -> changesOf(position)));
                try {
                    manifest = OverrideRule.apply(rule.overriders(), manifest);
                    if (Json.isDeeperThan(WorkRenderer.DEEPEST_MANIFEST, manifest)) {
                        throw new RenderException("the result is " + WorkRenderer.TOO_DEEP);
                    }
                    WorkSize.requireRoom(manifest, 0);
                } catch (RenderException failure) {
                    String where = listed ? "overrideRules[" + index + "]" : "overriders";
                    throw new RenderException(policy + ", " + where + ": " + failure.getMessage());
                }
            }
        }
    }
}
