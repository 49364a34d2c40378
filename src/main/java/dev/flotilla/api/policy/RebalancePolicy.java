package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.RawJson;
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

    @ValidationRule(value = "!has(self.unschedulable)", fieldPath = ".unschedulable", message = "is not supported")
    public record Spec(
            @JsonPropertyDescription("The templates: those that match any entry.") @Required @Size(min = 1)
            List<ResourceSelector> resourceSelectors,

            @JsonPropertyDescription("Returns replicas to a preferred cluster that has recovered.") @Required
            Failback failback,

            // Left out of the schema, it would be dropped without a word for most clients.
            @JsonPropertyDescription("Not supported. A policy that sets it is refused.") @Nullable
            RawJson unschedulable) {}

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
