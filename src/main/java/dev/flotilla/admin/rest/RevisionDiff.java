package dev.flotilla.admin.rest;

import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.feature.rollout.Contents;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * How two revisions of a template differ.
 *
 * @param parts the template first, and then each override that differs
 */
public record RevisionDiff(int from, int to, List<Part> parts) {
    record Part(String subject, List<FieldChange> changes) {}

    /** @param mayRead whether the values of an override may be shown */
    static List<Part> between(TemplateRevision.Content before, TemplateRevision.Content after, Predicate<Key> mayRead) {
        var parts = new ArrayList<Part>();
        parts.add(new Part(
                after.template().toString(),
                FieldChange.between(Contents.essenceOf(before), Contents.essenceOf(after))));
        SortedMap<Key, ObjectNode> old = overridesOf(before);
        SortedMap<Key, ObjectNode> fresh = overridesOf(after);
        boolean secret = after.template().gvk().equals(Kinds.SECRET.gvk());
        Stream.concat(old.keySet().stream(), fresh.keySet().stream())
                .distinct()
                .sorted()
                .forEach(key -> {
                    List<FieldChange> changes = FieldChange.between(
                            old.getOrDefault(key, Json.object()), fresh.getOrDefault(key, Json.object()));
                    parts.add(new Part(
                            ObjectId.of((key.namespaced() ? Kinds.OVERRIDE : Kinds.CLUSTER_OVERRIDE).gvk(), key)
                                    .toString(),
                            secret || !mayRead.test(key) ? Redaction.withoutValues(changes) : changes));
                });
        return parts.stream().filter(part -> !part.changes().isEmpty()).toList();
    }

    private static SortedMap<Key, ObjectNode> overridesOf(TemplateRevision.Content content) {
        var overrides = new TreeMap<Key, ObjectNode>();
        content.overrides().stream()
                .map(RawJson::tree)
                .forEach(policy -> overrides.put(ObjectId.of(policy).key(), policy.retain("spec")));
        return overrides;
    }
}
