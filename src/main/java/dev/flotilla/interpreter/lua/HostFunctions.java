package dev.flotilla.interpreter.lua;

import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.interpreter.builtin.Pods;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.function.IntUnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.DoubleNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.StringNode;

/** What a script asks of this process: the {@code kube} module, and Unicode case. */
final class HostFunctions {
    private HostFunctions() {}

    static JsonNode call(String name, List<JsonNode> arguments) {
        return switch (name) {
            case "resourceAdd" ->
                StringNode.valueOf(arguments.stream()
                        .map(HostFunctions::quantity)
                        .reduce(Quantities.ZERO, Quantities::add)
                        .toString());
            case "getResourceQuantity" -> amount(exactly(1, arguments).get(0));
            case "accuratePodRequirements" -> requirements(exactly(1, arguments).get(0));
            case "getPodDependencies" -> dependencies(exactly(2, arguments).get(0), arguments.get(1));
            case "upper" -> recased(arguments.get(0), Character::toUpperCase);
            case "lower" -> recased(arguments.get(0), Character::toLowerCase);
            default -> throw new IllegalArgumentException("no such function");
        };
    }

    private static List<JsonNode> exactly(int count, List<JsonNode> arguments) {
        if (arguments.size() != count) {
            throw new IllegalArgumentException("takes " + count + " argument(s), but got " + arguments.size());
        }
        return arguments;
    }

    private static Quantity quantity(JsonNode value) {
        if (value.isNull()) {
            return Quantities.ZERO;
        }
        if (!value.isString()) {
            throw new IllegalArgumentException("a quantity must be nil or a string such as \"500m\"");
        }
        return Quantities.read(value.asString());
    }

    private static JsonNode amount(JsonNode value) {
        double amount = Quantities.amount(quantity(value)).doubleValue();
        if (amount < 0) {
            throw new IllegalArgumentException("the quantity is negative");
        }
        return DoubleNode.valueOf(amount);
    }

    private static JsonNode requirements(JsonNode template) {
        ReplicaRequirements requirements = Pods.requirements(podSpec(template));
        return requirements == null ? NullNode.getInstance() : Json.tree(requirements);
    }

    private static JsonNode dependencies(JsonNode template, JsonNode namespace) {
        if (namespace.isContainer() || namespace.isBoolean()) {
            throw new IllegalArgumentException("the namespace must be nil or a string");
        }
        return Json.MAPPER.valueToTree(
                Pods.dependencies(podSpec(template), namespace.isNull() ? "default" : namespace.asString()));
    }

    private static JsonNode podSpec(JsonNode template) {
        if (!template.isObject()) {
            throw new IllegalArgumentException("the pod template must be a table");
        }
        return template.path("spec");
    }

    /** Code point by code point, as Go does it: no letter becomes two. */
    private static JsonNode recased(JsonNode text, IntUnaryOperator change) {
        int[] points = text.asString().codePoints().map(change).toArray();
        return StringNode.valueOf(new String(points, 0, points.length));
    }
}
