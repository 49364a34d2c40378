package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Trees.number;

import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Replicas;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The rules of the {@code apps} kinds, and of the autoscalers and budgets that go with them. */
final class Workloads {
    /** The counters of pods that run the version which is asked for. */
    private static final List<String> UP_TO_DATE =
            List.of("updatedReplicas", "currentReplicas", "updatedNumberScheduled");

    private static final String DISRUPTION_ALLOWED = "DisruptionAllowed";

    private Workloads() {}

    static Rules deployment() {
        var counters = new Counters(
                List.of(),
                List.of("replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"));
        return scalable()
                .reflection(copy -> Optional.of(Conditions.reflect(
                        reflect(counters, copy),
                        copy,
                        Rollouts.AVAILABLE,
                        Rollouts.PROGRESSING,
                        Rollouts.REPLICA_FAILURE)))
                .aggregation((status, template, reports) -> {
                    // Tools believe a failure only of the generation that is observed, and must not wait for the rest.
                    Rollouts.givenUp(status, template, reports)
                            .ifPresent(failed -> Generations.advance(status, template));
                    aggregate(counters, status, template, reports);
                    Rollouts.aggregateDeployment(status, template, reports);
                })
                .health(copy -> rolledOut(copy) && !hasOldPods(copy) && !Rollouts.isGivenUp(copy.path("status")))
                .retention((desired, observed) -> {
                    if (Trees.text(desired.path("metadata").path("labels"), Labels.RETAIN_REPLICAS)
                            .equals("true")) {
                        Trees.copy(observed.path("spec"), desired.withObjectProperty("spec"), "replicas");
                    }
                });
    }

    static Rules statefulSet() {
        var counters = new Counters(
                List.of("replicas", "availableReplicas"),
                List.of("currentReplicas", "updatedReplicas", "readyReplicas"));
        return scalable()
                .reflection(copy -> Optional.of(Rollouts.reflectRevisions(reflect(counters, copy), copy)))
                .aggregation((status, template, reports) -> {
                    aggregate(counters, status, template, reports);
                    Rollouts.aggregateRevisions(status, reports);
                })
                .health(Workloads::rolledOut)
                .dependencies(Workloads::withoutOwnClaims);
    }

    static Rules replicaSet() {
        var counters = new Counters(
                List.of("replicas"), List.of("fullyLabeledReplicas", "readyReplicas", "availableReplicas"));
        return scalable()
                .reflection(copy ->
                        Optional.of(Conditions.reflect(reflect(counters, copy), copy, Rollouts.REPLICA_FAILURE)))
                .aggregation((status, template, reports) -> {
                    aggregate(counters, status, template, reports);
                    Rollouts.aggregateReplicaFailure(status, template, reports);
                })
                .health(copy -> observed(copy)
                        && number(copy.path("status"), "availableReplicas") >= number(copy.path("spec"), "replicas"));
    }

    static Rules daemonSet() {
        var counters = new Counters(
                List.of("currentNumberScheduled", "desiredNumberScheduled", "numberMisscheduled", "numberReady"),
                List.of("updatedNumberScheduled", "numberAvailable", "numberUnavailable"));
        return new Rules()
                .dependencies(Workloads::podDependencies)
                .reflection(copy -> Optional.of(reflect(counters, copy)))
                .aggregation((status, template, reports) -> aggregate(counters, status, template, reports))
                .health(copy -> {
                    JsonNode status = copy.path("status");
                    long updated = number(status, "updatedNumberScheduled");
                    return observed(copy)
                            && updated >= number(status, "desiredNumberScheduled")
                            && number(status, "numberAvailable") >= updated;
                });
    }

    static Rules autoscaler() {
        var counters = new Counters(List.of("desiredReplicas"), List.of("currentReplicas"));
        return new Rules()
                .reflection(copy -> Optional.of(Conditions.reflect(
                        counters.reflect(copy), copy, "AbleToScale", "ScalingActive", "ScalingLimited")))
                .aggregation((status, template, reports) -> {
                    counters.sum(status, reports);
                    setWorst(status, template, reports, "AbleToScale", Conditions.TRUE);
                    setWorst(status, template, reports, "ScalingActive", Conditions.TRUE);
                    setWorst(status, template, reports, "ScalingLimited", Conditions.FALSE);
                });
    }

    static Rules disruptionBudget() {
        var counters = new Counters(
                List.of("currentHealthy", "desiredHealthy", "expectedPods", "disruptionsAllowed"), List.of());
        return new Rules()
                .health(copy ->
                        number(copy.path("status"), "currentHealthy") >= number(copy.path("status"), "desiredHealthy"))
                .reflection(copy -> Optional.of(Conditions.reflect(
                        Trees.copy(copy.path("status"), reflect(counters, copy), "disruptedPods"),
                        copy,
                        DISRUPTION_ALLOWED)))
                .aggregation((status, template, reports) -> {
                    aggregate(counters, status, template, reports);
                    setWorst(status, template, reports, DISRUPTION_ALLOWED, Conditions.TRUE);
                    ObjectNode pods = Json.object();
                    for (Report report : reports) {
                        report.status()
                                .path("disruptedPods")
                                .forEachEntry((pod, time) -> pods.set(report.cluster() + "/" + pod, time));
                    }
                    Trees.putUnlessEmpty(status, "disruptedPods", pods);
                });
    }

    static JsonNode podSpec(JsonNode workload) {
        return workload.path("spec").path("template").path("spec");
    }

    static List<ResourceSelector> podDependencies(ObjectNode workload) {
        return Pods.dependencies(podSpec(workload), Trees.namespace(workload));
    }

    /** Sets a count in the spec, unless the template leaves it out. */
    static Rules.Revision revising(String field) {
        return (template, replicas) -> {
            if (!template.path("spec").hasNonNull(field)) {
                return template;
            }
            ObjectNode revised = template.deepCopy();
            revised.withObjectProperty("spec").put(field, replicas);
            return revised;
        };
    }

    private static Rules scalable() {
        return new Rules()
                .dependencies(Workloads::podDependencies)
                .replicas(template -> new Replicas(
                        template.path("spec").path("replicas").asInt(0), Pods.requirements(podSpec(template))))
                .revision(revising("replicas"));
    }

    private static ObjectNode reflect(Counters counters, ObjectNode copy) {
        return Generations.reflect(counters.reflect(copy), copy);
    }

    private static void aggregate(Counters counters, ObjectNode status, ObjectNode template, List<Report> reports) {
        Generations.advanceOnceCaughtUp(status, template, reports);
        // While the generation is not observed, tools read no counter, and changing one would only cost a write.
        boolean believed = Generations.isObserved(status, template);
        counters.sum(
                status,
                reports.stream()
                        .map(report -> believed && !Generations.caughtUp(report, template) ? outdated(report) : report)
                        .toList());
    }

    /** Its pods count, but not as rolled out. */
    private static Report outdated(Report report) {
        return report.status() instanceof ObjectNode status
                ? new Report(report.cluster(), status.deepCopy().without(UP_TO_DATE), report.current())
                : report;
    }

    /** Argo CD takes an Unknown condition of these kinds for a good one, so one that is not known is left out. */
    private static void setWorst(
            ObjectNode status, ObjectNode template, List<Report> reports, String type, String good) {
        Conditions.setOrRemove(status, template, reports, type, Conditions.worst(reports, type, good));
    }

    private static boolean observed(ObjectNode copy) {
        return Generations.isObserved(copy.path("status"), copy);
    }

    /** While it has, the available pods may be the old ones. */
    private static boolean hasOldPods(ObjectNode deployment) {
        return number(deployment.path("status"), "replicas") > number(deployment.path("status"), "updatedReplicas");
    }

    private static boolean rolledOut(ObjectNode copy) {
        long updated = number(copy.path("status"), "updatedReplicas");
        return observed(copy)
                && updated >= number(copy.path("spec"), "replicas")
                && number(copy.path("status"), "availableReplicas") >= updated;
    }

    /** Each member's controller makes the claims of {@code volumeClaimTemplates} itself. */
    private static List<ResourceSelector> withoutOwnClaims(ObjectNode statefulSet) {
        var own = new HashSet<String>();
        for (JsonNode claim : statefulSet.path("spec").path("volumeClaimTemplates")) {
            own.add(Trees.text(claim.path("metadata"), "name"));
        }
        return podDependencies(statefulSet).stream()
                .filter(each -> !(each.kind().equals("PersistentVolumeClaim") && own.contains(each.name())))
                .toList();
    }
}
