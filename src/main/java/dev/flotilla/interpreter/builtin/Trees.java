package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads and writes of single fields, in the form in which the API server returns them. */
final class Trees {
    private Trees() {}

    static long number(JsonNode parent, String field) {
        return parent.path(field).asLong(0);
    }

    static String text(JsonNode parent, String field) {
        return parent.path(field).asString("");
    }

    static String namespace(JsonNode object) {
        return text(object.path("metadata"), "namespace");
    }

    /** Uses the width that parsing would, so that equal numbers make equal trees. */
    static void put(ObjectNode parent, String field, long value) {
        if (value == (int) value) {
            parent.put(field, (int) value);
        } else {
            parent.put(field, value);
        }
    }

    static void putUnlessZero(ObjectNode parent, String field, long value) {
        if (value == 0) {
            parent.remove(field);
        } else {
            put(parent, field, value);
        }
    }

    static void putUnlessEmpty(ObjectNode parent, String field, JsonNode container) {
        if (container.isEmpty()) {
            parent.remove(field);
        } else {
            parent.set(field, container);
        }
    }

    /** Copies those of the fields that {@code from} has. */
    static ObjectNode copy(JsonNode from, ObjectNode to, String... fields) {
        for (String field : fields) {
            if (from.hasNonNull(field)) {
                to.set(field, from.get(field).deepCopy());
            }
        }
        return to;
    }

    /** The condition of that type, or a missing node. */
    static JsonNode condition(JsonNode status, String type) {
        for (JsonNode condition : status.path("conditions")) {
            if (text(condition, "type").equals(type)) {
                return condition;
            }
        }
        return Json.MAPPER.missingNode();
    }

    /** The condition of that type if it is true, and otherwise a missing node. */
    static JsonNode trueCondition(JsonNode status, String type) {
        JsonNode condition = condition(status, type);
        return text(condition, "status").equals("True") ? condition : Json.MAPPER.missingNode();
    }

    static boolean isTrue(JsonNode status, String conditionType) {
        return trueCondition(status, conditionType).isObject();
    }

    /** The reported values of a time field. Kubernetes writes them in UTC at one width, so they sort as text. */
    static Stream<String> times(List<Report> reports, String field) {
        return reports.stream().map(report -> text(report.status(), field)).filter(time -> !time.isEmpty());
    }
}
