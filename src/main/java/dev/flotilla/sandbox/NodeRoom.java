package dev.flotilla.sandbox;

import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.json.Json;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What is left on each simulated node, and so where the next pod goes. */
final class NodeRoom {
    private static final String PODS = "pods";

    private final List<ObjectNode> nodes;
    private final Map<String, Map<String, BigDecimal>> left = new HashMap<>();

    NodeRoom(List<ObjectNode> nodes) {
        this.nodes = nodes;
        nodes.forEach(node -> left.put(nameOf(node), amounts(node.at("/status/allocatable"))));
    }

    void take(String node, ObjectNode pod) {
        Map<String, BigDecimal> room = left.get(node);
        if (room != null) {
            requests(pod).forEach((resource, amount) -> room.merge(resource, amount.negate(), BigDecimal::add));
        }
    }

    /** The emptiest node that suits the pod. Taints and affinities play no part, except a DaemonSet's own. */
    Optional<String> choose(ObjectNode pod) {
        Map<String, BigDecimal> requests = requests(pod);
        return nodes.stream()
                .filter(node -> accepts(node, pod))
                .map(NodeRoom::nameOf)
                .filter(node -> requests.entrySet().stream()
                        .allMatch(request -> leftOn(node, request.getKey()).compareTo(request.getValue()) >= 0))
                .sorted()
                .max(Comparator.comparing(node -> leftOn(node, PODS)));
    }

    private BigDecimal leftOn(String node, String resource) {
        return left.getOrDefault(node, Map.of()).getOrDefault(resource, BigDecimal.ZERO);
    }

    private static boolean accepts(ObjectNode node, ObjectNode pod) {
        JsonNode pin = pod.at("/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                .at("/nodeSelectorTerms/0/matchFields/0");
        if (pin.path("operator").asString("").equals("In")) {
            return pin.at("/values/0").asString("").equals(nameOf(node));
        }
        return !node.at("/spec/unschedulable").asBoolean(false)
                && Json.strings(node.at("/metadata/labels"))
                        .entrySet()
                        .containsAll(Json.strings(pod.at("/spec/nodeSelector")).entrySet());
    }

    private static Map<String, BigDecimal> requests(ObjectNode pod) {
        var total = new HashMap<>(Map.of(PODS, BigDecimal.ONE));
        for (JsonNode container : pod.at("/spec/containers")) {
            amounts(container.at("/resources/requests"))
                    .forEach((resource, amount) -> total.merge(resource, amount, BigDecimal::add));
        }
        return total;
    }

    private static Map<String, BigDecimal> amounts(JsonNode resources) {
        var amounts = new HashMap<String, BigDecimal>();
        Json.strings(resources)
                .forEach((resource, text) -> amounts.put(resource, Quantities.amount(new Quantity(text))));
        return amounts;
    }

    private static String nameOf(ObjectNode node) {
        return node.at("/metadata/name").asString("");
    }
}
