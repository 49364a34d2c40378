package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Conditions.FALSE;
import static dev.flotilla.interpreter.builtin.Conditions.TRUE;
import static dev.flotilla.interpreter.builtin.Trees.text;

import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.builtin.Conditions.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What kubectl, kstatus and Argo CD read of a rollout, beside its counters. */
final class Rollouts {
    static final String AVAILABLE = "Available";
    static final String PROGRESSING = "Progressing";
    static final String REPLICA_FAILURE = "ReplicaFailure";

    private static final String COMPLETE = "NewReplicaSetAvailable";
    private static final String GIVEN_UP = "ProgressDeadlineExceeded";
    private static final String RETRYING = "RetryingRollout";
    private static final long DEFAULT_DEADLINE_SECONDS = 600;
    private static final String[] REVISIONS = {"currentRevision", "updateRevision"};

    private Rollouts() {}

    static boolean isGivenUp(JsonNode status) {
        return progress(status).equals(GIVEN_UP);
    }

    /** A member that has given up on this very generation. An earlier failure must not fail its rollback. */
    static Optional<Report> givenUp(JsonNode status, ObjectNode template, List<Report> reports) {
        return reports.stream()
                .filter(report -> Generations.caughtUp(report, template) && isGivenUp(report.status()))
                .filter(report -> !(isRetrying(status, template) && isEarlierFailure(report, status, template)))
                .findFirst();
    }

    static void aggregateDeployment(ObjectNode status, ObjectNode template, List<Report> reports) {
        boolean scaledToZero =
                reports.isEmpty() && template.at("/spec/replicas").asInt(1) == 0;
        if (scaledToZero) {
            String message = "No replicas are asked for";
            Conditions.set(
                    status, template, reports, AVAILABLE, new Verdict(TRUE, "MinimumReplicasAvailable", message));
            Conditions.set(status, template, reports, PROGRESSING, new Verdict(TRUE, COMPLETE, message));
        } else {
            if (Conditions.isInUse(status, reports, AVAILABLE)) {
                Conditions.set(status, template, reports, AVAILABLE, availability(status, template, reports));
            }
            if (Conditions.isInUse(status, reports, PROGRESSING)) {
                Conditions.set(status, template, reports, PROGRESSING, progress(status, template, reports));
            }
        }
        aggregateReplicaFailure(status, template, reports);
    }

    static void aggregateReplicaFailure(ObjectNode status, ObjectNode template, List<Report> reports) {
        Conditions.setOrRemove(
                status, template, reports, REPLICA_FAILURE, Conditions.any(reports, REPLICA_FAILURE, TRUE));
    }

    /** Tools only compare a StatefulSet's two revisions, so they are of interest while they differ. */
    static ObjectNode reflectRevisions(ObjectNode reflected, ObjectNode copy) {
        JsonNode status = copy.path("status");
        return isBetweenRevisions(status) ? Trees.copy(status, reflected, REVISIONS) : reflected;
    }

    static void aggregateRevisions(ObjectNode status, List<Report> reports) {
        status.remove(List.of(REVISIONS));
        reports.stream()
                .map(Report::status)
                .filter(Rollouts::isBetweenRevisions)
                .findFirst()
                .ifPresent(rolling -> Trees.copy(rolling, status, REVISIONS));
    }

    private static boolean isBetweenRevisions(JsonNode status) {
        return !text(status, REVISIONS[0]).equals(text(status, REVISIONS[1]));
    }

    /** As in one cluster, it stays true while an edit is on its way, which observedGeneration tells. */
    private static Verdict availability(ObjectNode status, ObjectNode template, List<Report> reports) {
        if (reports.isEmpty()) {
            return new Verdict(FALSE, "MinimumReplicasUnavailable", "No cluster has a copy");
        }
        Verdict verdict = Conditions.worst(reports, AVAILABLE, TRUE)
                .orElseGet(() -> Conditions.awaiting(Conditions.lacking(reports, AVAILABLE, TRUE)));
        List<Report> behind = behind(template, reports);
        boolean turnsTrue = verdict.status().equals(TRUE) && !Trees.isTrue(status, AVAILABLE);
        return turnsTrue && !behind.isEmpty() ? Conditions.awaiting(behind) : verdict;
    }

    private static Verdict progress(JsonNode status, ObjectNode template, List<Report> reports) {
        if (reports.isEmpty()) {
            return new Verdict(Conditions.UNKNOWN, "AwaitingMembers", "No cluster has a copy");
        }
        Optional<Report> failed = givenUp(status, template, reports);
        if (failed.isPresent()) {
            Verdict quoted = Conditions.quoting(failed.get(), PROGRESSING);
            return new Verdict(quoted.status(), quoted.reason(), quoted.message() + markOf(template));
        }
        List<Report> behind = behind(template, reports);
        if (isRetrying(status, template)
                && (!behind.isEmpty() || reports.stream().anyMatch(report -> isGivenUp(report.status())))) {
            return new Verdict(Conditions.UNKNOWN, RETRYING, "The pod template has changed since a rollout failed");
        }
        if (!behind.isEmpty()) {
            return Conditions.awaiting(behind);
        }
        List<Report> halted = Conditions.lacking(reports, PROGRESSING, TRUE);
        if (!halted.isEmpty()) {
            return progress(halted.get(0).status()).isEmpty()
                    ? Conditions.awaiting(halted)
                    : Conditions.quoting(halted.get(0), PROGRESSING);
        }
        List<Report> rolling = reports.stream()
                .filter(report -> !progress(report.status()).equals(COMPLETE))
                .toList();
        return rolling.isEmpty()
                ? new Verdict(TRUE, COMPLETE, "")
                : new Verdict(TRUE, "ReplicaSetUpdated", "Rolling out in " + Conditions.names(rolling));
    }

    /** Whether the pod template has changed since the hub last showed a failure, and some member has yet to move on. */
    private static boolean isRetrying(JsonNode status, ObjectNode template) {
        String message = text(Trees.condition(status, PROGRESSING), "message");
        return progress(status).equals(RETRYING) || (isGivenUp(status) && !message.endsWith(markOf(template)));
    }

    /**
     * A member observes a rollback a moment before it makes progress, and shows the old failure until then. A new one
     * takes a whole deadline, of which half is allowed for the members' clocks.
     */
    private static boolean isEarlierFailure(Report report, JsonNode status, ObjectNode template) {
        long margin = template.at("/spec/progressDeadlineSeconds").asLong(DEFAULT_DEADLINE_SECONDS) / 2;
        return since(report.status())
                .flatMap(failed -> since(status).map(shown -> !failed.isAfter(shown.plusSeconds(margin))))
                .orElse(false);
    }

    private static Optional<Instant> since(JsonNode status) {
        return Optional.of(text(Trees.condition(status, PROGRESSING), "lastTransitionTime"))
                .filter(time -> !time.isEmpty())
                .map(Instant::parse);
    }

    /** Ends a failure's message, so that a new pod template can be told from any other edit. */
    private static String markOf(ObjectNode template) {
        return " (pod template " + Json.digest(Trees.copy(template.path("spec"), Json.object(), "template")) + ")";
    }

    private static String progress(JsonNode status) {
        return text(Trees.condition(status, PROGRESSING), "reason");
    }

    private static List<Report> behind(ObjectNode template, List<Report> reports) {
        return reports.stream()
                .filter(report -> !Generations.caughtUp(report, template))
                .toList();
    }
}
