package dev.flotilla.delivery;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The little that an update may change in a bare Pod. */
final class PodSpecs {
    private static final List<String> CONTAINERS = List.of("containers", "initContainers");
    private static final String IMAGE = "image";
    private static final String DEADLINE = "activeDeadlineSeconds";
    private static final String TOLERATIONS = "tolerations";
    private static final String GATES = "schedulingGates";

    private PodSpecs() {}

    static ObjectNode fixedPart(ObjectNode spec) {
        ObjectNode fixed = spec.deepCopy().remove(List.of(DEADLINE, TOLERATIONS, GATES));
        CONTAINERS.forEach(list -> containers(fixed, list).forEach(container -> container.remove(IMAGE)));
        return fixed;
    }

    /** {@code base} with the wanted images and deadline. Tolerations can only be added, and gates only be lifted. */
    static ObjectNode updated(ObjectNode base, ObjectNode wanted, ObjectNode observed) {
        ObjectNode spec = base.deepCopy().remove(List.of(TOLERATIONS, GATES));
        spec.setAll(wanted.deepCopy().retain(DEADLINE));
        for (String list : CONTAINERS) {
            containers(spec, list)
                    .forEach(container -> containers(wanted, list)
                            .filter(other -> other.path("name").equals(container.path("name")) && other.has(IMAGE))
                            .forEach(other -> container.set(IMAGE, other.get(IMAGE))));
        }
        var tolerations = new LinkedHashMap<List<String>, JsonNode>();
        for (ObjectNode source : List.of(observed, wanted)) {
            source.path(TOLERATIONS)
                    .forEach(toleration -> tolerations.put(
                            Stream.of("key", "operator", "value", "effect")
                                    .map(field -> toleration.path(field).asString(""))
                                    .toList(),
                            toleration));
        }
        tolerations
                .values()
                .forEach(toleration -> spec.withArrayProperty(TOLERATIONS).add(toleration));
        wanted.path(GATES)
                .valueStream()
                .filter(gate -> observed.path(GATES).valueStream().anyMatch(gate::equals))
                .forEach(gate -> spec.withArrayProperty(GATES).add(gate));
        return spec;
    }

    private static Stream<ObjectNode> containers(ObjectNode spec, String list) {
        return spec.path(list).valueStream().filter(JsonNode::isObject).map(ObjectNode.class::cast);
    }
}
