package dev.flotilla.fate;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a member last reported of a copy.
 *
 * @param applied whether it holds what its Work says now
 * @param status as it was reflected
 */
public record Seen(boolean applied, Health health, @Nullable RawJson status) {
    public static final Seen NOTHING = new Seen(false, Health.UNKNOWN, null);

    public static Seen of(Work work, Manifest manifest) {
        return work.status().manifestStatuses().stream()
                .filter(report -> work.manifests().size() == 1
                        || (report.identifier().name().equals(manifest.id().name())
                                && report.identifier()
                                        .kind()
                                        .equals(manifest.id().kind())))
                .findFirst()
                .map(report -> new Seen(
                        work.upToDate(), Objects.requireNonNullElse(report.health(), Health.UNKNOWN), report.status()))
                .orElseGet(() -> new Seen(work.upToDate(), Health.UNKNOWN, null));
    }

    public static Seen of(MemberStatus report) {
        return new Seen(report.applied(), Objects.requireNonNullElse(report.health(), Health.UNKNOWN), report.status());
    }

    public boolean healthy() {
        return health == Health.HEALTHY;
    }

    /** Whether this can be trusted to serve in place of another copy. Silence is no health where that one speaks. */
    public boolean canReplace(Seen old) {
        var lacking = new HashSet<>(old.tellsReadiness());
        tellsReadiness().forEach(lacking::remove);
        // Karmada's agent judges a Deployment by its counters too, but reports them without its conditions.
        if (tree().has("resourceTemplateGeneration") && tree().has("observedGeneration")) {
            lacking.remove("Available");
        }
        return applied && healthy() && lacking.isEmpty();
    }

    /** Whether pods of an earlier version may still run. */
    public boolean isRollingOut(Gvk kind) {
        JsonNode reported = tree();
        if (kind.group().equals("apps")) {
            long running = reported.path("replicas").asLong(0)
                    + reported.path("currentNumberScheduled").asLong(0);
            long updated = reported.path("updatedReplicas").asLong(0)
                    + reported.path("updatedNumberScheduled").asLong(0);
            boolean unobserved = reported.path("observedGeneration").asLong(0)
                    < reported.path("generation").asLong(0);
            return running > updated || (running > 0 && unobserved);
        }
        return kind.groupKind().equals("CronJob.batch")
                ? !reported.path("active").isEmpty()
                : health == Health.UNHEALTHY;
    }

    /** Whether a Job has pods that have not ended. */
    public boolean hasActivePods() {
        return tree().path("active").asLong(0) > 0;
    }

    boolean runsNothing() {
        return applied && tree().path("replicas").asLong(0) == 0;
    }

    String phase() {
        return tree().path("phase").asString("");
    }

    private List<String> tellsReadiness() {
        JsonNode reported = tree();
        return Stream.of("Ready", "Available", "observedGeneration")
                .filter(sign -> reported.has(sign)
                        || reported.path("conditions")
                                .valueStream()
                                .anyMatch(each -> each.path("type").asString("").equals(sign)))
                .toList();
    }

    JsonNode tree() {
        return status == null ? Json.object() : status.tree();
    }
}
