package dev.flotilla.sandbox;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What one member's metrics APIs answer. A namespace's load is the ConfigMap {@code simulated-load} there: each key is a
 * resource or a metric, and the pods that are asked about share its value evenly.
 */
final class SimulatedLoad {
    static final String RESOURCE = "metrics.k8s.io/v1beta1";
    static final String CUSTOM = "custom.metrics.k8s.io/v1beta2";
    static final String EXTERNAL = "external.metrics.k8s.io/v1beta1";

    private static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");

    private final ApiServer member;

    SimulatedLoad(ApiServer member) {
        this.member = member;
    }

    /** Empty for what it does not serve. */
    Optional<ObjectNode> answer(List<String> path, String selector) {
        if (path.size() < 3 || !path.get(0).equals("apis")) {
            return Optional.empty();
        }
        String api = path.get(1) + "/" + path.get(2);
        List<String> rest = path.subList(3, path.size());
        if (rest.isEmpty()) {
            return Optional.of(discovery(api));
        }
        if (rest.size() < 3 || !rest.get(0).equals("namespaces")) {
            return Optional.empty();
        }
        String namespace = rest.get(1);
        Map<String, String> load = member.get(CONFIG_MAP, new Key(namespace, "simulated-load"))
                .map(found -> Json.strings(found.path("data")))
                .orElse(Map.of());
        if (api.equals(RESOURCE)) {
            List<ObjectNode> pods = running(namespace, selector);
            return Optional.of(list(api, "PodMetricsList", pods.stream().map(pod -> usageOf(pod, load, pods.size()))));
        }
        String metric = rest.get(rest.size() - 1);
        return Optional.ofNullable(load.get(metric)).map(total -> {
            boolean ofPods = rest.size() == 5 && rest.get(3).equals("*");
            List<String> names = ofPods
                    ? running(namespace, selector).stream()
                            .map(pod -> ObjectId.of(pod).name())
                            .toList()
                    : List.of(rest.get(rest.size() - 2));
            return list(
                    api,
                    api.equals(CUSTOM) ? "MetricValueList" : "ExternalMetricValueList",
                    names.stream().map(name -> {
                        ObjectNode item = Json.object()
                                .put("timestamp", Instant.now().toString())
                                .put("value", share(total, names.size()));
                        item.putObject("describedObject")
                                .put("namespace", namespace)
                                .put("name", name);
                        return item;
                    }));
        });
    }

    private List<ObjectNode> running(String namespace, String selector) {
        var pods = new ArrayList<ObjectNode>();
        member.list(
                Request.of(Request.Verb.GET, Kinds.POD, new Key(namespace, ""), null)
                        .with("labelSelector", selector),
                pods::add);
        return pods.stream()
                .filter(pod -> pod.at("/status/phase").asString("").equals("Running")
                        && !pod.path("metadata").has("deletionTimestamp"))
                .toList();
    }

    private static ObjectNode usageOf(ObjectNode pod, Map<String, String> load, int pods) {
        ObjectNode item = Json.object()
                .put("timestamp", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString())
                .put("window", "0s");
        item.set("metadata", Json.tree(ObjectId.of(pod).key()));
        JsonNode containers = pod.at("/spec/containers");
        for (JsonNode container : containers) {
            ObjectNode usage = item.withArrayProperty("containers")
                    .addObject()
                    .put("name", container.path("name").asString(""))
                    .putObject("usage");
            List.of("cpu", "memory")
                    .forEach(resource ->
                            usage.put(resource, share(load.getOrDefault(resource, "0"), pods * containers.size())));
        }
        return item;
    }

    private static String share(String total, int parts) {
        return Quantities.of(
                        Quantities.amount(Quantities.read(total))
                                .divide(BigDecimal.valueOf(parts), 9, RoundingMode.DOWN),
                        false)
                .toString();
    }

    private static ObjectNode list(String api, String kind, Stream<ObjectNode> items) {
        ObjectNode list = Json.object().put("apiVersion", api).put("kind", kind);
        items.forEach(list.putArray("items")::add);
        return list;
    }

    /** Kubernetes' clients take an API without resources for a broken one. These can be neither listed nor deleted in bulk. */
    private static ObjectNode discovery(String api) {
        ObjectNode resources = Json.object()
                .put("apiVersion", "v1")
                .put("kind", "APIResourceList")
                .put("groupVersion", api);
        resources
                .putArray("resources")
                .addObject()
                .put("name", api.equals(RESOURCE) ? "pods" : "load")
                .put("singularName", "")
                .put("namespaced", true)
                .put("kind", api.equals(RESOURCE) ? "PodMetrics" : "MetricValueList")
                .putArray("verbs")
                .add("get");
        return resources;
    }
}
