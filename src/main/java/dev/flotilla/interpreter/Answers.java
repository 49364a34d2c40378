package dev.flotilla.interpreter;

import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.ReplicaRequirements;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks what a script or a webhook returned, and gives it its type. Each method throws {@link RuleFailure}. */
final class Answers {
    private static final Comparator<ResourceSelector> DEPENDENCY_ORDER = Comparator.comparing(
                    ResourceSelector::apiVersion)
            .thenComparing(ResourceSelector::kind)
            .thenComparing(ResourceSelector::namespace)
            .thenComparing(ResourceSelector::name);

    private Answers() {}

    static Replicas replicas(List<JsonNode> results) {
        int count = count(results.get(0));
        if (results.get(1).isNull()) {
            return new Replicas(count, null);
        }
        return new Replicas(count, read(withCanonicalRequests(results.get(1)), ReplicaRequirements.class));
    }

    static List<Component> components(JsonNode result) {
        if (result.isNull()) {
            return List.of();
        }
        var components = new ArrayList<Component>();
        for (JsonNode item : list(result, "the components")) {
            ObjectNode component = object(item, "a component").deepCopy();
            if (component.hasNonNull("replicas")) {
                component.put("replicas", count(component.path("replicas")));
            }
            if (component.hasNonNull("replicaRequirements")) {
                component.set("replicaRequirements", withCanonicalRequests(component.path("replicaRequirements")));
            }
            components.add(read(component, Component.class));
        }
        return List.copyOf(components);
    }

    /** An object that will be written in place of the original, so it must be the same object. */
    static ObjectNode sameObject(JsonNode result, ObjectNode original) {
        ObjectNode object = object(result, "the result");
        if (!ObjectId.of(object).equals(ObjectId.of(original))) {
            throw RuleFailure.error("the result must keep the object's apiVersion, kind, namespace and name");
        }
        return object;
    }

    /** Only the status counts, so a rule cannot edit the template by this route. */
    static ObjectNode withStatusOf(JsonNode result, ObjectNode template) {
        if (!object(result, "the result").hasNonNull("kind")) {
            throw RuleFailure.error("the result must be the whole object, but it has no kind");
        }
        ObjectNode aggregated = Json.object().setAll(template).deepCopy();
        if (result.hasNonNull("status")) {
            return aggregated.set("status", object(result.path("status"), "the status"));
        }
        return aggregated.without("status");
    }

    static boolean health(JsonNode result) {
        if (!result.isBoolean()) {
            throw wrongType("the result", "a boolean", result);
        }
        return result.booleanValue();
    }

    static List<ResourceSelector> dependencies(JsonNode result) {
        var dependencies = new ArrayList<ResourceSelector>();
        for (JsonNode item : list(result, "the dependencies")) {
            ResourceSelector dependency = read(object(item, "a dependency"), ResourceSelector.class);
            LabelSelector selector = dependency.labelSelector();
            if (dependency.apiVersion().isEmpty()
                    || dependency.kind().isEmpty()
                    || (dependency.name().isEmpty() && selector == null)) {
                throw RuleFailure.error("a dependency needs an apiVersion, a kind, and a name or a labelSelector");
            }
            if (selector != null && !selector.matchExpressions().stream().allMatch(Answers::wellFormed)) {
                throw RuleFailure.error("a dependency's labelSelector has an expression that is not valid");
            }
            dependencies.add(dependency);
        }
        return dependencies;
    }

    static List<ResourceSelector> sortedOnce(List<ResourceSelector> dependencies) {
        return dependencies.stream().distinct().sorted(DEPENDENCY_ORDER).toList();
    }

    static ObjectNode object(JsonNode value, String what) {
        if (value instanceof ObjectNode object) {
            return object;
        }
        throw wrongType(what, "an object", value);
    }

    private static boolean wellFormed(@Nullable Requirement expression) {
        return expression != null
                && !expression.key().isEmpty()
                && switch (expression.operator()) {
                    case "In", "NotIn" -> !expression.values().isEmpty();
                    case "Exists", "DoesNotExist" -> expression.values().isEmpty();
                    default -> false;
                };
    }

    private static int count(JsonNode value) {
        if (!value.isNumber()) {
            throw wrongType("the replica count", "a number", value);
        }
        double count = value.doubleValue();
        if (count < 0 || count > Integer.MAX_VALUE) {
            throw RuleFailure.error("the replica count is out of range", value.toString());
        }
        return (int) count;
    }

    private static ObjectNode withCanonicalRequests(JsonNode value) {
        ObjectNode requirements =
                Json.dropNulls(object(value, "the replica requirements").deepCopy());
        if (requirements.has("resourceRequest")) {
            ObjectNode requests = object(requirements.path("resourceRequest"), "resourceRequest");
            for (String resource : List.copyOf(requests.propertyNames())) {
                requests.put(resource, canonical(requests.path(resource)));
            }
        }
        return requirements;
    }

    private static String canonical(JsonNode quantity) {
        try {
            return Quantities.canonical(new Quantity(quantity.asString(""))).toString();
        } catch (IllegalArgumentException | ArithmeticException malformed) {
            throw RuleFailure.error("resourceRequest holds something that is not a quantity", quantity.toString());
        }
    }

    /** An empty Lua table is as much a list as an object. */
    private static JsonNode list(JsonNode value, String what) {
        if (value.isArray() || (value.isObject() && value.isEmpty())) {
            return value;
        }
        throw wrongType(what, "a list", value);
    }

    private static <T> T read(ObjectNode value, Class<T> type) {
        try {
            return Json.read(value, type);
        } catch (JacksonException mismatch) {
            String field = mismatch.getPath().stream()
                    .map(step -> Objects.requireNonNullElse(step.getPropertyName(), "[]"))
                    .collect(Collectors.joining("."));
            throw RuleFailure.error("a field of the result has the wrong type", field);
        }
    }

    private static RuleFailure wrongType(String what, String expected, JsonNode value) {
        String found = value.isNull() ? "nil" : value.getNodeType().name().toLowerCase(Locale.ROOT);
        return RuleFailure.error(what + " must be " + expected + ", but is of type " + found);
    }
}
