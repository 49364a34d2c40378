package dev.flotilla.interpreter.builtin;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Folds the members' {@code status.phase} into one. */
final class Phases {
    private static final String PENDING = "Pending";

    private Phases() {}

    /** Sets the first of {@code worstFirst} that any member has. Whatever has not reported is pending. */
    static void aggregate(ObjectNode status, List<Report> reports, String... worstFirst) {
        Set<String> present = reports.stream()
                .map(report -> Trees.text(report.status(), "phase"))
                .map(phase -> phase.isEmpty() ? PENDING : phase)
                .collect(Collectors.toSet());
        status.put(
                "phase",
                Stream.of(worstFirst).filter(present::contains).findFirst().orElse(PENDING));
    }
}
