package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Trees.text;

import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The rules of Service, Ingress and ServiceImport. */
final class Networking {
    private static final String BALANCER = "loadBalancer";
    private static final Comparator<JsonNode> BY_ADDRESS = Comparator.<JsonNode, Boolean>comparing(
                    entry -> text(entry, "hostname").isEmpty())
            .thenComparing(entry -> text(entry, "hostname"))
            .thenComparing(entry -> text(entry, "ip"))
            .thenComparing(entry -> text(entry, "ipMode"));
    private static final Comparator<JsonNode> BY_PORT = Comparator.<JsonNode>comparingLong(
                    port -> Trees.number(port, "port"))
            .thenComparing(port -> text(port, "protocol"))
            .thenComparing(port -> text(port, "error"));

    private Networking() {}

    static Rules service() {
        return new Rules()
                .retention(Networking::retainService)
                .health(copy -> !isBalanced(copy) || hasAddress(copy))
                .reflection(copy -> isBalanced(copy)
                        ? Optional.of(Trees.copy(copy.path("status"), Json.object(), BALANCER))
                        : Optional.empty())
                .aggregation((status, template, reports) -> {
                    if (isBalanced(template)) {
                        mergeAddresses(status, reports, Networking::withDefaultMode);
                    }
                });
    }

    static Rules ingress() {
        return new Rules()
                .dependencies(template -> {
                    var references = new References(Trees.namespace(template));
                    template.path("spec").path("tls").forEach(tls -> references.secret(tls.path("secretName")));
                    return references.sorted();
                })
                .health(Networking::hasAddress)
                .aggregation((status, template, reports) -> mergeAddresses(status, reports, UnaryOperator.identity()));
    }

    static Rules serviceImport() {
        return new Rules().dependencies(template -> {
            String namespace = Trees.namespace(template);
            String service = "derived-" + text(template.path("metadata"), "name");
            var slices = new LabelSelector(Map.of("kubernetes.io/service-name", service), List.of());
            return List.of(
                    new ResourceSelector("discovery.k8s.io/v1", "EndpointSlice", namespace, "", slices),
                    new ResourceSelector("v1", "Service", namespace, service, null));
        });
    }

    private static void retainService(ObjectNode desired, ObjectNode observed) {

        // Argo Rollouts steers traffic with this key; taking it out would send requests to every revision.
        if (desired.at("/spec/selector") instanceof ObjectNode selector) {
            Trees.copy(observed.path("spec").path("selector"), selector, "rollouts-pod-template-hash");
        }
    }

    private static boolean isBalanced(ObjectNode service) {
        return text(service.path("spec"), "type").equals("LoadBalancer");
    }

    private static boolean hasAddress(ObjectNode copy) {
        return copy.path("status")
                .path(BALANCER)
                .path("ingress")
                .valueStream()
                .anyMatch(entry ->
                        !text(entry, "ip").isEmpty() || !text(entry, "hostname").isEmpty());
    }

    /** Older members leave out the mode, which the hub would then fill in on every write. */
    private static ObjectNode withDefaultMode(ObjectNode address) {
        return address.has("ip") && !address.has("ipMode") ? address.put("ipMode", "VIP") : address;
    }

    private static void mergeAddresses(ObjectNode status, List<Report> reports, UnaryOperator<ObjectNode> defaults) {
        var ports = new TreeMap<ObjectNode, Set<JsonNode>>(BY_ADDRESS);
        for (Report report : reports) {
            for (JsonNode entry : report.status().path(BALANCER).path("ingress")) {
                ObjectNode address = defaults.apply(Trees.copy(entry, Json.object(), "hostname", "ip", "ipMode"));
                entry.path("ports").forEach(ports.computeIfAbsent(address, ignored -> new TreeSet<>(BY_PORT))::add);
            }
        }
        ArrayNode merged = Json.array();
        ports.forEach((address, itsPorts) -> {
            Trees.putUnlessEmpty(address, "ports", Json.array().addAll(itsPorts));
            merged.add(address);
        });
        Trees.putUnlessEmpty(status.withObjectProperty(BALANCER), "ingress", merged);
    }
}
