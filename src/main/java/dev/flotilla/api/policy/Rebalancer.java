package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A WorkloadRebalancer: asks for workloads to be placed afresh. */
public record Rebalancer(
        Meta metadata,

        @JsonPropertyDescription("The workloads to place afresh.") @Required
        Spec spec,

        @JsonPropertyDescription("How far that has come.") Status status)
        implements ApiObject {
    public Rebalancer {
        status = Objects.requireNonNullElse(status, new Status(List.of(), 0, null));
    }

    public record Spec(
            @JsonPropertyDescription("The templates whose bindings are scheduled from scratch.")
            @Required
            @Size(min = 1)
            List<ObjectId> workloads,

            @JsonPropertyDescription("How long after finishing this object deletes itself. Absent keeps it.") @Nullable
            Integer ttlSecondsAfterFinished) {}

    public record Status(
            @JsonPropertyDescription("The outcome for each workload.")
            List<ObservedWorkload> observedWorkloads,

            @JsonPropertyDescription("The generation that this status describes.")
            long observedGeneration,

            @JsonPropertyDescription("When the last workload was dealt with.") @Nullable
            Instant finishTime) {}

    public record ObservedWorkload(
            @JsonPropertyDescription("The template.") @Required
            ObjectId workload,

            @JsonPropertyDescription("Successful once rescheduling has been requested, or else Failed.")
            String result,

            @JsonPropertyDescription("Why it failed.") String reason) {}
}
