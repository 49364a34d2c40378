package dev.flotilla.delivery;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.hub.Events;
import java.util.List;
import java.util.Objects;

/** Tells, in Karmada's Events, how a Work's delivery went. */
public final class WorkEvents {
    private WorkEvents() {}

    static void announce(Events events, Work work, List<Applied> results, Work.Status status) {
        for (Applied result : results) {
            Report.FailedRead failed = result.report().failedRead();
            if (failed != null) {
                warn(events, work, failed.reason(), failed.message());
            }
        }
        if (!status.equals(work.status())) {
            announceStatus(events, work, status);
        }
        if (results.stream().anyMatch(Applied::wrote)) {
            withTemplate(work)
                    .forEach(subject -> events.normal(subject, "SyncSucceed", "written to " + work.cluster()));
        }
    }

    /** On the template alone, what an agent's new report says. */
    public static void relay(Events events, Work before, Work work) {
        withTemplate(work).stream().skip(1).forEach(template -> {
            Condition.find(work.status().conditions(), Work.APPLIED)
                    .filter(applied -> !applied.holds())
                    .ifPresent(applied ->
                            events.warning(template, "SyncFailed", work.cluster() + ": " + applied.message()));
            if (work.upToDate() && !before.upToDate()) {
                events.normal(template, "SyncSucceed", "written to " + work.cluster());
            }
            if (!work.drift().isEmpty() && !work.drift().equals(before.drift())) {
                events.warning(
                        template,
                        "Drifted",
                        "the copy in " + work.cluster() + " differs in " + Repairs.named(work.drift()));
            }
        });
    }

    /** On the Work and on its template. */
    static void warn(Events events, Work work, String reason, String message) {
        withTemplate(work).forEach(subject -> events.warning(subject, reason, message));
    }

    private static void announceStatus(Events events, Work work, Work.Status status) {
        var own = Events.Subject.of(Kinds.WORK, work);
        Condition.find(status.conditions(), Work.DISPATCHING)
                .filter(dispatching -> !work.status().conditions().contains(dispatching))
                .ifPresent(dispatching -> events.normal(own, "WorkDispatching", dispatching.message()));
        Condition.find(status.conditions(), Work.APPLIED)
                .filter(applied -> !applied.holds())
                .ifPresent(applied -> warn(events, work, "SyncFailed", work.cluster() + ": " + applied.message()));
        List<Health> health = healthOf(status);
        if (!health.isEmpty() && !health.contains(Health.UNKNOWN) && !health.equals(healthOf(work.status()))) {
            events.normal(own, "ReflectStatusSucceed", "status collected from " + work.cluster());
            events.normal(own, "InterpretHealthSucceed", health.contains(Health.UNHEALTHY) ? "not healthy" : "healthy");
        }
    }

    private static List<Health> healthOf(Work.Status status) {
        return status.manifestStatuses().stream()
                .map(report -> Objects.requireNonNullElse(report.health(), Health.UNKNOWN))
                .toList();
    }

    private static List<Events.Subject> withTemplate(Work work) {
        var own = Events.Subject.of(Kinds.WORK, work);
        return work.binding().isEmpty() || work.manifests().isEmpty()
                ? List.of(own)
                : List.of(own, new Events.Subject(work.manifests().get(0).id(), work.templateUid()));
    }
}
