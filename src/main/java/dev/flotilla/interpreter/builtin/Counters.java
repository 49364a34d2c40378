package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.function.ToLongFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Status fields that add up across clusters.
 *
 * @param always those that the API server writes even at zero
 * @param unlessZero those that it omits at zero
 */
record Counters(List<String> always, List<String> unlessZero) {
    static long total(List<Report> reports, String field) {
        long total = 0;
        for (Report report : reports) {
            total += Trees.number(report.status(), field);
        }
        return Math.min(total, Integer.MAX_VALUE);
    }

    ObjectNode reflect(ObjectNode copy) {
        JsonNode status = copy.path("status");
        return write(Json.object(), field -> Trees.number(status, field));
    }

    void sum(ObjectNode status, List<Report> reports) {
        write(status, field -> total(reports, field));
    }

    private ObjectNode write(ObjectNode status, ToLongFunction<String> value) {
        always.forEach(field -> Trees.put(status, field, value.applyAsLong(field)));
        unlessZero.forEach(field -> Trees.putUnlessZero(status, field, value.applyAsLong(field)));
        return status;
    }
}
