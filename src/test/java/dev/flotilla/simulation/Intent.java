package dev.flotilla.simulation;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the objects on the hub ask for, worked out anew for the features that {@link Users} uses. */
final class Intent {
    private Intent() {}

    static List<ObjectNode> policies(ObjectStore hub) {
        return Stream.concat(hub.all(Kinds.POLICY).stream(), hub.all(Kinds.CLUSTER_POLICY).stream())
                .toList();
    }

    /** For propagation and override policies alike. */
    static boolean selects(JsonNode policy, JsonNode template) {
        Key key = Trees.key(policy);
        return (!key.namespaced() || key.namespace().equals(Trees.key(template).namespace()))
                && policy.at("/spec/resourceSelectors")
                        .valueStream()
                        .anyMatch(selector -> selector.get("kind").equals(template.get("kind"))
                                && (selector.has("name")
                                        ? selector.get("name").asString().equals(Trees.name(template))
                                        : matches(selector, template)));
    }

    static boolean admits(JsonNode affinity, JsonNode cluster) {
        return matches(affinity, cluster)
                && (!affinity.has("clusterNames")
                        || Trees.texts(affinity.get("clusterNames")).contains(Trees.name(cluster)));
    }

    static boolean divides(JsonNode policy, JsonNode template) {
        return template.has("spec") && policy.at("/spec/placement").has("replicaScheduling");
    }

    static boolean evicts(JsonNode cluster) {
        return Trees.each(cluster.at("/spec/taints"), "effect").contains("NoExecute");
    }

    static boolean mounts(JsonNode deployment, JsonNode config) {
        return config.path("kind").asString().equals("ConfigMap")
                && deployment
                        .at("/spec/template/spec/volumes/0/configMap/name")
                        .asString("")
                        .equals(Trees.name(config));
    }

    /** The policy whose marks a template or binding carries. */
    static Optional<Key> claimOn(JsonNode object) {
        return Stream.of(
                        new Key(
                                Trees.annotation(object, Annotations.POLICY_NAMESPACE),
                                Trees.annotation(object, Annotations.POLICY_NAME)),
                        Key.clusterScoped(Trees.annotation(object, Annotations.CLUSTER_POLICY_NAME)))
                .filter(key -> !key.name().isEmpty())
                .findFirst();
    }

    static ResourceType bindingType(JsonNode template) {
        return Trees.key(template).namespaced() ? Kinds.BINDING : Kinds.CLUSTER_BINDING;
    }

    static Key bindingKey(JsonNode template) {
        return new Key(
                Trees.key(template).namespace(),
                Trees.name(template) + "-" + template.path("kind").asString().toLowerCase(Locale.ROOT));
    }

    static boolean binds(JsonNode binding, JsonNode template) {
        return Trees.alive(binding)
                && binding.at("/spec/resource/uid").asString().equals(Trees.uid(template));
    }

    static List<String> scheduled(JsonNode binding) {
        return Trees.each(binding.at("/spec/clusters"), "name");
    }

    static List<String> evicting(JsonNode binding) {
        return Trees.each(binding.at("/spec/gracefulEvictionTasks"), "fromCluster");
    }

    /** The clusters in which a binding asks for a copy, for whatever reason. */
    static SortedSet<String> holders(JsonNode binding) {
        var clusters = new TreeSet<>(scheduled(binding));
        clusters.addAll(evicting(binding));
        binding.at("/spec/requiredBy").forEach(parent -> clusters.addAll(Trees.each(parent.path("clusters"), "name")));
        return clusters;
    }

    static boolean isCopy(JsonNode memberObject) {
        return !templateUid(memberObject).isEmpty();
    }

    static String templateUid(JsonNode copy) {
        return Trees.annotation(copy, Annotations.TEMPLATE_UID);
    }

    private static boolean matches(JsonNode withSelector, JsonNode object) {
        return withSelector.at("/labelSelector/matchLabels").properties().stream()
                .allMatch(label -> Trees.label(object, label.getKey())
                        .equals(label.getValue().asString()));
    }
}
