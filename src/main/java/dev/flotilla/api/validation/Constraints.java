package dev.flotilla.api.validation;

import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.OneOf;
import dev.flotilla.api.schema.Schema.UniqueBy;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Quantity;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks a decoded record against the annotations that its schema is generated from, CEL aside. */
final class Constraints {
    /** Looking these up anew for each object would cost more than checking it. */
    private static final ClassValue<List<RecordComponent>> COMPONENTS = new ClassValue<>() {
        @Override
        protected List<RecordComponent> computeValue(Class<?> type) {
            return List.of(type.getRecordComponents());
        }
    };

    private final Problems problems;
    private final Map<String, Record> parts = new LinkedHashMap<>();

    private Constraints(Problems problems) {
        this.problems = problems;
    }

    /** Returns every record within {@code value} by its path, the outer before the inner. */
    static Map<String, Record> check(String path, Record value, Problems problems) {
        var constraints = new Constraints(problems);
        constraints.checkRecord(path, value);
        return constraints.parts;
    }

    private void checkRecord(String path, Record owner) {
        parts.put(path, owner);
        for (RecordComponent component : COMPONENTS.get(owner.getClass())) {
            checkComponent(path + "." + component.getName(), component.getAccessor(), read(component, owner));
        }
    }

    private void checkComponent(String path, Method accessor, @Nullable Object value) {
        boolean required = accessor.isAnnotationPresent(Required.class);
        if (value == null || (!required && value.equals(""))) {
            problems.unless(!required, path, "is required");
        } else if (value instanceof List<?> items) {
            checkSize(path, accessor, items.size());
            for (int index = 0; index < items.size(); index++) {
                checkValue(path + "[" + index + "]", accessor, items.get(index));
            }
            checkUnique(path, accessor, items);
        } else {
            if (value instanceof String text) {
                checkSize(path, accessor, text.length());
            }
            checkValue(path, accessor, value);
        }
    }

    private void checkValue(String path, Method accessor, @Nullable Object value) {
        if (value == null) {
            problems.add(path, "is required");
            return;
        }
        for (OneOf allowed : accessor.getAnnotationsByType(OneOf.class)) {
            List<String> choices = List.of(allowed.value());
            problems.unless(
                    choices.contains(Json.MAPPER.convertValue(value, String.class)),
                    path,
                    "must be one of " + String.join(", ", choices));
        }
        for (Formatted formatted : accessor.getAnnotationsByType(Formatted.class)) {
            problems.unlessFormatted(formatted.value(), value.toString(), path);
        }
        if (value instanceof Number number) {
            for (Min min : accessor.getAnnotationsByType(Min.class)) {
                problems.unless(number.doubleValue() >= min.value(), path, "must be at least " + (long) min.value());
            }
            for (Max max : accessor.getAnnotationsByType(Max.class)) {
                problems.unless(number.doubleValue() <= max.value(), path, "must be at most " + (long) max.value());
            }
        } else if (value instanceof Quantity quantity) {
            checkQuantity(path, quantity);
        } else if (value instanceof Record part) {
            checkRecord(path, part);
        }
    }

    private void checkQuantity(String path, Quantity quantity) {
        try {
            Quantities.amount(quantity);
        } catch (IllegalArgumentException | ArithmeticException malformed) {
            problems.add(path, "must be a quantity");
        }
    }

    private void checkSize(String path, Method accessor, int size) {
        for (Size bounds : accessor.getAnnotationsByType(Size.class)) {
            problems.unless(size >= bounds.min(), path, size == 0 ? "is required" : "is shorter than " + bounds.min());
            problems.unless(size <= bounds.max(), path, "is longer than " + bounds.max());
        }
    }

    private void checkUnique(String path, Method accessor, List<?> items) {
        for (UniqueBy unique : accessor.getAnnotationsByType(UniqueBy.class)) {
            var seen = new HashSet<JsonNode>();
            for (int index = 0; index < items.size(); index++) {
                JsonNode item = Json.MAPPER.valueToTree(items.get(index));
                problems.unless(
                        seen.add(item instanceof ObjectNode fields ? fields.retain(unique.value()) : item),
                        path + "[" + index + "]",
                        "repeats an earlier " + String.join(" and ", unique.value()));
            }
        }
    }

    private static @Nullable Object read(RecordComponent component, Record owner) {
        try {
            return component.getAccessor().invoke(owner);
        } catch (ReflectiveOperationException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
