package dev.flotilla.status;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.matching.Shares;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Lets a Duplicated workload show the counts of its least advanced copy. Sums exceed its replicas, which kstatus takes
 * for pods that have yet to end.
 */
final class DuplicatedStatus {
    private static final String OBSERVED = "observedGeneration";
    private static final List<String> FLUX_LABELS =
            List.of("helm.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/name");

    private static final Comparator<MemberStatus> BY_PROGRESS = Comparator.comparing(MemberStatus::applied)
            .thenComparingLong(report -> count(report, "resourceTemplateGeneration"))
            .thenComparing(report -> count(report, OBSERVED) >= count(report, "generation"))
            .thenComparing(report -> report.health() == Health.HEALTHY)
            .thenComparingLong(report -> count(report, "updatedReplicas"))
            .thenComparingLong(report -> count(report, "availableReplicas"))
            .thenComparingLong(report -> count(report, "readyReplicas"))
            .thenComparingLong(report -> -count(report, "replicas"));

    private DuplicatedStatus() {}

    /** The template's status. Its conditions and its observed generation always speak for every member. */
    static JsonNode aggregate(
            Interpreter interpreter, Binding binding, Meta metadata, ObjectNode template, List<MemberStatus> reports) {
        ObjectNode summed = interpreter.aggregateStatus(template, reports);
        if (!showsLeast(binding, metadata) || !(summed.get("status") instanceof ObjectNode all)) {
            return summed.path("status");
        }
        // A copy that is leaving, or stays with no replicas for its disks, is not behind.
        Optional<MemberStatus> least = reports.stream()
                .filter(report -> binding.spec().target(report.clusterName()).isPresent())
                .min(BY_PROGRESS);
        if (least.isEmpty()) {
            return all;
        }
        JsonNode alone =
                interpreter.aggregateStatus(summed, List.of(least.get())).path("status");
        ObjectNode status = all.deepCopy();
        all.forEachEntry((field, value) -> {
            if (value.isNumber() && !field.equals(OBSERVED)) {
                status.remove(field);
                Optional.ofNullable(alone.get(field)).ifPresent(count -> status.set(field, count));
            }
        });
        return status;
    }

    private static boolean showsLeast(Binding binding, Meta template) {
        if (binding.spec().divided() || !Shares.counted(binding.spec())) {
            return false;
        }
        String chosen = binding.metadata().annotation(Annotations.DUPLICATED_STATUS);
        return chosen.isEmpty()
                ? template.label("app.kubernetes.io/managed-by").equals("Helm")
                        || FLUX_LABELS.stream().anyMatch(template.labels()::containsKey)
                : chosen.equals("least");
    }

    private static long count(MemberStatus report, String field) {
        RawJson status = report.status();
        return status == null ? 0 : status.tree().path(field).asLong(0);
    }
}
