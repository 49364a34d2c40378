package dev.flotilla.simulation;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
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
        return isWorkload(template) && policy.at("/spec/placement").has("replicaScheduling");
    }

    static boolean isWorkload(JsonNode object) {
        return object.path("kind").asString().equals("Deployment");
    }

    /** Whether a policy, or a binding, chooses only some of the clusters that fit. */
    static boolean spreads(JsonNode policy) {
        return policy.at("/spec/placement").has("spreadConstraints");
    }

    /** Whether the clusters that fit a policy, or a binding, are just the clusters that have the template. */
    static boolean copiesToAllThatFit(JsonNode policy, JsonNode template) {
        return !divides(policy, template)
                && !spreads(policy)
                && !policy.at("/spec/placement").has("clusterAffinities")
                && !policy.at("/spec/failover").has("application");
    }

    static boolean isLazy(JsonNode policy) {
        return policy.path("spec").has("activationPreference");
    }

    static boolean preempts(JsonNode challenger, JsonNode holder, JsonNode template) {
        boolean byName = challenger
                .at("/spec/resourceSelectors")
                .valueStream()
                .anyMatch(selector -> selector.get("kind").equals(template.get("kind"))
                        && selector.path("name").asString("").equals(Trees.name(template)));
        boolean namespaced = Trees.key(challenger).namespaced();
        return challenger.path("spec").has("preemption")
                && byName
                && selects(challenger, template)
                && (namespaced == Trees.key(holder).namespaced()
                        ? challenger.at("/spec/priority").asInt()
                                > holder.at("/spec/priority").asInt()
                        : namespaced);
    }

    static boolean suspends(JsonNode binding, String cluster) {
        return binding.at("/spec/suspension/dispatching").asBoolean(false)
                || Trees.texts(binding.at("/spec/suspension/dispatchingOnClusters/clusterNames"))
                        .contains(cluster);
    }

    /** Whether an override that cannot be applied selects the template for the cluster. */
    static boolean failsToRender(ObjectStore hub, JsonNode template, JsonNode cluster) {
        return Stream.of(Kinds.OVERRIDE, Kinds.CLUSTER_OVERRIDE)
                .flatMap(type -> hub.all(type).stream())
                .filter(override -> selects(override, template))
                .map(override -> override.at("/spec/overrideRules/0"))
                .anyMatch(rule ->
                        rule.path("overriders").has("plaintext") && admits(rule.path("targetCluster"), cluster));
    }

    static JsonNode manifestOf(JsonNode work) {
        return work.at("/spec/workload/manifests/0");
    }

    static String clusterOf(JsonNode work) {
        return Names.clusterOf(Trees.key(work).namespace());
    }

    static boolean evicts(JsonNode cluster) {
        return Trees.each(cluster.at("/spec/taints"), "effect").contains("NoExecute");
    }

    static boolean isBound(JsonNode object) {
        return object != null && object.at("/status/phase").asString("").equals("Bound");
    }

    static boolean mounts(JsonNode deployment, JsonNode config) {
        if (config.path("kind").asString().equals(Kinds.CLAIM.gvk().kind())) {
            return Trees.name(config).equals(Manifests.CLAIM)
                    && Trees.each(deployment.at("/spec/template/spec/volumes"), "name")
                            .contains(Manifests.CLAIM);
        }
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

    /** Whether a policy holds it, and is not a lazy one that has yet to place it. */
    static boolean isGoverned(JsonNode template) {
        return claimOn(template).isPresent()
                && Trees.annotation(template, Annotations.DEFERRED_DIGEST).isEmpty();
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

    /** The clusters from which it is evicted directly. */
    static List<String> purging(JsonNode binding) {
        return binding.at("/spec/gracefulEvictionTasks")
                .valueStream()
                .filter(task -> task.path("purgeMode").asString("").equals("Directly"))
                .map(task -> task.path("fromCluster").asString())
                .toList();
    }

    /** The clusters in which a binding asks for a copy, for whatever reason. */
    static SortedSet<String> holders(JsonNode binding) {
        var clusters = new TreeSet<>(scheduled(binding));
        evicting(binding).stream()
                .filter(cluster -> !purging(binding).contains(cluster))
                .forEach(clusters::add);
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
