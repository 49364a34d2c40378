package dev.flotilla.api;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A WorkloadRebalancer: asks for workloads to be placed afresh. */
public record Rebalancer(Meta metadata, Spec spec, Status status) implements ApiObject {
    public Rebalancer {
        status = Objects.requireNonNullElse(status, new Status(List.of(), 0, null));
    }

    public record Spec(List<ObjectId> workloads, @Nullable Integer ttlSecondsAfterFinished) {}

    public record Status(
            List<ObservedWorkload> observedWorkloads,
            long observedGeneration,
            @Nullable Instant finishTime) {}

    public record ObservedWorkload(ObjectId workload, String result, String reason) {}
}
