package dev.flotilla.delivery;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.api.work.Work.ManifestStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.member.Member;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** One manifest's turn. Trouble with the connection or a stale cache is thrown; any other failure is kept. */
final class Step {
    /** The member will not take a manifest, for a reason that the Work's status must tell. */
    private static final class Obstacle extends RuntimeException {
        private static final long serialVersionUID = 1;

        Obstacle(String message) {
            super(message, null, false, false);
        }
    }

    private final Hub hub;
    private final Interpreter interpreter;
    private final Work work;
    private final int ordinal;
    private final Manifest manifest;
    private final @Nullable ManifestStatus previous;
    private final @Nullable Unstructured finished;
    private String readFailureReason = "";
    private @Nullable ManifestStatus reflected;
    private @Nullable RuntimeException failure;
    private @Nullable RuntimeException readFailure;
    private boolean wrote;
    private boolean recreating;

    /** @param finished the Work's Job, if it finished and was deleted before the Work could record that */
    Step(Hub hub, Interpreter interpreter, Work work, int ordinal, @Nullable Unstructured finished) {
        this.hub = hub;
        this.interpreter = interpreter;
        this.finished = finished;
        this.work = work;
        this.ordinal = ordinal;
        this.manifest = work.manifests().get(ordinal);
        this.previous = work.status().manifestStatuses().stream()
                .filter(status -> status.identifier().ordinal() == ordinal
                        && status.identifier().name().equals(manifest.id().name()))
                .findFirst()
                .orElse(null);
        this.reflected = previous;
    }

    void run(Optional<Member.Copies> served) {
        try {
            Member.Copies copies = served.orElseThrow(() ->
                    new Obstacle("the cluster does not serve " + manifest.id().gvk()));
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

    Manifest manifest() {
        return manifest;
    }

    @Nullable
    ManifestStatus reflected() {
        return reflected;
    }

    /** Why the object could not be written. */
    @Nullable
    RuntimeException failure() {
        return failure;
    }

    /** Why its status or health could not be read. */
    @Nullable
    RuntimeException readFailure() {
        return readFailure;
    }

    boolean wrote() {
        return wrote;
    }

    boolean recreating() {
        return recreating;
    }

    boolean reportsFinishedJob() {
        return reflected != null && isFinishedJob(manifest, reflected);
    }

    /** Gives the event's reason and message, if status or health could not be read. */
    void warnOfReadFailure(BiConsumer<String, String> warn) {
        if (readFailure != null) {
            warn.accept(readFailureReason, String.valueOf(readFailure.getMessage()));
        }
    }

    private void converge(Store<Unstructured> store) {
        Key key = manifest.id().key();
        Optional<Unstructured> observed = store.find(key);
        if (observed.isPresent()) {
            update(store, observed.get());
            return;
        }
        if (finished != null && MemberObjects.isOurs(work, finished)) {
            reflect(store, finished.tree(), "");
        } else if (previous == null || !isFinishedJob(manifest, previous)) {
            reflected = null;
            if (!work.spec().suspendDispatching()) {
                create(store, key);
            }
        }
    }

    private void create(Store<Unstructured> store, Key key) {
        // The cache holds managed objects only. After a failure, a read is the cheaper way to find another.
        boolean failedBefore = Condition.find(work.status().conditions(), Work.APPLIED)
                .filter(applied -> !applied.holds())
                .isPresent();
        Optional<Unstructured> unmanaged = failedBefore ? store.live(key) : Optional.empty();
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

    private void update(Store<Unstructured> store, Unstructured observed) {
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
            Unstructured result = store.replace(merged);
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

    private void written(Store<Unstructured> store, Unstructured result) {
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

    private void reflect(Store<Unstructured> store, ObjectNode observed, String fingerprint) {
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
            readFailureReason = eventReason;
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

    private static boolean isFinishedJob(Manifest manifest, ManifestStatus reflected) {
        RawJson status = reflected.status();
        return status != null
                && manifest.id().gvk().equals(Kinds.JOB.gvk())
                && MemberObjects.isFinishedJob(manifest.id().gvk(), status.tree());
    }
}
