package dev.flotilla.feature.hpa;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.query.MetricsReport;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Sorts one member's pods for one metric, as Kubernetes' autoscaler does, and sums them up. */
final class PodSamples {
    /** In this time after its start, a pod's CPU counts only if it was measured while the pod was ready. */
    private static final Duration CPU_INITIALIZATION = Duration.ofMinutes(5);

    /** A pod whose readiness last changed this soon after its start has never been ready. */
    private static final Duration INITIAL_READINESS_DELAY = Duration.ofSeconds(30);

    /** One pod's value, measured over the window that ended at that time. */
    record Value(BigDecimal amount, Instant time, Duration window) {}

    private PodSamples() {}

    /** Whether a pod counts at all. */
    static boolean isActive(JsonNode pod) {
        return !pod.path("metadata").has("deletionTimestamp")
                && !Set.of("Failed", "Succeeded").contains(phaseOf(pod));
    }

    static boolean isReady(JsonNode pod) {
        return phaseOf(pod).equals("Running")
                && readiness(pod).path("status").asString("").equals(Condition.TRUE);
    }

    /** @param values by the pods' names */
    static MetricsReport.Sample of(Measure measure, List<ObjectNode> active, Map<String, Value> values, Instant now) {
        BigDecimal sum = BigDecimal.ZERO;
        MetricsReport.Group measured = MetricsReport.Group.NONE;
        MetricsReport.Group missing = MetricsReport.Group.NONE;
        MetricsReport.Group unready = MetricsReport.Group.NONE;
        for (ObjectNode pod : active) {
            String name = ObjectId.of(pod).name();
            Optional<BigDecimal> request =
                    measure.goal() == Measure.Goal.UTILIZATION ? requestOf(pod, measure) : Optional.of(BigDecimal.ZERO);
            if (request.isEmpty()) {
                return MetricsReport.Sample.failed("a container of its pods requests no " + measure.name());
            }
            var one = new MetricsReport.Group(1, Quantities.of(request.get(), false));
            Value value = values.get(name);
            if (phaseOf(pod).equals("Pending") || (value != null && isCpu(measure) && isStarting(pod, value, now))) {
                unready = unready.plus(one);
            } else if (value == null) {
                missing = missing.plus(one);
            } else {
                measured = measured.plus(one);
                sum = sum.add(value.amount());
            }
        }
        return new MetricsReport.Sample("", Quantities.of(sum, false), measured, missing, unready);
    }

    private static boolean isCpu(Measure measure) {
        return measure.source() == Measure.Source.RESOURCE && measure.name().equals("cpu");
    }

    private static boolean isStarting(JsonNode pod, Value value, Instant now) {
        JsonNode ready = readiness(pod);
        JsonNode start = pod.at("/status/startTime");
        if (!ready.hasNonNull("lastTransitionTime") || !start.isString()) {
            return true;
        }
        Instant started = Instant.parse(start.asString());
        Instant changed = Instant.parse(ready.get("lastTransitionTime").asString());
        boolean down = ready.path("status").asString("").equals(Condition.FALSE);
        return started.plus(CPU_INITIALIZATION).isAfter(now)
                ? down || value.time().isBefore(changed.plus(value.window()))
                : down && started.plus(INITIAL_READINESS_DELAY).isAfter(changed);
    }

    /** Empty if one of the containers that count has none. */
    private static Optional<BigDecimal> requestOf(JsonNode pod, Measure measure) {
        JsonNode whole = pod.at("/spec/resources/requests").path(measure.name());
        if (measure.container().isEmpty() && !whole.isMissingNode()) {
            return Optional.of(amount(whole));
        }
        Stream<JsonNode> sidecars = pod.at("/spec/initContainers")
                .valueStream()
                .filter(container ->
                        container.path("restartPolicy").asString("").equals("Always"));
        return total(Stream.concat(pod.at("/spec/containers").valueStream(), sidecars), "/resources/requests", measure);
    }

    /** The sum over the containers that the measure is of; empty if there is none, or one lacks the resource. */
    static Optional<BigDecimal> total(Stream<JsonNode> containers, String pointer, Measure measure) {
        List<JsonNode> amounts = containers
                .filter(container -> measure.container().isEmpty()
                        || container.path("name").asString("").equals(measure.container()))
                .map(container -> container.at(pointer).path(measure.name()))
                .toList();
        return amounts.stream().anyMatch(JsonNode::isMissingNode)
                ? Optional.empty()
                : amounts.stream().map(PodSamples::amount).reduce(BigDecimal::add);
    }

    static BigDecimal amount(JsonNode quantity) {
        return Quantities.amount(Quantities.read(quantity.asString("")));
    }

    private static String phaseOf(JsonNode pod) {
        return pod.at("/status/phase").asString("");
    }

    private static JsonNode readiness(JsonNode pod) {
        return pod.at("/status/conditions")
                .valueStream()
                .filter(condition -> condition.path("type").asString("").equals("Ready"))
                .findFirst()
                .orElseGet(Json::object);
    }
}
