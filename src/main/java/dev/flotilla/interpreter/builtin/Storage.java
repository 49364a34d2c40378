package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.core.Quantities;
import dev.flotilla.interpreter.InterpreterException;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The rules of volumes and their claims. */
final class Storage {
    private Storage() {}

    static Rules volume() {
        return new Rules()
                .aggregation((status, template, reports) ->
                        Phases.aggregate(status, reports, "Failed", "Pending", "Available", "Bound", "Released"));
    }

    static Rules claim() {
        return new Rules()
                .retention(Storage::retainGrowth)
                .health(copy -> Trees.text(copy.path("status"), "phase").equals("Bound"))
                .aggregation(
                        (status, template, reports) -> Phases.aggregate(status, reports, "Lost", "Pending", "Bound"));
    }

    /** A volume that the member has grown cannot shrink again, and asking for that would block every other edit. */
    private static void retainGrowth(ObjectNode desired, ObjectNode observed) {
        JsonNode requested = observed.at("/spec/resources/requests");
        if (desired.at("/spec/resources/requests") instanceof ObjectNode wanted
                && size(wanted).compareTo(size(observed.at("/status/capacity"))) <= 0
                && size(wanted).compareTo(size(requested)) < 0) {
            Trees.copy(requested, wanted, "storage");
        }
    }

    private static BigDecimal size(JsonNode resources) {
        try {
            return Quantities.amount(new Quantity(resources.path("storage").asString("0")));
        } catch (IllegalArgumentException | ArithmeticException malformed) {
            throw new InterpreterException("the claim's storage is not a quantity: " + resources.path("storage"));
        }
    }
}
