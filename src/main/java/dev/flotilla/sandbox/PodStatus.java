package dev.flotilla.sandbox;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.json.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a kubelet would say about a pod, had it run it. */
final class PodStatus {
    /** An image with this tag never starts, which lets one try out unhealthy workloads. */
    private static final String BROKEN_TAG = ":broken";

    private PodStatus() {}

    static boolean finished(ObjectNode pod) {
        return List.of("Succeeded", "Failed").contains(pod.at("/status/phase").asString(""));
    }

    /** The status patch for a pod on a node, unless it has been given its status already. */
    static Optional<ObjectNode> started(ObjectNode pod, Instant now) {
        boolean broken = pod.at("/spec/containers")
                .valueStream()
                .anyMatch(container -> container.path("image").asString("").endsWith(BROKEN_TAG));
        if (!pod.at("/status/phase").asString("").equals("Pending")
                || (broken && pod.path("status").has("startTime"))) {
            return Optional.empty();
        }
        boolean job = pod.at("/metadata/ownerReferences")
                .valueStream()
                .anyMatch(owner -> owner.path("kind").asString("").equals("Job"));
        String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
        String phase = broken ? "Pending" : job ? "Succeeded" : "Running";
        boolean ready = !broken && !job;
        ObjectNode state = Json.object();
        if (broken) {
            state.putObject("waiting").put("reason", "ImagePullBackOff");
        } else if (job) {
            state.putObject("terminated")
                    .put("exitCode", 0)
                    .put("reason", "Completed")
                    .put("startedAt", time)
                    .put("finishedAt", time);
        } else {
            state.putObject("running").put("startedAt", time);
        }
        ObjectNode status = Json.object().put("phase", phase).put("startTime", time);
        for (String type : List.of("PodScheduled", "Initialized", "ContainersReady", "Ready")) {
            status.withArrayProperty("conditions")
                    .addPOJO(Condition.of(type, ready || !type.endsWith("Ready"), "Simulated", "", now));
        }
        for (JsonNode container : pod.at("/spec/containers")) {
            status.withArrayProperty("containerStatuses")
                    .addObject()
                    .put("name", container.path("name").asString(""))
                    .put("image", container.path("image").asString(""))
                    .put("ready", ready)
                    .put("started", ready)
                    .set("state", state);
        }
        return Optional.of(status);
    }

    /** The status patch for a pod that fits no node, unless it says so already. */
    static Optional<ObjectNode> unschedulable(ObjectNode pod, Instant now) {
        if (!pod.at("/status/conditions").isEmpty()) {
            return Optional.empty();
        }
        Condition condition = Condition.of("PodScheduled", false, "Unschedulable", "No simulated node fits", now);
        return Optional.of(Json.tree(Map.of("conditions", List.of(condition))));
    }
}
