package dev.flotilla.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Objects;
import java.util.stream.Stream;

/** A ResourceBinding, or a ClusterResourceBinding if it has no namespace. */
@RecordBuilder
public record Binding(
        Meta metadata,

        @JsonPropertyDescription("The template, what its policy asks for, and the clusters chosen.") @Required
        BindingSpec spec,

        @JsonPropertyDescription("How scheduling went, and what the clusters report.")
        BindingStatus status)
        implements ApiObject.WithStatus, BindingBuilder.With {
    public Binding {
        status = Objects.requireNonNullElse(status, BindingStatus.EMPTY);
    }

    public ResourceType type() {
        return key().namespaced() ? Kinds.BINDING : Kinds.CLUSTER_BINDING;
    }

    public ObjectId templateId() {
        return spec.resource().id();
    }

    public String idLabel() {
        return key().namespaced() ? Marks.BINDING_ID : Marks.CLUSTER_BINDING_ID;
    }

    public String permanentId() {
        String labelled = metadata.label(idLabel());
        return labelled.isEmpty()
                ? Names.derivedId(
                        "binding", templateId().identity(), spec.resource().uid())
                : labelled;
    }

    public String finalizer() {
        return key().namespaced() ? Marks.BINDING_FINALIZER : Marks.CLUSTER_BINDING_FINALIZER;
    }

    /** Whether a policy, or another controller in its place, stands behind the placement. If not, it is frozen. */
    public boolean claimed() {
        return Stream.of(Marks.POLICY_ID, Marks.CLUSTER_POLICY_ID, Marks.BINDING_MANAGED_BY)
                .anyMatch(label -> !metadata.label(label).isEmpty());
    }

    /** Whether Flotilla's scheduler places it, as opposed to another one or none. */
    public boolean oursToSchedule() {
        return spec.placement() != null
                && !metadata.terminating()
                && !spec.schedulingSuspended()
                && (spec.schedulerName().isEmpty() || spec.schedulerName().equals(Names.DEFAULT_SCHEDULER));
    }
}
