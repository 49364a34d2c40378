package dev.flotilla.crd;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.ItemRule;
import dev.flotilla.api.schema.Schema.OneOf;
import dev.flotilla.api.schema.Schema.UniqueBy;
import dev.flotilla.api.schema.TextFormat;
import dev.flotilla.api.work.Manifest;
import io.fabric8.crdv2.generator.ResolvingContext;
import io.fabric8.crdv2.generator.v1.JsonSchema;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A record's OpenAPI schema: fabric8's, completed with the types and constraints that it does not know. */
final class Schemas {
    private static final String RULES = "x-kubernetes-validations";
    private static final String FREE_FORM = "x-kubernetes-preserve-unknown-fields";
    private static final String QUANTITY =
            "^[+-]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$";
    private static final List<String> VALUE_CHECKS =
            List.of(RULES, "pattern", "minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum");
    private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

    private final boolean lean;

    private Schemas(boolean lean) {
        this.lean = lean;
    }

    static ObjectNode of(Shell shell) {
        var generated = new JsonSchema(new ResolvingContext(Json.MAPPER, SERIALIZATION, false), shell.model());
        ObjectNode schema = Json.parse(SERIALIZATION.asJson(generated.getSchema()));
        new Schemas(shell.lean()).complete(schema, Json.MAPPER.constructType(shell.model()));
        ObjectNode properties = schema.put("description", shell.description()).withObjectProperty("properties");
        properties.putObject("apiVersion").put("type", "string");
        properties.putObject("kind").put("type", "string");
        properties.putObject("metadata").put("type", "object");
        return schema;
    }

    private void complete(ObjectNode schema, JavaType type) {
        Class<?> raw = type.getRawClass();
        if (raw == RawJson.class || raw == Manifest.class) {
            schema.retain("description").put("type", "object").put(FREE_FORM, true);
        } else if (raw == JsonNode.class) {
            schema.retain("description").put(FREE_FORM, true);
        } else if (raw == Instant.class) {
            schema.retain("description").put("type", "string").put("format", "date-time");
        } else if (raw == Quantity.class) {
            schema.put("pattern", QUANTITY);
        } else if (raw == int.class || raw == Integer.class) {
            schema.put("format", "int32");
        } else if (raw == long.class || raw == Long.class) {
            schema.put("format", "int64");
        } else if (type.isContainerType()) {
            complete(
                    schema.withObjectProperty(type.isMapLikeType() ? "additionalProperties" : "items"),
                    type.getContentType());
        } else if (raw.isRecord()) {
            completeRecord(schema, raw);
        }
        if (lean) {
            schema.remove(VALUE_CHECKS);
        } else if (schema.has(RULES)) {
            // fabric8 finds a component's rules on both its field and its accessor.
            List<JsonNode> rules = schema.get(RULES).valueStream().distinct().toList();
            schema.putArray(RULES).addAll(rules);
        }
    }

    private void completeRecord(ObjectNode schema, Class<?> model) {
        for (RecordComponent component : model.getRecordComponents()) {
            if (schema.path("properties").path(component.getName()) instanceof ObjectNode property) {
                complete(property, Json.MAPPER.constructType(component.getGenericType()));
                if (!lean) {
                    constrain(property, component.getAccessor());
                }
            }
        }
        // We write no empty lists, so a list that a policy leaves empty is missing from its bindings.
        if (lean && schema.get("required") instanceof ArrayNode required) {
            required.removeIf(
                    name -> schema.get("properties").get(name.asString()).has("items"));
        }
    }

    private static void constrain(ObjectNode property, Method accessor) {
        ObjectNode value = property.get("items") instanceof ObjectNode items ? items : property;
        boolean mayBeEmpty = accessor.getReturnType() == String.class && !accessor.isAnnotationPresent(Required.class);
        for (OneOf allowed : accessor.getAnnotationsByType(OneOf.class)) {
            ArrayNode choices = value.putArray("enum");
            Stream.of(allowed.value()).forEach(choices::add);
            if (mayBeEmpty) {
                choices.add("");
            }
        }
        for (Formatted formatted : accessor.getAnnotationsByType(Formatted.class)) {
            TextFormat format = formatted.value();
            if (format == TextFormat.BASE64) {
                value.put("format", "byte");
            } else {
                value.put("pattern", mayBeEmpty ? "^(" + format.expression() + ")?$" : "^" + format.expression() + "$");
                value.put("maxLength", value.path("maxLength").asInt(format.maxLength()));
            }
        }
        for (UniqueBy unique : accessor.getAnnotationsByType(UniqueBy.class)) {
            property.put("x-kubernetes-list-type", unique.value().length == 0 ? "set" : "map");
            Stream.of(unique.value())
                    .forEach(key -> property.withArrayProperty("x-kubernetes-list-map-keys")
                            .add(key));
        }
        for (ItemRule rule : accessor.getAnnotationsByType(ItemRule.class)) {
            value.withArrayProperty(RULES)
                    .addObject()
                    .put("rule", rule.value())
                    .put("fieldPath", rule.fieldPath())
                    .put("message", rule.message());
        }
    }
}
