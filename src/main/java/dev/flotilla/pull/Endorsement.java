package dev.flotilla.pull;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Seen;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides what the hub adds to a report by Karmada's agent, which says neither which generation of a Work it applied
 * nor since when a copy is unhealthy. That agent erases the generation whenever it applies the Work, so a condition
 * without one has been written since the hub last added it.
 */
final class Endorsement {
    private static final Set<String> COUNTED = Set.of("Deployment.apps", "StatefulSet.apps");

    private Endorsement() {}

    /** @param unhealthySince the date that the agent has erased, if any, or else the present */
    static Work.Status of(Work work, Instant unhealthySince) {
        List<Condition> conditions = Condition.find(work.status().conditions(), Work.APPLIED)
                .filter(applied ->
                        applied.observedGeneration() == 0 && !work.spec().suspendDispatching())
                .filter(applied ->
                        !applied.holds() || work.manifests().stream().allMatch(manifest -> isReflected(work, manifest)))
                .map(applied -> applied.observing(work.metadata().generation())
                        .setIn(work.status().conditions()))
                .orElse(work.status().conditions());
        return new Work.Status(
                conditions,
                work.status().manifestStatuses().stream()
                        .map(report -> dated(report, unhealthySince))
                        .toList());
    }

    /** The agent reflects a copy's status after it has said Applied, so for a moment the health is the old copy's. */
    private static boolean isReflected(Work work, Manifest manifest) {
        ObjectId id = manifest.id();
        Seen report = Seen.of(work, manifest);
        RawJson reflected = report.status();
        if (reflected == null) {
            return true;
        }
        JsonNode status = reflected.tree();
        ObjectNode wanted = manifest.tree();
        long shown = status.path("resourceTemplateGeneration").asLong(0);
        if (shown > 0
                && shown
                        != wanted.at("/metadata/annotations")
                                .path(Annotations.TEMPLATE_GENERATION)
                                .asLong(shown)) {
            return false;
        }
        boolean counted = COUNTED.contains(id.gvk().groupKind())
                && !wanted.at("/metadata/labels").has(Labels.RETAIN_REPLICAS);
        return !counted
                || report.health() != Health.HEALTHY
                || status.path("availableReplicas").asInt(0)
                        >= wanted.at("/spec/replicas").asInt(1);
    }

    private static Work.ManifestStatus dated(Work.ManifestStatus report, Instant since) {
        return report.health() != Health.UNHEALTHY || report.unhealthySince() != null
                ? report
                : report.withUnhealthySince(since);
    }
}
