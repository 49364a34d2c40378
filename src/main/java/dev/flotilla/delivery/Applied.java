package dev.flotilla.delivery;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Work;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * How one manifest's delivery went.
 *
 * @param problem why it could not be written; empty if it was, or need not be
 * @param recreating whether a copy that had been there was missing
 */
record Applied(WorkItem item, Report report, String problem, boolean wrote, boolean recreating) {
    static Applied untouched(WorkItem item, Report report) {
        return new Applied(item, report, "", false, false);
    }

    static Applied refused(WorkItem item, Report report, String problem) {
        return new Applied(item, report, problem, false, false);
    }

    Applied with(Report other) {
        return new Applied(item, other, problem, wrote, recreating);
    }

    /** The Work's status after the delivery of all its manifests. */
    static Work.Status statusOf(Work work, List<Applied> results, Instant now) {
        boolean suspended = work.spec().suspendDispatching();
        List<Condition> conditions = Condition.of(
                        Work.DISPATCHING,
                        !suspended,
                        suspended ? "SuspendDispatching" : "Dispatching",
                        suspended
                                ? "Dispatch is suspended: the member's objects are left as they are."
                                : "Changes are sent to the member.",
                        now)
                .setIn(work.status().conditions());
        return new Work.Status(
                suspended ? conditions : condition(work, results, now).setIn(conditions),
                results.stream()
                        .map(result -> result.report.status())
                        .filter(Objects::nonNull)
                        .toList());
    }

    private static Condition condition(Work work, List<Applied> results, Instant now) {
        String problems = results.stream()
                .filter(result -> !result.problem.isEmpty())
                .map(result -> result.item.manifest().id() + ": " + result.problem)
                .collect(Collectors.joining("; "));
        boolean recreatedEarlier = work.upToDate()
                && results.stream().noneMatch(Applied::wrote)
                && Condition.find(work.status().conditions(), Work.APPLIED)
                        .filter(applied -> applied.reason().startsWith("ReCreate"))
                        .isPresent();
        boolean recreated = recreatedEarlier || results.stream().anyMatch(Applied::recreating);
        String reason = (recreated ? "ReCreate" : "Applied") + (problems.isEmpty() ? "Successful" : "Failed");
        return Condition.of(
                        Work.APPLIED,
                        problems.isEmpty(),
                        reason,
                        problems.isEmpty() ? "The member holds every manifest." : problems,
                        now)
                .observing(work.metadata().generation());
    }
}
