package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Conditions.FALSE;
import static dev.flotilla.interpreter.builtin.Conditions.TRUE;
import static dev.flotilla.interpreter.builtin.Trees.text;

import dev.flotilla.interpreter.builtin.Conditions.Verdict;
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
    private static final String[] REVISIONS = {"currentRevision", "updateRevision"};

    private Rollouts() {}

    static boolean isGivenUp(JsonNode status) {
        return progress(status).equals(GIVEN_UP);
    }

    /** A member that has given up on this very generation. An earlier failure must not fail its rollback. */
    static Optional<Report> givenUp(ObjectNode template, List<Report> reports) {
        return reports.stream()
                .filter(report -> Generations.caughtUp(report, template) && isGivenUp(report.status()))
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
                Conditions.set(status, template, reports, PROGRESSING, progress(template, reports));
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

    private static Verdict progress(ObjectNode template, List<Report> reports) {
        if (reports.isEmpty()) {
            return new Verdict(Conditions.UNKNOWN, "AwaitingMembers", "No cluster has a copy");
        }
        Optional<Report> failed = givenUp(template, reports);
        if (failed.isPresent()) {
            return Conditions.quoting(failed.get(), PROGRESSING);
        }
        List<Report> behind = behind(template, reports);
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

    private static String progress(JsonNode status) {
        return text(Trees.condition(status, PROGRESSING), "reason");
    }

    private static List<Report> behind(ObjectNode template, List<Report> reports) {
        return reports.stream()
                .filter(report -> !Generations.caughtUp(report, template))
                .toList();
    }
}
