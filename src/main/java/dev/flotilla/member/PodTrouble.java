package dev.flotilla.member;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Trouble;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Why one pod of a member does not run.
 *
 * @param owner its controller; null for a bare pod
 */
record PodTrouble(
        Key pod, Meta.@Nullable Owner owner, Map<String, String> labels, String reason, Instant since, String message) {
    private static final String CRASHING = "CrashLoopBackOff";
    private static final Set<String> STARTING = Set.of("", "ContainerCreating", "PodInitializing");
    private static final int LONGEST_MESSAGE = 300;

    /** Empty for a pod that runs, is on its way, or is leaving. */
    static Optional<PodTrouble> of(ObjectNode pod) {
        JsonNode status = pod.path("status");
        JsonNode ready = condition(status, "Ready");
        if (pod.path("metadata").has("deletionTimestamp")
                || ready.path("status").asString("").equals(Condition.TRUE)) {
            return Optional.empty();
        }
        JsonNode scheduled = condition(status, "PodScheduled");
        if (!pod.path("spec").has("nodeName")
                && scheduled.path("reason").asString("").equals(Trouble.UNSCHEDULABLE)) {
            return Optional.of(of(pod, Trouble.UNSCHEDULABLE, scheduled, scheduled));
        }
        return Stream.of("initContainerStatuses", "containerStatuses")
                .flatMap(field -> status.path(field).valueStream())
                .filter(container -> !reasonOf(container).isEmpty())
                .findFirst()
                .map(container -> of(pod, reasonOf(container), ready, container.at("/state/waiting")));
    }

    /** The names that its workload may have. A ReplicaSet, or a CronJob's Job, is named after its own owner. */
    List<Key> workloads() {
        String name = owner == null ? pod.name() : owner.name();
        return Stream.of(name, name.substring(0, Math.max(0, name.lastIndexOf('-'))))
                .filter(each -> !each.isEmpty())
                .map(each -> new Key(pod.namespace(), each))
                .toList();
    }

    /** A container's own last words are left out: they are the application's, and may hold anything. */
    private static PodTrouble of(ObjectNode pod, String reason, JsonNode dated, JsonNode worded) {
        Meta metadata = Json.read(pod.withObjectProperty("metadata"), Meta.class);
        Instant since = dated.hasNonNull("lastTransitionTime")
                ? Instant.parse(dated.get("lastTransitionTime").asString())
                : Objects.requireNonNullElse(metadata.creationTimestamp(), Instant.EPOCH);
        String message = worded.path("message").asString("");
        return new PodTrouble(
                metadata.key(),
                metadata.ownerReferences().stream()
                        .filter(Meta.Owner::controller)
                        .findFirst()
                        .orElse(null),
                metadata.labels(),
                reason,
                since,
                message.length() > LONGEST_MESSAGE ? message.substring(0, LONGEST_MESSAGE) + "..." : message);
    }

    /** A container goes back and forth between an attempt and its back-off, which is all one trouble. */
    private static String reasonOf(JsonNode container) {
        String waiting = container.at("/state/waiting/reason").asString("");
        if (!STARTING.contains(waiting)) {
            return waiting.equals("ErrImagePull") ? "ImagePullBackOff" : waiting;
        }
        boolean crashed = container.path("restartCount").asInt(0) > 1
                && !container.path("ready").asBoolean(false)
                && container.at("/lastState/terminated").isObject();
        return crashed ? CRASHING : "";
    }

    private static JsonNode condition(JsonNode status, String type) {
        return status.path("conditions")
                .valueStream()
                .filter(condition -> condition.path("type").asString("").equals(type))
                .findFirst()
                .orElseGet(Json::object);
    }
}
