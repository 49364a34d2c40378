package dev.flotilla.scheduler;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import java.util.Optional;
import tools.jackson.core.JacksonException;

/** The annotation that holds the placement with which a binding was last scheduled. */
public final class AppliedPlacement {
    private AppliedPlacement() {}

    /** Empty if it is missing or unreadable. */
    public static Optional<Placement> of(Binding binding) {
        String text = binding.metadata().annotation(Annotations.APPLIED_PLACEMENT);
        try {
            return text.isEmpty()
                    ? Optional.empty()
                    : Optional.ofNullable(Json.MAPPER.readValue(text, Placement.class));
        } catch (JacksonException unreadable) {
            return Optional.empty();
        }
    }

    /** Whether the two differ in a way that matters. Of several affinity terms, only the one in force does. */
    static boolean differs(Placement applied, Placement wanted, String termInForce) {
        if (applied.equals(wanted)) {
            return false;
        }
        Placement before = withOnlyTerm(applied, termInForce);
        return before.clusterAffinities().isEmpty() || !before.equals(withOnlyTerm(wanted, termInForce));
    }

    private static Placement withOnlyTerm(Placement placement, String name) {
        return new Placement(
                placement.clusterAffinity(),
                placement.clusterAffinities().stream()
                        .filter(term -> term.affinityName().equals(name))
                        .toList(),
                placement.clusterTolerations(),
                placement.spreadConstraints(),
                placement.replicaScheduling(),
                placement.workloadAffinity());
    }
}
