package dev.flotilla.api.autoscaling;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.schema.Schema.ItemRule;
import dev.flotilla.api.schema.Schema.UniqueBy;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A CronFederatedHPA: scales a template at set times. */
public record CronScaler(
        Meta metadata,

        @JsonPropertyDescription("What to scale, and when.") @Required
        Spec spec,

        @JsonPropertyDescription("Past and coming runs.") Status status)
        implements ApiObject {
    public CronScaler {
        status = Objects.requireNonNullElse(status, new Status(List.of()));
    }

    @ValidationRule(
            value =
                    "self.rules.all(r, self.scaleTargetRef.kind == 'FederatedHPA' ? has(r.targetMinReplicas) || has(r.targetMaxReplicas) : has(r.targetReplicas))",
            message = "each rule needs targetReplicas or, for a FederatedHPA, targetMinReplicas or targetMaxReplicas")
    public record Spec(
            @JsonPropertyDescription("A template with a scale subresource, or a FederatedHPA.") @Required
            ScaleTarget scaleTargetRef,

            @JsonPropertyDescription("The times and sizes.")
            @Required
            @Size(max = 1000)
            @UniqueBy("name")
            @ItemRule(
                    value =
                            "!has(self.targetMinReplicas) || !has(self.targetMaxReplicas) || self.targetMinReplicas <= self.targetMaxReplicas",
                    fieldPath = ".targetMinReplicas",
                    message = "must not exceed targetMaxReplicas")
            List<Rule> rules) {}

    public record Rule(
            @JsonPropertyDescription("The rule's name, unique in this object.") @Required @Size(min = 1, max = 32)
            String name,

            @JsonPropertyDescription(
                    "Five cron fields (minute, hour, day of month, month, day of week), or a name such as @daily.")
            @Required
            @io.fabric8.generator.annotation.Pattern("^ *(@[a-z]+|[^ ]+( +[^ ]+){4}) *$")
            String schedule,

            @JsonPropertyDescription("The replicas to give a workload.") @Min(0) @Nullable
            Integer targetReplicas,

            @JsonPropertyDescription("The minReplicas to give a FederatedHPA.") @Min(1) @Nullable
            Integer targetMinReplicas,

            @JsonPropertyDescription("The maxReplicas to give a FederatedHPA.") @Min(1) @Nullable
            Integer targetMaxReplicas,

            @JsonPropertyDescription("The schedule's time zone, such as Europe/Paris. Absent means UTC.")
            String timeZone,

            @JsonPropertyDescription("Skips the rule's runs.") @Default("false")
            boolean suspend,

            @JsonPropertyDescription("How many successful runs the status keeps.") @Default("3") @Min(1) @Max(32)
            Integer successfulHistoryLimit,

            @JsonPropertyDescription("How many failed runs the status keeps.") @Default("3") @Min(0) @Max(32)
            Integer failedHistoryLimit) {
        private static final int USUAL_HISTORY = 3;

        public Rule {
            successfulHistoryLimit = Objects.requireNonNullElse(successfulHistoryLimit, USUAL_HISTORY);
            failedHistoryLimit = Objects.requireNonNullElse(failedHistoryLimit, USUAL_HISTORY);
        }
    }

    public record Status(
            @JsonPropertyDescription("One entry for each rule.")
            List<History> executionHistories) {}

    public record History(
            @JsonPropertyDescription("The rule.") @Required String ruleName,

            @JsonPropertyDescription("When it runs next. Absent while it is suspended or invalid.") @Nullable
            Instant nextExecutionTime,

            @JsonPropertyDescription("Its latest successful runs, newest first.")
            List<SuccessfulRun> successfulExecutions,

            @JsonPropertyDescription("Its latest failed runs, newest first.")
            List<FailedRun> failedExecutions) {}

    public record SuccessfulRun(
            @JsonPropertyDescription("When the run was due.") @Required
            Instant scheduleTime,

            @JsonPropertyDescription("When it took place.") @Required
            Instant executionTime,

            @JsonPropertyDescription("The replicas that were set.") @Nullable
            Integer appliedReplicas,

            @JsonPropertyDescription("The minReplicas that was set.") @Nullable
            Integer appliedMinReplicas,

            @JsonPropertyDescription("The maxReplicas that was set.") @Nullable
            Integer appliedMaxReplicas) {}

    public record FailedRun(
            @JsonPropertyDescription("When the run was due.") @Required
            Instant scheduleTime,

            @JsonPropertyDescription("When it took place.") @Required
            Instant executionTime,

            @JsonPropertyDescription("Why it failed.") @Required
            String message) {}
}
