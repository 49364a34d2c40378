package dev.flotilla.bench;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects that the benchmark submits: Deployments, each with a policy of its own that gives every cluster one replica.
 *
 * @param hollow whether they are duplicated to the hollow clusters, and not divided among named ones
 */
record Load(String namespace, List<String> clusters, boolean hollow) {
    private static final String IMAGE = "registry.k8s.io/pause:3.10";

    ObjectNode namespaceObject() {
        return Json.object().set("metadata", Json.tree(Key.clusterScoped(namespace)));
    }

    ObjectNode deployment(String name) {
        Map<String, String> labels = Map.of("app", name);
        Map<String, Object> container = Map.of(
                "name", "app", "image", IMAGE, "resources", Map.of("requests", Map.of("cpu", "1m", "memory", "4Mi")));
        return Json.tree(Map.of(
                "metadata", Map.of("namespace", namespace, "name", name, "labels", labels),
                "spec",
                        Map.of(
                                "replicas",
                                hollow ? 1 : clusters.size(),
                                "selector",
                                Map.of("matchLabels", labels),
                                "template",
                                Map.of(
                                        "metadata",
                                        Map.of("labels", labels),
                                        "spec",
                                        Map.of("containers", List.of(container))))));
    }

    ObjectNode policy(String name) {
        Map<String, Object> placement = hollow
                ? Map.of(
                        "clusterAffinity",
                                Map.of("labelSelector", Map.of("matchLabels", Map.of(HollowObjects.MARK, "true"))),
                        "clusterTolerations", List.of(Map.of("key", HollowObjects.MARK, "operator", "Exists")))
                : Map.of(
                        "clusterAffinity",
                        Map.of("clusterNames", clusters),
                        "replicaScheduling",
                        Map.of("replicaSchedulingType", "Divided", "replicaDivisionPreference", "Weighted"));
        return Json.tree(Map.of(
                "metadata",
                new Key(namespace, name),
                "spec",
                Map.of(
                        "resourceSelectors",
                        List.of(Map.of("apiVersion", "apps/v1", "kind", "Deployment", "name", name)),
                        "placement",
                        placement)));
    }
}
