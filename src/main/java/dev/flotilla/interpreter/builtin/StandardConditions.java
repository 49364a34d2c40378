package dev.flotilla.interpreter.builtin;

import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Judges an object of any kind by the conventions that kstatus reads. */
final class StandardConditions {
    private StandardConditions() {}

    static boolean healthy(ObjectNode copy) {
        JsonNode status = copy.path("status");
        long generation = copy.at("/metadata/generation").asLong(0);
        if (isBehind(status, generation) || Trees.isTrue(status, "Reconciling") || Trees.isTrue(status, "Stalled")) {
            return false;
        }
        return Stream.of("Ready", "Available")
                .flatMap(type -> status.path("conditions")
                        .valueStream()
                        .filter(condition -> Trees.text(condition, "type").equals(type)))
                .findFirst()
                .map(condition -> Trees.text(condition, "status").equals("True") && !isBehind(condition, generation))
                .orElse(true);
    }

    /** Some controllers write zero, or a hash, where a generation belongs. */
    private static boolean isBehind(JsonNode report, long generation) {
        JsonNode observed = report.path("observedGeneration");
        return observed.isIntegralNumber() && observed.asLong(0) > 0 && observed.asLong(0) < generation;
    }
}
