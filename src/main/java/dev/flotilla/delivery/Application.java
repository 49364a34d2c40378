package dev.flotilla.delivery;

import dev.flotilla.api.Condition;
import dev.flotilla.api.Document;
import dev.flotilla.api.Health;
import dev.flotilla.api.Json;
import dev.flotilla.api.Key;
import dev.flotilla.api.Kinds;
import dev.flotilla.api.Manifest;
import dev.flotilla.api.ObjectId;
import dev.flotilla.api.RawJson;
import dev.flotilla.api.Work;
import dev.flotilla.api.Work.ManifestStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.kube.ApiException;
import dev.flotilla.kube.Events.Subject;
import dev.flotilla.kube.Hub;
import dev.flotilla.kube.Store;
import dev.flotilla.member.Member;
import java.time.Instant;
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
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Brings a member's objects in line with one Work, and records the result in the Work's status. */
final class Application {
    private static final String AUTHOR = "delivery";

    /** The member will not take a manifest, for a reason that the Work's status must tell. */
    private static final class Obstacle extends RuntimeException {
        private static final long serialVersionUID = 1;

        Obstacle(String message) {
            super(message, null, false, false);
        }
    }

    private final Hub hub;
    private final Interpreter interpreter;
    private final Consumer<Work> onDelivered;
    /** Jobs that finished and were deleted before their Work could record it. */
    private final Map<Key, Document> finishedUnseen = new ConcurrentHashMap<>();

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

    void vanished(Key work, Document last) {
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
                var step = new Step(work, steps.size(), manifest);
                steps.add(step);
                step.run(copies.apply(manifest.id()));
            }
        } finally {
            applying.remove(work.key());
        }
        Work.Status status = statusAfter(work, steps);
        if (!status.equals(work.status())) {
            hub.workStatus().submit(work, AUTHOR, stored -> stored.withStatus(status));
            announce(work, status);
            if (steps.stream()
                    .anyMatch(step -> step.reflected != null && isFinishedJob(step.manifest, step.reflected))) {
                hub.workStatus().hurry(work.key());
            }
        }
        if (steps.stream().anyMatch(step -> step.wrote)) {
            tell(
                    work,
                    (subject, message) -> hub.events().normal(subject, "SyncSucceed", message),
                    "written to " + work.cluster());
            if (!work.upToDate()) {
                onDelivered.accept(work);
            }
        }
        steps.stream()
                .flatMap(step -> Stream.of(step.failure, step.readFailure))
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
                    .filter(step -> step.failure != null)
                    .map(step -> step.manifest.id() + ": "
                            + Objects.requireNonNull(step.failure).getMessage())
                    .collect(Collectors.joining("; "));
            boolean recreated = steps.stream().anyMatch(step -> step.recreating)
                    || (work.upToDate()
                            && steps.stream().noneMatch(step -> step.wrote)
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
                steps.stream()
                        .map(step -> step.reflected)
                        .filter(Objects::nonNull)
                        .toList());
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

    private static boolean isFinishedJob(Manifest manifest, ManifestStatus reflected) {
        RawJson status = reflected.status();
        return status != null
                && manifest.id().gvk().equals(Kinds.JOB.gvk())
                && MemberObjects.isFinishedJob(manifest.id().gvk(), status.tree());
    }

    /** One manifest's turn. Trouble with the connection or a stale cache is thrown; any other failure is kept. */
    private final class Step {
        private final Work work;
        private final int ordinal;
        private final Manifest manifest;
        private final @Nullable ManifestStatus previous;
        private @Nullable ManifestStatus reflected;
        private @Nullable RuntimeException failure;
        private @Nullable RuntimeException readFailure;
        private boolean wrote;
        private boolean recreating;

        Step(Work work, int ordinal, Manifest manifest) {
            this.work = work;
            this.ordinal = ordinal;
            this.manifest = manifest;
            this.previous = work.status().manifestStatuses().stream()
                    .filter(status -> status.identifier().ordinal() == ordinal
                            && status.identifier().name().equals(manifest.id().name()))
                    .findFirst()
                    .orElse(null);
            this.reflected = previous;
        }

        void run(Optional<Member.Copies> served) {
            try {
                Member.Copies copies = served.orElseThrow(() -> new Obstacle(
                        "the cluster does not serve " + manifest.id().gvk()));
                String listingError = copies.informer().synced()
                        ? null
                        : copies.informer().state().lastError();
                if (listingError != null && listingError.contains("HTTP 403")) {
                    throw new Obstacle(listingError);
                }
                converge(copies.store());
            } catch (ApiException refusal) {
                if (refusal.conflict() || refusal.code() == 0 || refusal.code() == 401 || refusal.code() == 429) {
                    throw refusal;
                }
                failure = refusal;
            } catch (Obstacle | InterpreterException obstacle) {
                failure = obstacle;
            }
        }

        private void converge(Store<Document> store) {
            Key key = manifest.id().key();
            Optional<Document> observed = store.find(key);
            if (observed.isPresent()) {
                update(store, observed.get());
                return;
            }
            Document finished = finishedUnseen.get(work.key());
            if (finished != null && MemberObjects.isOurs(work, finished)) {
                reflect(store, finished.tree(), "");
            } else if (previous == null || !isFinishedJob(manifest, previous)) {
                reflected = null;
                if (!work.spec().suspendDispatching()) {
                    create(store, key);
                }
            }
        }

        private void create(Store<Document> store, Key key) {
            // The cache holds managed objects only. After a failure, a read is the cheaper way to find another.
            boolean failedBefore = Condition.find(work.status().conditions(), Work.APPLIED)
                    .filter(applied -> !applied.holds())
                    .isPresent();
            Optional<Document> unmanaged = failedBefore ? store.live(key) : Optional.empty();
            if (unmanaged.isPresent()) {
                update(store, unmanaged.get());
                return;
            }
            hub.works().requireAlive(work);
            try {
                recreating = previous != null;
                written(store, store.create(MemberObjects.desired(work, manifest)));
            } catch (ApiException refusal) {
                if (!refusal.conflict()) {
                    throw refusal;
                }
                recreating = false;
                update(store, store.live(key).orElseThrow(() -> refusal));
            }
        }

        private void update(Store<Document> store, Document observed) {
            if (!MemberObjects.isOurs(work, observed)) {
                reflected = null;
                if (work.spec().suspendDispatching()) {
                    return;
                }
                if (!MemberObjects.mayOverwrite(manifest.tree())) {
                    throw new Obstacle("the cluster already has an object of that name that this hub does not manage;"
                            + " set conflictResolution: Overwrite to take it over");
                }
            }
            ObjectNode theirs = observed.tree();
            String recorded = previous == null ? "" : previous.fingerprint();
            if (work.spec().suspendDispatching() || (!recorded.isEmpty() && recorded.equals(fingerprint(theirs)))) {
                reflect(store, theirs, recorded);
                return;
            }
            try {
                ObjectNode merged = interpreter.retain(
                        MemberObjects.withMemberMetadata(MemberObjects.desired(work, manifest), theirs), theirs);
                // Where status is not a subresource, an update without it would erase it.
                if (!merged.has("status") && theirs.has("status")) {
                    merged.set("status", theirs.get("status"));
                }
                merged.withObjectProperty("metadata")
                        .put("resourceVersion", observed.metadata().resourceVersion());
                if (!ObjectId.of(merged).equals(manifest.id())) {
                    throw new Obstacle("its Retain rule changed the object's apiVersion, kind, namespace or name");
                }
                Document result = store.replace(merged);
                written(store, result);
                wrote = !result.metadata()
                        .resourceVersion()
                        .equals(observed.metadata().resourceVersion());
            } catch (ApiException | InterpreterException | Obstacle refusal) {
                if (reflected != null) {
                    reflect(store, theirs, "");
                }
                throw refusal;
            }
        }

        private void written(Store<Document> store, Document result) {
            wrote = true;
            ObjectNode tree = result.tree();
            reflect(store, tree, fingerprint(tree));
        }

        private String fingerprint(ObjectNode observed) {
            return MemberObjects.fingerprint(
                    observed,
                    work.metadata().generation(),
                    interpreter
                            .source(manifest.id().gvk(), Operation.RETAIN)
                            .map(Source::revision)
                            .orElse(""));
        }

        private void reflect(Store<Document> store, ObjectNode observed, String fingerprint) {
            RawJson status = previous == null ? null : previous.status();
            Health health = Health.UNKNOWN;
            String eventReason = "ReflectStatusFailed";
            try {
                status = interpreter
                        .reflectStatus(observed)
                        .map(found -> RawJson.of(Json.dropNulls(found.deepCopy())))
                        .orElse(null);
                eventReason = "InterpretHealthFailed";
                health = interpreter.healthy(observed) ? Health.HEALTHY : Health.UNHEALTHY;
            } catch (InterpreterException broken) {
                String reason = eventReason;
                tell(
                        work,
                        (subject, message) -> hub.events().warning(subject, reason, message),
                        String.valueOf(broken.getMessage()));
                readFailure = broken;
            }
            // A new rollout starts the clock again, since it is unhealthy for a while by nature.
            Instant since =
                    previous != null && previous.fingerprint().equals(fingerprint) ? previous.unhealthySince() : null;
            ObjectId id = manifest.id();
            reflected = new ManifestStatus(
                    new Work.Identifier(
                            ordinal,
                            id.gvk().group(),
                            id.gvk().version(),
                            id.kind(),
                            store.typeOf(id.key()).plural(),
                            id.namespace(),
                            id.name()),
                    status,
                    health,
                    fingerprint,
                    health == Health.UNHEALTHY ? Objects.requireNonNullElseGet(since, hub::now) : null);
        }
    }
}
