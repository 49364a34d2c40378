package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.OneOf;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** When a workload leaves a cluster, and what it takes along. */
public record Failover(
        @JsonPropertyDescription("Moves a workload out of a cluster where it stays unhealthy.") @Nullable
        OfApplication application,

        @JsonPropertyDescription("What happens when a NoExecute taint evicts the workload.") @Nullable
        OfCluster cluster) {
    private static final int USUAL_GRACE_SECONDS = 600;

    /** As a binding stores it. */
    public Failover withDefaults() {
        return application == null || !application.purgeMode().graceful() || application.gracePeriodSeconds() != null
                ? this
                : new Failover(
                        new OfApplication(
                                application.decisionConditions(),
                                application.purgeMode(),
                                USUAL_GRACE_SECONDS,
                                application.statePreservation()),
                        cluster);
    }

    /** Whether the workload must never run in two places. */
    public boolean purgesDirectly() {
        return (application != null && application.purgeMode().direct())
                || (cluster != null && cluster.purgeMode().direct());
    }

    @ValidationRule(
            value = "!has(self.gracePeriodSeconds) || self.purgeMode == 'Gracefully' || self.purgeMode"
                    + " == 'Graciously'",
            fieldPath = ".gracePeriodSeconds",
            message = "needs purgeMode Gracefully")
    public record OfApplication(
            @JsonPropertyDescription("When the workload counts as failed.") @Required
            DecisionConditions decisionConditions,

            @JsonPropertyDescription(
                    "When the old copy goes: Directly, Gracefully (once its replacement is healthy) or Never.")
            @Default("Gracefully")
            PurgeMode purgeMode,

            @JsonPropertyDescription(
                    "The longest that any move waits for a healthy replacement. Absent means 600 for an unhealthy copy, and no limit for a healthy one.")
            @Min(1)
            @Nullable
            Integer gracePeriodSeconds,

            @JsonPropertyDescription("Status values that the replacement receives as labels.") @Nullable
            StatePreservation statePreservation) {
        public OfApplication {
            decisionConditions = Objects.requireNonNullElse(decisionConditions, new DecisionConditions(300));
            purgeMode = Objects.requireNonNullElse(purgeMode, PurgeMode.GRACEFULLY);
        }
    }

    public record DecisionConditions(
            @JsonPropertyDescription("How long a copy may stay unhealthy before it is moved.") @Default("300") @Min(0)
            Integer tolerationSeconds) {
        public DecisionConditions {
            tolerationSeconds = Objects.requireNonNullElse(tolerationSeconds, 300);
        }
    }

    public record OfCluster(
            @JsonPropertyDescription(
                    "When the old copy goes: Directly, or Gracefully (once its replacement is healthy).")
            @Default("Gracefully")
            @OneOf({"Directly", "Gracefully"})
            PurgeMode purgeMode,

            @JsonPropertyDescription("Status values that the replacement receives as labels.") @Nullable
            StatePreservation statePreservation) {
        public OfCluster {
            purgeMode = Objects.requireNonNullElse(purgeMode, PurgeMode.GRACEFULLY);
        }
    }

    public record StatePreservation(
            @JsonPropertyDescription("One entry for each value to carry over.") @Required
            List<StateRule> rules) {}

    public record StateRule(
            @JsonPropertyDescription("The label that holds the value on the new copy.")
            @Required
            @Formatted(TextFormat.LABEL_KEY)
            String aliasLabelName,

            @JsonPropertyDescription("Where the value is in the old copy's status, such as {.checkpoint.id}.")
            @Required
            @Size(min = 1)
            String jsonPath) {}
}
