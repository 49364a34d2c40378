package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceSelector;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** A limit on how many copies may be deleted in a given time, over the whole fleet. */
public record DeletionBudget(
        Meta metadata,

        @JsonPropertyDescription("Which copies count, and how many of them may go.") @Required
        Spec spec,

        @JsonPropertyDescription("What has been counted, and whether the brake has tripped.")
        Status status)
        implements ApiObject.WithStatus {
    public static final String TRIPPED = "Tripped";

    public DeletionBudget {
        status = Objects.requireNonNullElse(status, new Status(List.of(), 0, List.of()));
    }

    public record Spec(
            @JsonPropertyDescription("The copies that count: those that match any entry, or all if there is none.")
            List<ResourceSelector> resourceSelectors,

            // The status lists each one, and must fit in one object.
            @JsonPropertyDescription("How many copies may go within the window. With 0, each needs an approval.")
            @Required
            @Min(0)
            @Max(5000)
            Integer maxDeletions,

            @JsonPropertyDescription("For how long a deletion counts.") @Default("300") @Min(1) @Max(604_800)
            Integer windowSeconds) {
        public Spec {
            windowSeconds = Objects.requireNonNullElse(windowSeconds, 300);
        }
    }

    public record Status(
            @JsonPropertyDescription("Tripped says whether deletions are held.")
            List<Condition> conditions,

            @JsonPropertyDescription("How many copies are held.") @JsonInclude(JsonInclude.Include.ALWAYS)
            int held,

            @JsonPropertyDescription("The deletions that were within the window when the last one was counted.")
            List<Deletion> deletions) {}

    public record Deletion(
            @JsonPropertyDescription("The UID of the Work.") @Required
            String work,

            @JsonPropertyDescription("How many of its copies count.")
            int copies,

            @JsonPropertyDescription("When it was counted.") @Required
            Instant time) {}

    public DeletionBudget withDeletions(List<Deletion> deletions) {
        return new DeletionBudget(metadata, spec, new Status(status.conditions(), status.held(), deletions));
    }

    @Override
    public String toString() {
        return "DeletionBudget " + name();
    }
}
