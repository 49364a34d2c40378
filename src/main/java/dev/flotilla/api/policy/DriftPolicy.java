package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Objects;

/** A DriftPolicy, or a ClusterDriftPolicy if it has no namespace. */
public record DriftPolicy(
        Meta metadata,

        @JsonPropertyDescription("Which templates' copies it governs, and what a member may change in them.") @Required
        Spec spec)
        implements Selecting {

    public enum Ownership {
        @JsonProperty("Declared")
        DECLARED,
        @JsonProperty("Whole")
        WHOLE
    }

    public enum Action {
        @JsonProperty("Revert")
        REVERT,
        @JsonProperty("Report")
        REPORT
    }

    public record Spec(
            @JsonPropertyDescription("The templates: those that match any entry.") @Required @Size(min = 1)
            List<ResourceSelector> resourceSelectors,

            @JsonPropertyDescription(
                    "Declared keeps what members' controllers add to a copy. Whole counts that as drift.")
            @Default("Declared")
            Ownership ownership,

            @JsonPropertyDescription(
                    "JSON pointers to what a member may change. A step may be *, or the name of a list's entry.")
            @Size(max = 64)
            @Formatted(TextFormat.FIELD_PATH)
            List<String> ignore,

            @JsonPropertyDescription(
                    "Revert undoes drift. Report leaves it in place until the copy is next changed from the hub.")
            @Default("Revert")
            Action action) {
        public Spec {
            ownership = Objects.requireNonNullElse(ownership, Ownership.DECLARED);
            action = Objects.requireNonNullElse(action, Action.REVERT);
        }
    }

    @Override
    public List<ResourceSelector> resourceSelectors() {
        return spec.resourceSelectors();
    }

    public ResourceType type() {
        return key().namespaced() ? Kinds.DRIFT_POLICY : Kinds.CLUSTER_DRIFT_POLICY;
    }

    @Override
    public String toString() {
        return type().gvk().kind() + " " + key();
    }
}
