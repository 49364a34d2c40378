package dev.flotilla.status;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.rollout.RolloutRecord.Phase;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.MemberStatus;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Keeps a template from claiming a staged rollout as done while it is unfinished or undone. */
final class StagedStatus {
    private static final String PROGRESSING = "Progressing";

    private StagedStatus() {}

    /** Until the rollout is complete no report proves success. Revisions may differ in overrides alone, which no generation shows. */
    static List<MemberStatus> discounted(Binding binding, List<MemberStatus> reports) {
        return rolledOut(binding)
                .filter(condition -> !condition.holds())
                .map(unfinished -> reports.stream()
                        .map(report -> new MemberStatus(
                                report.clusterName(), report.status(), false, unfinished.message(), report.health()))
                        .toList())
                .orElse(reports);
    }

    /** Has a Deployment whose rollout has failed say so in the words that kubectl, Helm and Argo CD look for. */
    static JsonNode withFailure(JsonNode status, Unstructured template, Binding binding) {
        Condition failure = rolledOut(binding)
                .filter(condition -> Stream.of(Phase.values())
                        .filter(Phase::failed)
                        .map(Phase::wireName)
                        .anyMatch(condition.reason()::equals))
                .filter(condition ->
                        condition.observedGeneration() == binding.metadata().generation() && binding.follows(template))
                .orElse(null);
        if (failure == null
                || !template.gvk().equals(Kinds.DEPLOYMENT.gvk())
                || !(status instanceof ObjectNode fields)) {
            return status;
        }
        fields.put("observedGeneration", Math.toIntExact(template.metadata().generation()))
                .remove("updatedReplicas");
        ArrayNode conditions = fields.withArrayProperty("conditions");
        ObjectNode progressing = conditions
                .valueStream()
                .filter(each -> each.path("type").asString("").equals(PROGRESSING))
                .map(ObjectNode.class::cast)
                .findFirst()
                .orElseGet(() -> conditions.addObject().put("type", PROGRESSING));
        progressing
                .put("status", Condition.FALSE)
                .put("reason", "ProgressDeadlineExceeded")
                .put("message", failure.message());
        return fields;
    }

    private static Optional<Condition> rolledOut(Binding binding) {
        return Condition.find(binding.status().conditions(), BindingStatus.ROLLED_OUT);
    }
}
