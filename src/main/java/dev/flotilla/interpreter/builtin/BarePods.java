package dev.flotilla.interpreter.builtin;

import static dev.flotilla.interpreter.builtin.Trees.text;

import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Replicas;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The rules of a Pod that is itself a template. */
final class BarePods {
    private BarePods() {}

    static Rules pod() {
        return new Rules()
                .replicas(pod -> new Replicas(1, Pods.requirements(pod.path("spec"))))
                .dependencies(pod -> Pods.dependencies(pod.path("spec"), Trees.namespace(pod)))
                .health(BarePods::healthy)
                .aggregation((status, pod, reports) -> {
                    Phases.aggregate(status, reports, "Failed", "Pending", "Running", "Succeeded");
                    aggregateContainers(status, "containerStatuses", pod, reports);
                    aggregateContainers(status, "initContainerStatuses", pod, reports);
                    aggregateConditions(status, pod, reports);
                });
    }

    private static boolean healthy(ObjectNode pod) {
        String phase = text(pod.path("status"), "phase");
        return phase.equals("Succeeded") || (phase.equals("Running") && Trees.isTrue(pod.path("status"), "Ready"));
    }

    private static void aggregateConditions(ObjectNode status, ObjectNode pod, List<Report> reports) {
        for (String type : List.of("PodScheduled", "Initialized", "ContainersReady", "Ready")) {
            if (reports.isEmpty()) {
                Conditions.remove(status, type);
            } else if (Conditions.isInUse(status, reports, type)) {
                Conditions.Verdict verdict = Conditions.worst(reports, type, Conditions.TRUE)
                        .orElseGet(() -> Conditions.awaiting(Conditions.lacking(reports, type, Conditions.TRUE)));
                Conditions.set(status, pod, reports, type, verdict);
            }
        }
    }

    /**
     * Names each entry {@code cluster/container}. The hub matches entries by name, and refuses to see a container run
     * again that the restart policy says has ended for good; such an entry stays as it is.
     */
    private static void aggregateContainers(ObjectNode status, String field, ObjectNode pod, List<Report> reports) {
        ArrayNode entries = Json.array();
        for (Report report : reports) {
            for (JsonNode container : report.status().path(field)) {
                String name = report.cluster() + "/" + text(container, "name");
                JsonNode stored = named(status.path(field), name);
                boolean revived =
                        endedForGood(stored, pod) && !container.path("state").has("terminated");
                entries.add(revived ? stored : entry(name, container));
            }
        }
        Trees.putUnlessEmpty(status, field, entries);
    }

    private static boolean endedForGood(JsonNode container, ObjectNode pod) {
        JsonNode end = container.path("state").path("terminated");
        String policy = text(pod.path("spec"), "restartPolicy");
        return end.isObject()
                && (policy.equals("Never") || (policy.equals("OnFailure") && Trees.number(end, "exitCode") == 0));
    }

    /** Has every field that the API server writes even when it is empty. */
    private static ObjectNode entry(String name, JsonNode container) {
        ObjectNode entry = Json.object()
                .put("name", name)
                .put("ready", false)
                .put("restartCount", 0)
                .put("image", "")
                .put("imageID", "");
        entry.putObject("state");
        entry.putObject("lastState");
        return Trees.copy(container, entry, "ready", "state", "lastState", "restartCount");
    }

    private static JsonNode named(JsonNode entries, String name) {
        return entries.valueStream()
                .filter(entry -> text(entry, "name").equals(name))
                .findFirst()
                .orElseGet(Json.MAPPER::missingNode);
    }
}
