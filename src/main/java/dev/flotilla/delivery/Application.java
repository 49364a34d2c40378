package dev.flotilla.delivery;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.api.work.Work.ManifestStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.member.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings a member's objects in line with one Work, and records the result in the Work's status. */
final class Application {
    private static final String AUTHOR = "delivery";

    private final Hub hub;
    private final Interpreter interpreter;
    private final Consumer<Work> onDelivered;
    /** Jobs that finished and were deleted before their Work could record it. */
    private final Map<Key, Unstructured> finishedUnseen = new ConcurrentHashMap<>();

    private final Map<Key, Thread> applying = new ConcurrentHashMap<>();

    Application(Hub hub, Interpreter interpreter, Consumer<Work> onDelivered) {
        this.hub = hub;
        this.interpreter = interpreter;
        this.onDelivered = onDelivered;
    }

    /** Whether a change to a member's cache is the reply to a write for that Work, which needs no second look. */
    boolean isOwnWrite(Key work) {
        return Thread.currentThread().equals(applying.get(work));
    }

    void vanished(Key work, Unstructured last) {
        if (last.gvk().equals(Kinds.JOB.gvk())
                && MemberObjects.isFinishedJob(last.gvk(), last.tree().path("status"))) {
            finishedUnseen.put(work, last);
        }
    }

    void forget(Key work) {
        finishedUnseen.remove(work);
    }

    /** @param copies empty for a kind that the member does not serve */
    void apply(Work work, Function<ObjectId, Optional<Member.Copies>> copies) {
        var steps = new ArrayList<Step>();
        applying.put(work.key(), Thread.currentThread());
        try {
            for (Manifest manifest : work.manifests()) {
                var step = new Step(hub, interpreter, work, steps.size(), finishedUnseen.get(work.key()));
                steps.add(step);
                step.run(copies.apply(manifest.id()));
            }
        } finally {
            applying.remove(work.key());
        }
        steps.forEach(step -> step.warnOfReadFailure((reason, why) ->
                tell(work, (subject, message) -> hub.events().warning(subject, reason, message), why)));
        Work.Status status = statusAfter(work, steps);
        if (!status.equals(work.status())) {
            hub.workStatus().submit(work, AUTHOR, stored -> stored.withStatus(status));
            announce(work, status);
            if (steps.stream().anyMatch(Step::reportsFinishedJob)) {
                hub.workStatus().hurry(work.key());
            }
        }
        if (steps.stream().anyMatch(Step::wrote)) {
            tell(
                    work,
                    (subject, message) -> hub.events().normal(subject, "SyncSucceed", message),
                    "written to " + work.cluster());
            if (!work.upToDate()) {
                onDelivered.accept(work);
            }
        }
        steps.stream()
                .flatMap(step -> Stream.of(step.failure(), step.readFailure()))
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(failure -> {
                    throw failure;
                });
    }

    private Work.Status statusAfter(Work work, List<Step> steps) {
        boolean suspended = work.spec().suspendDispatching();
        List<Condition> conditions = Condition.of(
                        Work.DISPATCHING,
                        !suspended,
                        suspended ? "SuspendDispatching" : "Dispatching",
                        suspended
                                ? "Dispatch is suspended: the member's objects are left as they are."
                                : "Changes are sent to the member.",
                        hub.now())
                .setIn(work.status().conditions());
        if (!suspended) {
            String problems = steps.stream()
                    .filter(step -> step.failure() != null)
                    .map(step -> step.manifest().id() + ": "
                            + Objects.requireNonNull(step.failure()).getMessage())
                    .collect(Collectors.joining("; "));
            boolean recreated = steps.stream().anyMatch(Step::recreating)
                    || (work.upToDate()
                            && steps.stream().noneMatch(Step::wrote)
                            && Condition.find(conditions, Work.APPLIED)
                                    .filter(applied -> applied.reason().startsWith("ReCreate"))
                                    .isPresent());
            String reason = (recreated ? "ReCreate" : "Applied") + (problems.isEmpty() ? "Successful" : "Failed");
            conditions = Condition.of(
                            Work.APPLIED,
                            problems.isEmpty(),
                            reason,
                            problems.isEmpty() ? "The member holds every manifest." : problems,
                            hub.now())
                    .observing(work.metadata().generation())
                    .setIn(conditions);
        }
        return new Work.Status(
                conditions,
                steps.stream().map(Step::reflected).filter(Objects::nonNull).toList());
    }

    private void announce(Work work, Work.Status status) {
        Subject subject = Subject.of(Kinds.WORK, work);
        Work.Status earlier = work.status();
        Condition.find(status.conditions(), Work.DISPATCHING)
                .filter(dispatching -> !earlier.conditions().contains(dispatching))
                .ifPresent(dispatching -> hub.events().normal(subject, "WorkDispatching", dispatching.message()));
        Condition.find(status.conditions(), Work.APPLIED)
                .filter(applied -> !applied.holds())
                .ifPresent(applied -> tell(
                        work,
                        (about, message) -> hub.events().warning(about, "SyncFailed", message),
                        work.cluster() + ": " + applied.message()));
        List<Health> health =
                status.manifestStatuses().stream().map(ManifestStatus::health).toList();
        if (!health.isEmpty()
                && !health.contains(Health.UNKNOWN)
                && !health.equals(earlier.manifestStatuses().stream()
                        .map(ManifestStatus::health)
                        .toList())) {
            hub.events().normal(subject, "ReflectStatusSucceed", "status collected from " + work.cluster());
            hub.events()
                    .normal(
                            subject,
                            "InterpretHealthSucceed",
                            health.contains(Health.UNHEALTHY) ? "not healthy" : "healthy");
        }
    }

    /** Records on the Work and on its template. */
    private void tell(Work work, BiConsumer<Subject, String> recorder, String message) {
        recorder.accept(Subject.of(Kinds.WORK, work), message);
        work.binding()
                .flatMap(hub.bindings()::peek)
                .ifPresent(binding -> recorder.accept(Subject.templateOf(binding), message));
    }
}
