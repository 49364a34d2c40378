package dev.flotilla.plan;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Manifest;
import io.fabric8.kubernetes.api.model.Quantity;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Checks a tree against the wire type that will hold it. Reading ignores unknown fields and stops at the first wrong
 * type; someone who wrote the object by hand wants to hear of them all. No message quotes a value.
 */
final class Shapes {
    private static final Set<String> ENVELOPE = Set.of("apiVersion", "kind", "metadata", "status");

    private static final ClassValue<Map<String, RecordComponent>> FIELDS = new ClassValue<>() {
        @Override
        protected Map<String, RecordComponent> computeValue(Class<?> type) {
            return Stream.of(type.getRecordComponents())
                    .collect(Collectors.toMap(RecordComponent::getName, each -> each));
        }
    };

    private final List<String> problems = new ArrayList<>();

    private Shapes() {}

    static List<String> problems(ObjectNode object, Class<? extends ApiObject> type) {
        var shapes = new Shapes();
        // Servers add fields of their own to metadata and status.
        shapes.check("metadata", object.path("metadata"), Meta.class, true);
        if (type.isRecord()) {
            if (object.path("spec").isMissingNode() || object.path("spec").isNull()) {
                object.putObject("spec");
            }
            RecordComponent status = FIELDS.get(type).get("status");
            if (status != null) {
                shapes.check("status", object.path("status"), status.getGenericType(), true);
            }
            shapes.checkFields("", Json.object().setAll(object).remove(ENVELOPE), type, false);
        }
        return shapes.problems;
    }

    private void check(String path, JsonNode value, Type type, boolean lenient) {
        if (value.isMissingNode() || value.isNull()) {
            return;
        }
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            Type element = arguments[arguments.length - 1];
            if (generic.getRawType() == List.class && expect(value.isArray(), path, "a list")) {
                for (int index = 0; index < value.size(); index++) {
                    checkElement(path + "[" + index + "]", value.get(index), element, lenient);
                }
            } else if (generic.getRawType() == Map.class && expect(value.isObject(), path, "a map")) {
                value.forEachEntry((key, entry) -> checkElement(path + "[" + key + "]", entry, element, lenient));
            }
        } else if (type instanceof Class<?> plain) {
            if (plain == Manifest.class || plain == RawJson.class) {
                expect(value.isObject(), path, "an object");
            } else if (!plain.isRecord()) {
                checkScalar(path, value, plain);
            } else if (expect(value.isObject(), path, "an object")) {
                checkFields(path + ".", value, plain, lenient);
            }
        }
    }

    private void checkElement(String path, JsonNode value, Type type, boolean lenient) {
        if (expect(!value.isNull(), path, "given a value")) {
            check(path, value, type, lenient);
        }
    }

    private void checkFields(String prefix, JsonNode object, Class<?> type, boolean lenient) {
        Map<String, RecordComponent> fields = FIELDS.get(type);
        object.forEachEntry((name, value) -> {
            RecordComponent field = fields.get(name);
            if (field != null) {
                check(prefix + name, value, field.getGenericType(), lenient);
            } else if (!lenient) {
                problems.add(prefix + name + ": unknown field");
            }
        });
    }

    private void checkScalar(String path, JsonNode value, Class<?> type) {
        if (type == String.class) {
            expect(value.isString(), path, "a string; put it in quotes");
        } else if (type == boolean.class || type == Boolean.class) {
            expect(value.isBoolean(), path, "true or false");
        } else if (type == int.class || type == Integer.class) {
            expect(value.isIntegralNumber() && value.canConvertToInt(), path, "a 32-bit whole number");
        } else if (type == long.class || type == Long.class) {
            expect(value.isIntegralNumber() && value.canConvertToLong(), path, "a whole number");
        } else if (type == Instant.class) {
            expect(
                    value.isString() && parses(() -> Json.read(value, type)),
                    path,
                    "a time such as 2030-01-31T12:00:00Z");
        } else if (type == Quantity.class) {
            expect(
                    value.isValueNode() && parses(() -> Quantities.amount(new Quantity(value.asString()))),
                    path,
                    "a quantity such as 500m or 4Gi");
        } else if (type.isEnum() && !(value.isString() && parses(() -> Json.read(value, type)))) {
            expect(false, path, "one of " + Json.text(type.getEnumConstants()));
        }
    }

    private static boolean parses(Supplier<Object> parser) {
        try {
            return parser.get() != null;
        } catch (JacksonException | IllegalArgumentException | ArithmeticException malformed) {
            return false;
        }
    }

    private boolean expect(boolean holds, String path, String what) {
        if (!holds) {
            problems.add(path + ": must be " + what);
        }
        return holds;
    }
}
