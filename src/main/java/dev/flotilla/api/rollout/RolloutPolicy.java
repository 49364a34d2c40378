package dev.flotilla.api.rollout;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.policy.ClusterAffinity;
import dev.flotilla.api.policy.Selecting;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.UniqueBy;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A RolloutPolicy, or a ClusterRolloutPolicy if it has no namespace. */
public record RolloutPolicy(
        Meta metadata,

        @JsonPropertyDescription("Which templates change stage by stage, and how.") @Required
        Spec spec) implements Selecting {
    public static final int MOST_STAGES = 32;

    private static final int USUAL_DEADLINE = 600;

    public enum OnFailure {
        @JsonProperty("Rollback")
        ROLLBACK,
        @JsonProperty("Halt")
        HALT
    }

    public record Spec(
            @JsonPropertyDescription("The templates: those that match any entry.") @Required @Size(min = 1)
            List<ResourceSelector> resourceSelectors,

            @JsonPropertyDescription("In order. A cluster is in the first that matches it; the rest form a last one.")
            @Size(max = MOST_STAGES)
            @UniqueBy("name")
            List<Stage> stages,

            @JsonPropertyDescription(
                    "For how long a cluster may be unhealthy at the new revision before the rollout fails.")
            @Min(1)
            @Default("600")
            Integer progressDeadlineSeconds,

            @JsonPropertyDescription("Rollback returns every copy to the stable revision; Halt leaves them.")
            @Default("Rollback")
            OnFailure onFailure) {
        public Spec {
            progressDeadlineSeconds = Objects.requireNonNullElse(progressDeadlineSeconds, USUAL_DEADLINE);
            onFailure = Objects.requireNonNullElse(onFailure, OnFailure.ROLLBACK);
        }
    }

    public record Stage(
            @JsonPropertyDescription("What status and events call it.")
            @Required
            @Size(min = 1)
            @Formatted(TextFormat.LABEL_VALUE)
            String name,

            @JsonPropertyDescription("Its clusters. Absent means all that are left.") @Nullable
            ClusterAffinity clusters,

            @JsonPropertyDescription("For how long it must be healthy, unbroken, before the next stage.") @Min(0)
            int soakSeconds,

            @JsonPropertyDescription("Whether it waits for a person before it starts.")
            boolean approval,

            @JsonPropertyDescription("How many of its clusters may be changing at once. Absent means all.")
            @Min(1)
            @Nullable
            Integer maxConcurrent) {
        /** No stage that a user writes can have this name. */
        static final Stage REST = new Stage("(the rest)", null, 0, false, null);
    }

    /** With the last one, of the clusters that match no other. */
    public List<Stage> allStages() {
        return Stream.concat(spec.stages().stream(), Stream.of(Stage.REST)).toList();
    }

    @Override
    public List<ResourceSelector> resourceSelectors() {
        return spec.resourceSelectors();
    }

    @Override
    public String toString() {
        return (key().namespaced() ? Kinds.ROLLOUT_POLICY : Kinds.CLUSTER_ROLLOUT_POLICY)
                        .gvk()
                        .kind() + " " + key();
    }
}
