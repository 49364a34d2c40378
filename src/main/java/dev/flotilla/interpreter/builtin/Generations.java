package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Trees.number;

import dev.flotilla.api.core.Annotations;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells how far each member has come with a template's generations, which are not those of its copy. */
final class Generations {
    private static final String GENERATION = "generation";
    private static final String OBSERVED = "observedGeneration";
    private static final String TEMPLATE_GENERATION = "resourceTemplateGeneration";

    private Generations() {}

    static ObjectNode reflect(ObjectNode reflected, ObjectNode copy) {
        JsonNode metadata = copy.path("metadata");
        Trees.putUnlessZero(reflected, GENERATION, number(metadata, GENERATION));
        Trees.putUnlessZero(reflected, OBSERVED, number(copy.path("status"), OBSERVED));
        Trees.putUnlessZero(
                reflected, TEMPLATE_GENERATION, number(metadata.path("annotations"), Annotations.TEMPLATE_GENERATION));
        return reflected;
    }

    /** Whether the member has this generation of the template, and its controller has acted on it. */
    static boolean caughtUp(Report report, ObjectNode template) {
        JsonNode reflected = report.status();
        return report.current()
                && reflected.isObject()
                && number(reflected, OBSERVED) >= number(reflected, GENERATION)
                && number(reflected, TEMPLATE_GENERATION) >= of(template);
    }

    static void advanceOnceCaughtUp(ObjectNode status, ObjectNode template, List<Report> reports) {
        if (reports.stream().allMatch(report -> caughtUp(report, template))) {
            advance(status, template);
        }
    }

    static void advance(ObjectNode status, ObjectNode template) {
        Trees.putUnlessZero(status, OBSERVED, of(template));
    }

    /** Whether a status claims to describe the object as it is now. */
    static boolean isObserved(JsonNode status, ObjectNode object) {
        return number(status, OBSERVED) == of(object);
    }

    private static long of(ObjectNode object) {
        return number(object.path("metadata"), GENERATION);
    }
}
