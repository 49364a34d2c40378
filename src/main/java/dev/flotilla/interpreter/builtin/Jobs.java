package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Trees.isTrue;
import static dev.flotilla.interpreter.builtin.Trees.text;

import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Replicas;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The rules of Job and CronJob. The hub validates a Job's status as a state machine: counts of ended pods never fall,
 * the start time is fixed, each final condition needs its interim one, and a finished Job has no active pods.
 */
final class Jobs {
    private static final String COMPLETE = "Complete";
    private static final String FAILED = "Failed";
    private static final String SUSPENDED = "Suspended";
    private static final String START = "startTime";
    private static final String COMPLETION = "completionTime";
    private static final String TRANSITION = "lastTransitionTime";

    private Jobs() {}

    static Rules job() {
        return new Rules()
                .replicas(Jobs::replicas)
                .revision(Workloads.revising("parallelism"))
                .dependencies(Workloads::podDependencies)
                .retention(Jobs::retainGeneratedLabels)
                .reflection(Jobs::reflect)
                .aggregation(Jobs::aggregate);
    }

    static Rules cronJob() {
        return new Rules()
                .dependencies(template -> Pods.dependencies(
                        Workloads.podSpec(template.path("spec").path("jobTemplate")), Trees.namespace(template)))
                .aggregation((status, template, reports) -> {
                    ArrayNode active = Json.array();
                    reports.forEach(report -> report.status().path("active").forEach(active::add));
                    Trees.putUnlessEmpty(status, "active", active);
                    for (String field : List.of("lastScheduleTime", "lastSuccessfulTime")) {
                        Trees.times(reports, field)
                                .max(Comparator.naturalOrder())
                                .ifPresentOrElse(time -> status.put(field, time), () -> status.remove(field));
                    }
                });
    }

    private static Replicas replicas(ObjectNode job) {
        JsonNode spec = job.path("spec");
        int count = spec.path("parallelism").asInt(0);
        if (spec.hasNonNull("completions")) {
            count = Math.min(count, spec.path("completions").asInt(count));
        }
        return new Replicas(count, Pods.requirements(Workloads.podSpec(job)));
    }

    private static void retainGeneratedLabels(ObjectNode desired, ObjectNode observed) {
        if (observed.at("/spec/selector/matchLabels") instanceof ObjectNode labels) {
            desired.withObject("/spec/selector").set("matchLabels", labels.deepCopy());
        }
        if (observed.at("/spec/template/metadata/labels") instanceof ObjectNode labels) {
            desired.withObject("/spec/template/metadata").set("labels", labels.deepCopy());
        }
    }

    /** A pod that has ended is listed as uncounted for a moment, in which it is no longer active. */
    private static Optional<ObjectNode> reflect(ObjectNode copy) {
        JsonNode status = copy.path("status");
        ObjectNode reflected = Json.object();
        Trees.putUnlessZero(reflected, "active", Trees.number(status, "active"));
        for (String field : List.of("succeeded", "failed")) {
            int uncounted = status.path("uncountedTerminatedPods").path(field).size();
            Trees.putUnlessZero(reflected, field, Trees.number(status, field) + uncounted);
        }
        return Optional.of(Trees.copy(status, reflected, "conditions", START, COMPLETION));
    }

    private static void aggregate(ObjectNode status, ObjectNode job, List<Report> reports) {
        if (isTrue(status, COMPLETE) || isTrue(status, FAILED)) {
            return;
        }
        Trees.putUnlessZero(status, "active", Counters.total(reports, "active"));
        for (String field : List.of("succeeded", "failed")) {
            Trees.putUnlessZero(status, field, Math.max(Trees.number(status, field), Counters.total(reports, field)));
        }
        List<Report> failed = reports.stream()
                .filter(report -> isTrue(report.status(), FAILED))
                .toList();
        if (!failed.isEmpty()) {
            fail(status, reports, failed);
        } else if (!reports.isEmpty() && reports.stream().allMatch(report -> isTrue(report.status(), COMPLETE))) {
            complete(status, reports);
        } else if (Trees.times(reports, START).count() == reports.size()) {
            start(status, Trees.times(reports, START));
        }
        List<Report> unfinished = reports.stream()
                .filter(report -> !isTrue(report.status(), COMPLETE))
                .toList();
        Optional<Conditions.Verdict> suspended = Conditions.worst(unfinished, SUSPENDED, Conditions.TRUE)
                .filter(verdict -> failed.isEmpty() && verdict.status().equals(Conditions.TRUE));
        Conditions.setOrRemove(status, job, unfinished, SUSPENDED, suspended);
    }

    private static void fail(ObjectNode status, List<Report> reports, List<Report> failed) {
        List<String> failures = transitions(failed, FAILED).sorted().toList();
        start(status, Stream.concat(Trees.times(reports, START), failures.stream()));
        if (status.hasNonNull(START)) {
            String time = failures.isEmpty() ? text(status, START) : failures.get(0);
            String message = "Failed in " + clusters(failed);
            finish(
                    status,
                    condition("FailureTarget", "JobFailed", message, time),
                    condition(FAILED, "JobFailed", message, time));
        }
    }

    private static void complete(ObjectNode status, List<Report> reports) {
        List<String> ends = Stream.concat(Trees.times(reports, COMPLETION), transitions(reports, COMPLETE))
                .toList();
        start(status, Stream.concat(Trees.times(reports, START), ends.stream()));
        if (status.hasNonNull(START)) {
            // Members' clocks differ, and the hub refuses an end before the start.
            String time = Stream.concat(Trees.times(reports, COMPLETION), Stream.of(text(status, START)))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
            status.put(COMPLETION, time);
            String message = "Completed in " + clusters(reports);
            finish(
                    status,
                    condition("SuccessCriteriaMet", "CompletionsReached", message, time),
                    condition(COMPLETE, "Completed", message, time));
        }
    }

    private static void start(ObjectNode status, Stream<String> times) {
        if (!status.hasNonNull(START)) {
            times.min(Comparator.naturalOrder()).ifPresent(time -> status.put(START, time));
        }
    }

    private static void finish(ObjectNode status, ObjectNode interim, ObjectNode last) {
        status.remove("active");
        status.putArray("conditions").add(interim).add(last);
    }

    private static ObjectNode condition(String type, String reason, String message, String time) {
        return Json.object()
                .put("type", type)
                .put("status", "True")
                .put("lastProbeTime", time)
                .put(TRANSITION, time)
                .put("reason", reason)
                .put("message", message);
    }

    private static Stream<String> transitions(List<Report> reports, String type) {
        return reports.stream()
                .map(report -> text(Trees.trueCondition(report.status(), type), TRANSITION))
                .filter(time -> !time.isEmpty());
    }

    private static String clusters(List<Report> reports) {
        return reports.stream().map(Report::cluster).distinct().collect(Collectors.joining(", "));
    }
}
