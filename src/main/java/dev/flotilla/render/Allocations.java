package dev.flotilla.render;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Overriders;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells which values of a Service's manifest the hub allocated: those that no field manager has written. */
final class Allocations {
    private static final List<String> FIELDS = List.of("healthCheckNodePort", "ipFamilies", "ipFamilyPolicy");
    private static final String NODE_PORT = "nodePort";

    private Allocations() {}

    /** Pointers into the manifest, joined by commas. With no managed fields, as in a file, every value is a user's. */
    static String of(Unstructured template, Overrides overridden) {
        if (!template.gvk().equals(Kinds.SERVICE.gvk())) {
            return "";
        }
        ObjectNode service = template.tree();
        List<JsonNode> written = service.at("/metadata/managedFields")
                .valueStream()
                .map(entry -> entry.at("/fieldsV1/f:spec"))
                .toList();
        if (written.isEmpty()) {
            return "";
        }
        JsonNode spec = overridden.manifest().path("spec");
        var pointers = new ArrayList<String>();
        FIELDS.stream()
                .filter(field -> spec.has(field) && written.stream().noneMatch(fields -> fields.has("f:" + field)))
                .forEach(field -> pointers.add("/spec/" + field));
        // By value, since an override may have moved the entries.
        Set<JsonNode> allocatedPorts = service.at("/spec/ports")
                .valueStream()
                .filter(port -> port.has(NODE_PORT) && written.stream().noneMatch(fields -> wrote(fields, port)))
                .map(port -> port.get(NODE_PORT))
                .collect(Collectors.toSet());
        for (int index = 0; index < spec.path("ports").size(); index++) {
            if (allocatedPorts.contains(spec.path("ports").path(index).path(NODE_PORT))) {
                pointers.add("/spec/ports/" + index + "/" + NODE_PORT);
            }
        }
        return pointers.stream()
                .filter(pointer -> !isOverridden(pointer, overridden))
                .collect(Collectors.joining(","));
    }

    private static boolean wrote(JsonNode specFields, JsonNode port) {
        ObjectNode key = Json.object()
                .set("port", port.get("port"))
                .put("protocol", port.path("protocol").asString("TCP"));
        return specFields.path("f:ports").path("k:" + Json.text(key)).has("f:" + NODE_PORT);
    }

    private static boolean isOverridden(String pointer, Overrides overridden) {
        return overridden.applied().stream()
                .flatMap(rule -> rule.overriders().plaintext().stream())
                .filter(patch -> patch.operator() != Overriders.Operator.REMOVE)
                .anyMatch(patch -> (pointer + "/").startsWith(patch.path() + "/")
                        || patch.path().startsWith(pointer + "/"));
    }
}
