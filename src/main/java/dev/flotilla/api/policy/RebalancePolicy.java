package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.ResourceType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A RebalancePolicy, or a ClusterRebalancePolicy if it has no namespace. */
public record RebalancePolicy(
        Meta metadata,

        @JsonPropertyDescription("Which templates it governs, and when their replicas move by themselves.") @Required
        Spec spec)
        implements Selecting {
    public static final String NO_RULE = "failback or unschedulable is required";

    @ValidationRule(
            value = "has(self.failback) || has(self.unschedulable)",
            fieldPath = ".failback",
            message = RebalancePolicy.NO_RULE)
    public record Spec(
            @JsonPropertyDescription("The templates: those that match any entry.") @Required @Size(min = 1)
            List<ResourceSelector> resourceSelectors,

            @JsonPropertyDescription("Returns replicas to a preferred cluster that has recovered.") @Nullable
            Failback failback,

            @JsonPropertyDescription("Moves replicas that a member cannot schedule to a cluster with room.") @Nullable
            Unschedulable unschedulable) {}

    public record Unschedulable(
            @JsonPropertyDescription("For how long the member must have been unable to schedule them.")
            @Default("300")
            @Min(0)
            @Max(604_800)
            Integer afterSeconds,

            @JsonPropertyDescription("How long the moved replicas have to turn healthy, before the move is undone.")
            @Default("600")
            @Min(1)
            @Max(604_800)
            Integer timeoutSeconds) {
        public Unschedulable {
            afterSeconds = Objects.requireNonNullElse(afterSeconds, 300);
            timeoutSeconds = Objects.requireNonNullElse(timeoutSeconds, 600);
        }
    }

    public record Failback(
            @JsonPropertyDescription("For how long the cluster must have been Ready and free of untolerated taints.")
            @Default("300")
            @Min(0)
            @Max(604_800)
            Integer afterSeconds,

            @JsonPropertyDescription("How long the returned replicas have to turn healthy, before the move is undone.")
            @Default("600")
            @Min(1)
            @Max(604_800)
            Integer timeoutSeconds) {
        public Failback {
            afterSeconds = Objects.requireNonNullElse(afterSeconds, 300);
            timeoutSeconds = Objects.requireNonNullElse(timeoutSeconds, 600);
        }
    }

    @Override
    public List<ResourceSelector> resourceSelectors() {
        return spec.resourceSelectors();
    }

    public ResourceType type() {
        return key().namespaced() ? Kinds.REBALANCE_POLICY : Kinds.CLUSTER_REBALANCE_POLICY;
    }

    @Override
    public String toString() {
        return type().gvk().kind() + " " + key();
    }
}
