package dev.flotilla.state;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Drift;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Trouble;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.JobRuns;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/**
 * What a member last said of a copy.
 *
 * @param exists whether it said anything
 * @param judged whether the copy's kind has a notion of health
 * @param unhealthySince null unless it is unhealthy, and that has been dated
 * @param drift what is left in place under a drift policy, or until a repair is due
 */
public record Report(
        boolean exists,
        boolean judged,
        Health health,
        @Nullable Instant unhealthySince,
        @Nullable RawJson status,
        List<Trouble> troubles,
        List<Drift> drift) {

    public static final Report NONE = new Report(false, false, Health.UNKNOWN, null, null, List.of(), List.of());

    /** The conditions that tell of a fault, each with the status in which it does. */
    private static final Map<String, String> FAULTS = Map.of(
            "ReplicaFailure", Condition.TRUE,
            "Failed", Condition.TRUE,
            "Stalled", Condition.TRUE,
            "Progressing", Condition.FALSE);

    private static final int LONGEST_MESSAGE = 300;
    private static final Set<String> READINESS = Set.of("Ready", "Available");

    static Report of(Work work, Evidence evidence) {
        if (work.status().manifestStatuses().isEmpty()) {
            return new Report(false, evidence.healthRule(), Health.UNKNOWN, null, null, List.of(), List.of());
        }
        Work.ManifestStatus report = work.status().manifestStatuses().get(0);
        return new Report(
                        true,
                        true,
                        Objects.requireNonNullElse(report.health(), Health.UNKNOWN),
                        report.unhealthySince(),
                        report.status(),
                        report.troubles(),
                        report.drift())
                .judgedBy(evidence);
    }

    static Report of(MemberStatus report, Evidence evidence) {
        return new Report(
                        report.applied() || report.status() != null,
                        true,
                        Objects.requireNonNullElse(report.health(), Health.UNKNOWN),
                        null,
                        report.status(),
                        report.troubles(),
                        report.drift())
                .judgedBy(evidence);
    }

    /** Without a rule, delivery calls anything healthy that does not say otherwise. */
    private Report judgedBy(Evidence evidence) {
        if (evidence.healthRule() || health == Health.UNHEALTHY) {
            return this;
        }
        if (!troubles.isEmpty()
                || (JobRuns.isJob(evidence.kind()) && conditions().anyMatch(Report::isFault))) {
            return new Report(exists, true, Health.UNHEALTHY, null, status, troubles, drift);
        }
        return conditions().anyMatch(condition -> READINESS.contains(typeOf(condition)))
                ? this
                : new Report(exists, false, Health.UNKNOWN, null, status, troubles, drift);
    }

    /** The faults that the member names, in its own words. Pods that are merely starting are none. */
    public List<String> faults() {
        return Stream.concat(
                        troubles.stream().map(trouble -> describe(trouble.reason(), trouble.message())),
                        conditions().filter(Report::isFault).map(Report::describe))
                .toList();
    }

    /** Its faults or, failing those, what its readiness conditions say. */
    public List<String> reasons() {
        List<String> faults = faults();
        return !faults.isEmpty() || health != Health.UNHEALTHY
                ? faults
                : conditions()
                        .filter(condition -> READINESS.contains(typeOf(condition))
                                && condition.has("message")
                                && !statusOf(condition).equals(Condition.TRUE))
                        .map(Report::describe)
                        .toList();
    }

    /** @param share the replicas that it should have; zero or less to go by those that it has */
    String readiness(int share) {
        JsonNode counts = tree();
        if (counts.has("desiredNumberScheduled")) {
            return counts.path("numberReady").asLong(0) + " of "
                    + counts.path("desiredNumberScheduled").asLong(0) + " ready";
        }
        if (!counts.has("replicas")
                && !counts.has("readyReplicas")
                && !(share > 0 && counts.has("resourceTemplateGeneration"))) {
            return "";
        }
        long wanted = share > 0 ? share : counts.path("replicas").asLong(0);
        // Old pods may be all that is ready. A Deployment leaves out a count of zero.
        boolean tellsVersions = counts.has("updatedReplicas")
                || conditions().anyMatch(condition -> typeOf(condition).equals("Progressing"));
        long old = tellsVersions
                ? counts.path("replicas").asLong(0)
                        - counts.path("updatedReplicas").asLong(0)
                : 0;
        return counts.path("readyReplicas").asLong(0) + " of " + wanted + " ready"
                + (old > 0 ? ", " + old + " on an older version" : "");
    }

    /** Whether it says that it comes from an earlier generation of the template. */
    boolean predates(Unstructured template) {
        return tree().path("resourceTemplateGeneration").asLong(Long.MAX_VALUE)
                < template.metadata().generation();
    }

    private JsonNode tree() {
        return status == null ? Json.MAPPER.missingNode() : status.tree();
    }

    private Stream<JsonNode> conditions() {
        return tree().path("conditions").valueStream();
    }

    private static boolean isFault(JsonNode condition) {
        return statusOf(condition).equals(FAULTS.get(typeOf(condition)));
    }

    private static String describe(JsonNode condition) {
        return describe(
                condition.path("reason").asString(typeOf(condition)),
                condition.path("message").asString(""));
    }

    private static String describe(String reason, String message) {
        return message.isEmpty() ? reason : reason + ": " + StringUtils.truncate(message, LONGEST_MESSAGE);
    }

    private static String typeOf(JsonNode condition) {
        return condition.path("type").asString("");
    }

    private static String statusOf(JsonNode condition) {
        return condition.path("status").asString("");
    }
}
