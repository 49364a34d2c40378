package dev.flotilla.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A PropagationPolicy, or a ClusterPropagationPolicy if it has no namespace. */
public record Policy(Meta metadata, Spec spec) implements ApiObject {
    public record Spec(
            List<ResourceSelector> resourceSelectors,
            boolean association,
            boolean propagateDeps,
            Placement placement,
            int priority,
            @Nullable Preemption preemption,
            List<String> dependentOverrides,
            String schedulerName,
            @Nullable Failover failover,
            ConflictResolution conflictResolution,
            @Nullable Activation activationPreference,
            @Nullable Suspension suspension,
            @Nullable Boolean preserveResourcesOnDeletion,
            @Nullable SchedulePriority schedulePriority) {
        public Spec {
            placement = Objects.requireNonNullElse(placement, Placement.ANYWHERE);
            conflictResolution = Objects.requireNonNullElse(conflictResolution, ConflictResolution.ABORT);
            schedulerName = schedulerName.isEmpty() ? Names.DEFAULT_SCHEDULER : schedulerName;
        }
    }

    public enum Preemption {
        @JsonProperty("Always")
        ALWAYS,
        @JsonProperty("Never")
        NEVER
    }

    public enum Activation {
        @JsonProperty("Lazy")
        LAZY
    }

    public record Suspension(
            @Nullable Boolean dispatching, @Nullable ClusterNames dispatchingOnClusters) {}

    public record SchedulePriority(PrioritySource priorityClassSource, String priorityClassName) {}

    public enum PrioritySource {
        @JsonProperty("KubePriorityClass")
        KUBE_PRIORITY_CLASS
    }

    public ResourceType type() {
        return key().namespaced() ? Kinds.POLICY : Kinds.CLUSTER_POLICY;
    }

    public String idLabel() {
        return key().namespaced() ? Marks.POLICY_ID : Marks.CLUSTER_POLICY_ID;
    }

    /** Known before the label is written, so that a claim never waits for that write. */
    public String permanentId() {
        String labelled = metadata.label(idLabel());
        return labelled.isEmpty() ? Names.derivedId("policy", key().toString(), metadata.uid()) : labelled;
    }

    public boolean lazy() {
        return spec.activationPreference() == Activation.LAZY;
    }

    @Override
    public String toString() {
        return type().gvk().kind() + " " + key();
    }
}
