package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Trees.number;

import dev.flotilla.api.core.Annotations;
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
    private static final String GENERATION = "generation";
    private static final String OBSERVED = "observedGeneration";
    private static final String TEMPLATE_GENERATION = "resourceTemplateGeneration";

    private Workloads() {}

    static Rules deployment() {
        var counters = new Counters(
                List.of(),
                List.of("replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"));
        return scalable(counters).health(Workloads::rolledOut).retention((desired, observed) -> {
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
        return scalable(counters).health(Workloads::rolledOut).dependencies(Workloads::withoutOwnClaims);
    }

    static Rules replicaSet() {
        return scalable(new Counters(List.of("replicas"), List.of("readyReplicas", "availableReplicas")))
                .health(copy -> observed(copy)
                        && number(copy.path("status"), "availableReplicas") >= number(copy.path("spec"), "replicas"));
    }

    static Rules daemonSet() {
        var counters = new Counters(
                List.of("currentNumberScheduled", "desiredNumberScheduled", "numberMisscheduled", "numberReady"),
                List.of("updatedNumberScheduled", "numberAvailable", "numberUnavailable"));
        return controller(counters).health(copy -> {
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
                .reflection(copy -> Optional.of(counters.reflect(copy)))
                .aggregation((status, template, reports) -> counters.sum(status, reports));
    }

    static Rules disruptionBudget() {
        var counters = new Counters(
                List.of("currentHealthy", "desiredHealthy", "expectedPods", "disruptionsAllowed"), List.of());
        return new Rules()
                .health(copy ->
                        number(copy.path("status"), "currentHealthy") >= number(copy.path("status"), "desiredHealthy"))
                .reflection(
                        copy -> Optional.of(Trees.copy(copy.path("status"), counters.reflect(copy), "disruptedPods")))
                .aggregation((status, template, reports) -> {
                    counters.sum(status, reports);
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

    private static Rules scalable(Counters counters) {
        return controller(counters)
                .replicas(template -> new Replicas(
                        template.path("spec").path("replicas").asInt(0), Pods.requirements(podSpec(template))))
                .revision(revising("replicas"));
    }

    private static Rules controller(Counters counters) {
        return new Rules()
                .dependencies(Workloads::podDependencies)
                .reflection(copy -> Optional.of(withGenerations(counters.reflect(copy), copy)))
                .aggregation((status, template, reports) -> {
                    counters.sum(status, reports);
                    long generation = number(template.path("metadata"), GENERATION);
                    if (reports.stream().allMatch(report -> caughtUp(report.status(), generation))) {
                        Trees.putUnlessZero(status, OBSERVED, generation);
                    }
                });
    }

    private static ObjectNode withGenerations(ObjectNode reflected, ObjectNode copy) {
        JsonNode metadata = copy.path("metadata");
        Trees.putUnlessZero(reflected, GENERATION, number(metadata, GENERATION));
        Trees.putUnlessZero(reflected, OBSERVED, number(copy.path("status"), OBSERVED));
        Trees.putUnlessZero(
                reflected, TEMPLATE_GENERATION, number(metadata.path("annotations"), Annotations.TEMPLATE_GENERATION));
        return reflected;
    }

    /** Whether the member has this generation of the template, and its controller has acted on it. */
    private static boolean caughtUp(JsonNode reflected, long templateGeneration) {
        return reflected.isObject()
                && number(reflected, OBSERVED) >= number(reflected, GENERATION)
                && number(reflected, TEMPLATE_GENERATION) >= templateGeneration;
    }

    private static boolean observed(ObjectNode copy) {
        return number(copy.path("status"), OBSERVED) == number(copy.path("metadata"), GENERATION);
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
