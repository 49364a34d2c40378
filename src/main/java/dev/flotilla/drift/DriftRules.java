package dev.flotilla.drift;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.work.Work;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonPointer;

/**
 * What a drift policy says. It travels on the Work, since a member's agent reads no policy.
 *
 * @param policy as "Kind namespace/name"; empty if there is none
 */
public record DriftRules(
        String policy, DriftPolicy.Ownership ownership, DriftPolicy.Action action, List<String> ignore) {
    public static final DriftRules DEFAULT =
            new DriftRules("", DriftPolicy.Ownership.DECLARED, DriftPolicy.Action.REVERT, List.of());

    /** The Work, carrying the rules of its template's policy. */
    public static Work mark(Work work, DriftPolicy policy) {
        DriftPolicy.Spec spec = policy.spec();
        var rules = new DriftRules(policy.toString(), spec.ownership(), spec.action(), spec.ignore());
        return work.withMetadata(work.metadata().withAnnotation(Annotations.DRIFT, Json.text(rules)));
    }

    /** Throws {@link IllegalArgumentException} if they were edited by hand and cannot be read. */
    public static DriftRules on(Work work) {
        String rules = work.metadata().annotation(Annotations.DRIFT);
        try {
            return rules.isEmpty() ? DEFAULT : Json.read(Json.parse(rules), DriftRules.class);
        } catch (JacksonException malformed) {
            throw new IllegalArgumentException("the Work's annotation " + Annotations.DRIFT + " is malformed");
        }
    }

    public boolean ownsWhole() {
        return ownership == DriftPolicy.Ownership.WHOLE;
    }

    public boolean onlyReports() {
        return action == DriftPolicy.Action.REPORT;
    }

    /** Whether the field is one that a member may change, or lies within one. */
    boolean ignores(List<Place.Step> path) {
        return ignore.stream().anyMatch(pattern -> {
            JsonPointer rest = JsonPointer.compile(pattern);
            for (Place.Step step : path) {
                if (rest.matches() || !step.answersTo(rest.getMatchingProperty())) {
                    break;
                }
                rest = rest.tail();
            }
            return rest.matches();
        });
    }
}
