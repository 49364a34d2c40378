package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Trees.text;

import dev.flotilla.api.json.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Folds the members' conditions into a template's. One member is enough for a fault, and success needs every member.
 * Times are the members' own, so the same reports always give the same status.
 */
final class Conditions {
    static final String TRUE = "True";
    static final String FALSE = "False";
    static final String UNKNOWN = "Unknown";

    private static final String TRANSITION = "lastTransitionTime";
    private static final int MOST_NAMES = 5;

    /** What a condition is to say. */
    record Verdict(String status, String reason, String message) {}

    private Conditions() {}

    /** Adds the copy's conditions of these types, less what changes with every probe or rollout step. */
    static ObjectNode reflect(ObjectNode reflected, ObjectNode copy, String... types) {
        ArrayNode conditions = Json.array();
        for (String type : types) {
            JsonNode condition = Trees.condition(copy.path("status"), type);
            if (condition.isObject()) {
                ObjectNode kept = Trees.copy(condition, conditions.addObject(), "type", "status", "reason", TRANSITION);
                if (isFailure(condition)) {
                    Trees.copy(condition, kept, "message");
                }
            }
        }
        Trees.putUnlessEmpty(reflected, "conditions", conditions);
        return reflected;
    }

    /**
     * The worst of the members' conditions; empty if none is bad but some member's is missing or old.
     *
     * @param good the status that is wanted
     */
    static Optional<Verdict> worst(List<Report> reports, String type, String good) {
        Optional<Verdict> fault = any(reports, type, good.equals(TRUE) ? FALSE : TRUE);
        if (fault.isPresent()
                || reports.isEmpty()
                || !lacking(reports, type, good).isEmpty()) {
            return fault;
        }
        return Optional.of(new Verdict(good, text(Trees.condition(reports.get(0).status(), type), "reason"), ""));
    }

    /** The condition of a member in which it has that status, failures first. */
    static Optional<Verdict> any(List<Report> reports, String type, String status) {
        return reports.stream()
                .filter(report -> has(report, type, status))
                .min(Comparator.comparing(report -> !isFailure(Trees.condition(report.status(), type))))
                .map(report -> quoting(report, type));
    }

    static Verdict quoting(Report report, String type) {
        JsonNode condition = Trees.condition(report.status(), type);
        String message = text(condition, "message");
        return new Verdict(
                text(condition, "status"),
                text(condition, "reason"),
                "In " + report.cluster() + (message.isEmpty() ? "" : ": " + message));
    }

    /** The reports that do not show the condition with that status, or are too old to. */
    static List<Report> lacking(List<Report> reports, String type, String status) {
        return reports.stream()
                .filter(report -> !report.current() || !has(report, type, status))
                .toList();
    }

    static Verdict awaiting(List<Report> reports) {
        return new Verdict(UNKNOWN, "AwaitingMembers", "No current report from " + names(reports));
    }

    static String names(List<Report> reports) {
        String named = reports.stream().limit(MOST_NAMES).map(Report::cluster).collect(Collectors.joining(", "));
        return reports.size() > MOST_NAMES ? named + " and others" : named;
    }

    /** Whether there is anything to say. A condition is not worth a write before some member has one. */
    static boolean isInUse(JsonNode status, List<Report> reports, String type) {
        return Stream.concat(Stream.of(status), reports.stream().map(Report::status))
                .anyMatch(each -> Trees.condition(each, type).isObject());
    }

    /** Sets the condition, or removes it if there is no verdict. */
    static void setOrRemove(
            ObjectNode status, ObjectNode template, List<Report> reports, String type, Optional<Verdict> verdict) {
        verdict.ifPresentOrElse(found -> set(status, template, reports, type, found), () -> remove(status, type));
    }

    /** A condition that already says the same stays as the hub stored it. */
    static void set(ObjectNode status, ObjectNode template, List<Report> reports, String type, Verdict verdict) {
        JsonNode stored = Trees.condition(status, type);
        if (verdict.equals(new Verdict(text(stored, "status"), text(stored, "reason"), text(stored, "message")))) {
            return;
        }
        ObjectNode condition = stored instanceof ObjectNode existing
                ? existing
                : status.withArrayProperty("conditions").addObject().put("type", type);
        if (!text(stored, "status").equals(verdict.status())) {
            Stream.concat(
                            Stream.of(text(stored, TRANSITION), text(template.path("metadata"), "creationTimestamp")),
                            reports.stream().map(report -> text(Trees.condition(report.status(), type), TRANSITION)))
                    .filter(time -> !time.isEmpty())
                    .max(Comparator.naturalOrder())
                    .ifPresent(time -> condition.put(TRANSITION, time));
        }
        condition.put("status", verdict.status());
        putUnlessBlank(condition, "reason", verdict.reason());
        putUnlessBlank(condition, "message", verdict.message());
    }

    static void remove(ObjectNode status, String type) {
        if (status.get("conditions") instanceof ArrayNode conditions) {
            conditions.removeIf(condition -> text(condition, "type").equals(type));
            Trees.putUnlessEmpty(status, "conditions", conditions);
        }
    }

    private static boolean has(Report report, String type, String status) {
        return text(Trees.condition(report.status(), type), "status").equals(status);
    }

    /** As opposed to a wait, by the way in which Kubernetes' controllers name their reasons. */
    private static boolean isFailure(JsonNode condition) {
        return Stream.of("Failed", "Error", "Invalid", "Exceeded", "Unschedulable")
                .anyMatch(text(condition, "reason")::contains);
    }

    private static void putUnlessBlank(ObjectNode condition, String field, String value) {
        if (value.isEmpty()) {
            condition.remove(field);
        } else {
            condition.put(field, value);
        }
    }
}
