package dev.flotilla.delivery;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Drift;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Trouble;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a Work says of one member's object.
 *
 * @param status null if there is nothing of ours to report
 * @param failedRead why its status or health could not be read
 */
record Report(
        Work.@Nullable ManifestStatus status, @Nullable FailedRead failedRead) {
    static final Report NONE = new Report(null, null);

    private static final int MOST_DRIFT = 50;

    /** {@code reason} is that of the Event. */
    record FailedRead(String reason, String message) {}

    static Report unchanged(WorkItem item) {
        return new Report(item.previous(), null);
    }

    static Report of(
            WorkItem item,
            ResourceType type,
            ObjectNode observed,
            String fingerprint,
            Interpreter interpreter,
            Instant now) {
        Work.ManifestStatus previous = item.previous();
        RawJson status = previous == null ? null : previous.status();
        Health health = Health.UNKNOWN;
        FailedRead failed = null;
        String reason = "ReflectStatusFailed";
        try {
            status = interpreter
                    .reflectStatus(observed)
                    .map(found -> RawJson.of(Json.dropNulls(found.deepCopy())))
                    .orElse(null);
            reason = "InterpretHealthFailed";
            health = interpreter.healthy(observed) ? Health.HEALTHY : Health.UNHEALTHY;
        } catch (InterpreterException broken) {
            failed = new FailedRead(reason, String.valueOf(broken.getMessage()));
        }
        // A new rollout starts the clock again, since it is unhealthy for a while by nature.
        Instant since =
                previous != null && previous.fingerprint().equals(fingerprint) ? previous.unhealthySince() : null;
        ObjectId id = item.manifest().id();
        var identifier = new Work.Identifier(
                item.ordinal(),
                id.gvk().group(),
                id.gvk().version(),
                id.kind(),
                type.plural(),
                id.namespace(),
                id.name());
        return new Report(
                new Work.ManifestStatus(
                        identifier,
                        status,
                        health,
                        fingerprint,
                        health == Health.UNHEALTHY ? Objects.requireNonNullElse(since, now) : null,
                        previous != null
                                        && !fingerprint.isEmpty()
                                        && previous.fingerprint().equals(fingerprint)
                                ? previous.drift()
                                : List.of(),
                        previous == null ? List.of() : previous.troubles()),
                failed);
    }

    /** For a copy that was deleted, and is not made again yet. */
    static Report missing(Work.ManifestStatus previous) {
        return new Report(
                new Work.ManifestStatus(
                        previous.identifier(), null, Health.UNKNOWN, "", null, List.of(Drift.MISSING), List.of()),
                null);
    }

    Report with(List<Drift> drift) {
        return status == null
                ? this
                : new Report(status.withDrift(drift.stream().limit(MOST_DRIFT).toList()), failedRead);
    }

    /** With the pods' troubles. Their wording varies from one attempt to the next, and is not worth a write. */
    Report withTroubles(List<Trouble> troubles) {
        if (status == null || troubles.equals(status.troubles())) {
            return this;
        }
        List<Trouble> told = status.troubles();
        List<Trouble> worded = troubles.stream()
                .map(trouble -> told.stream()
                        .filter(earlier -> earlier.reason().equals(trouble.reason())
                                && Objects.equals(earlier.since(), trouble.since())
                                && !earlier.message().isEmpty())
                        .findFirst()
                        .map(earlier -> trouble.withMessage(earlier.message()))
                        .orElse(trouble))
                .toList();
        return new Report(status.withTroubles(worded), failedRead);
    }
}
