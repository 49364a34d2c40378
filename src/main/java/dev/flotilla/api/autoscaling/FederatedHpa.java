package dev.flotilla.api.autoscaling;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A FederatedHPA: scales a template by the metrics of its pods in all members. */
public record FederatedHpa(
        Meta metadata,

        @JsonPropertyDescription("What to scale, and by which metrics.") @Required
        Spec spec,

        @JsonPropertyDescription("What an autoscaler last saw.") @Nullable
        Status status)
        implements ApiObject {

    @ValidationRule(
            value = "!has(self.minReplicas) || self.minReplicas <= self.maxReplicas",
            message = "minReplicas must not exceed maxReplicas")
    public record Spec(
            @JsonPropertyDescription("The workload.") @Required
            ScaleTarget scaleTargetRef,

            @JsonPropertyDescription("The fewest replicas.") @Min(1) @Nullable
            Integer minReplicas,

            @JsonPropertyDescription("The most replicas.") @Required @Min(1)
            int maxReplicas,

            @JsonPropertyDescription("The metrics and their targets.")
            List<HpaMetrics.Wanted> metrics,

            @JsonPropertyDescription("How fast to scale.") @Nullable
            Behavior behavior) {}

    public record Behavior(
            @JsonPropertyDescription("Limits on growing.") @Nullable
            Pace scaleUp,

            @JsonPropertyDescription("Limits on shrinking.") @Nullable
            Pace scaleDown) {}

    public record Pace(
            @JsonPropertyDescription("How far back earlier recommendations count.") @Nullable
            Integer stabilizationWindowSeconds,

            @JsonPropertyDescription("Which of the policies wins: Max, Min or Disabled.")
            String selectPolicy,

            @JsonPropertyDescription("The changes allowed in a period.")
            List<Step> policies,

            @JsonPropertyDescription("The deviation from a target that causes no scaling.") @Nullable
            Quantity tolerance) {}

    public record Step(
            @JsonPropertyDescription("Pods or Percent.") @Required
            String type,

            @JsonPropertyDescription("The largest change.") @Required
            int value,

            @JsonPropertyDescription("The length of the period.") @Required
            int periodSeconds) {}

    public record Status(
            @JsonPropertyDescription("The generation that this status describes.")
            long observedGeneration,

            @JsonPropertyDescription("When the workload was last scaled.") @Nullable
            Instant lastScaleTime,

            @JsonPropertyDescription("The replicas that it has.")
            int currentReplicas,

            @JsonPropertyDescription("The replicas that it should have.")
            int desiredReplicas,

            @JsonPropertyDescription("The latest readings.") List<HpaMetrics.Observed> currentMetrics,

            @JsonPropertyDescription("Whether scaling is possible.")
            List<State> conditions) {}

    public record State(
            @JsonPropertyDescription("What the condition is about.") @Required
            String type,

            @JsonPropertyDescription("True, False or Unknown.") @Required
            String status,

            @JsonPropertyDescription("When the status last changed.") @Nullable
            Instant lastTransitionTime,

            @JsonPropertyDescription("The cause, as one word for programs.")
            String reason,

            @JsonPropertyDescription("The cause, for people.")
            String message) {}
}
