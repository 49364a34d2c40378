package dev.flotilla.bench;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** The objects that the benchmark submits: Deployments, each with a policy of its own that divides it evenly. */
record Load(String namespace, List<String> clusters) {
    private static final String IMAGE = "registry.k8s.io/pause:3.10";

    ObjectNode namespaceObject() {
        return Json.object().set("metadata", Json.tree(Key.clusterScoped(namespace)));
    }

    /** One replica for each cluster. */
    ObjectNode deployment(String name) {
        Map<String, String> labels = Map.of("app", name);
        Map<String, Object> container = Map.of(
                "name", "app", "image", IMAGE, "resources", Map.of("requests", Map.of("cpu", "1m", "memory", "4Mi")));
        return Json.tree(Map.of(
                "metadata", Map.of("namespace", namespace, "name", name, "labels", labels),
                "spec",
                        Map.of(
                                "replicas",
                                clusters.size(),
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
        Map<String, Object> placement = Map.of(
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
