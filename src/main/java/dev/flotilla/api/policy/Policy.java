package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.ResourceType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A PropagationPolicy, or a ClusterPropagationPolicy if it has no namespace. */
public record Policy(
        Meta metadata,

        @JsonPropertyDescription("Which templates the policy claims, and where they go.") @Required
        Spec spec)
        implements ApiObject {
    @ValidationRule(
            value = "!has(self.preemption) || self.preemption != 'Always' ||"
                    + " self.resourceSelectors.all(s, has(s.name) && s.name != '')",
            fieldPath = ".preemption",
            message = "Always needs a name in every resource selector")
    @ValidationRule(
            value = "!has(self.failover) || !has(self.failover.application) ||"
                    + " (has(self.propagateDeps) && self.propagateDeps) ||"
                    + " self.resourceSelectors.exists(s, s.kind == 'ServiceImport')",
            fieldPath = ".propagateDeps",
            message = "must be true for failover.application")
    public record Spec(
            @JsonPropertyDescription("The templates to claim: those that match any entry.") @Required @Size(min = 1)
            List<ResourceSelector> resourceSelectors,

            @JsonPropertyDescription("Has no effect; use propagateDeps.")
            boolean association,

            @JsonPropertyDescription("Also delivers what a template refers to, such as its ConfigMaps and Secrets.")
            boolean propagateDeps,

            @JsonPropertyDescription(
                    "Which clusters get the templates, and how replicas are shared. Absent means a full copy in"
                            + " each.")
            Placement placement,

            @JsonPropertyDescription(
                    "Of the policies that match an unclaimed template, the one with the highest priority claims"
                            + " it.")
            @Default("0")
            int priority,

            @JsonPropertyDescription("Always lets this policy take templates from policies of lower priority.")
            @Default("Never")
            @Nullable
            Preemption preemption,

            @JsonPropertyDescription("Names of override policies that must exist before anything is delivered.")
            List<String> dependentOverrides,

            @JsonPropertyDescription("The scheduler that places the bindings. It cannot be changed later.")
            @Default("default-scheduler")
            @ValidationRule(value = "self == oldSelf", message = "cannot be changed")
            String schedulerName,

            @JsonPropertyDescription("When to move a workload out of a cluster, and what becomes of the old copy.")
            @Nullable
            Failover failover,

            @JsonPropertyDescription(
                    "Whether to leave alone (Abort) or take over (Overwrite) an object that a member already has.")
            @Default("Abort")
            ConflictResolution conflictResolution,

            @JsonPropertyDescription("Lazy holds back edits of this policy until each template next changes.") @Nullable
            Activation activationPreference,

            @JsonPropertyDescription("Pauses delivery, leaving members' copies as they are.") @Nullable
            Suspension suspension,

            @JsonPropertyDescription("Leaves members' copies in place when their Works are deleted.") @Nullable
            Boolean preserveResourcesOnDeletion,

            @JsonPropertyDescription("Orders this policy's bindings in the scheduler's queue.") @Nullable
            SchedulePriority schedulePriority) {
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

    @ValidationRule(
            value = "!has(self.dispatching) || !self.dispatching || !has(self.dispatchingOnClusters)"
                    + " || !has(self.dispatchingOnClusters.clusterNames) ||"
                    + " size(self.dispatchingOnClusters.clusterNames) == 0",
            fieldPath = ".dispatchingOnClusters",
            message = "cannot be combined with dispatching")
    public record Suspension(
            @JsonPropertyDescription("Pauses delivery to every cluster.") @Nullable
            Boolean dispatching,

            @JsonPropertyDescription("Pauses delivery to the named clusters.") @Nullable
            ClusterNames dispatchingOnClusters) {}

    public record SchedulePriority(
            @JsonPropertyDescription("Where the class is defined: KubePriorityClass means a PriorityClass on the hub.")
            @Required
            PrioritySource priorityClassSource,

            @JsonPropertyDescription("The name of the class.") @Required @Size(min = 1)
            String priorityClassName) {}

    public enum PrioritySource {
        @JsonProperty("KubePriorityClass")
        KUBE_PRIORITY_CLASS
    }

    public ResourceType type() {
        return key().namespaced() ? Kinds.POLICY : Kinds.CLUSTER_POLICY;
    }

    public String idLabel() {
        return key().namespaced() ? Labels.POLICY_ID : Labels.CLUSTER_POLICY_ID;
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
