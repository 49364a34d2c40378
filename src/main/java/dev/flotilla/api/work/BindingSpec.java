package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.ClusterNames;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.policy.Failover;
import dev.flotilla.api.policy.Placement;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a binding asks for, and the clusters that the scheduler gave it. */
@RecordBuilder
public record BindingSpec(
        @JsonPropertyDescription("The template.") @Required Reference resource,

        @JsonPropertyDescription("Whether what the template refers to follows it.")
        boolean propagateDeps,

        @JsonPropertyDescription("What one replica needs of a cluster.") @Nullable
        ReplicaRequirements replicaRequirements,

        @JsonPropertyDescription("How many replicas the template asks for.")
        int replicas,

        @JsonPropertyDescription("The parts of a workload that has several pod templates.")
        List<Component> components,

        @JsonPropertyDescription("The scheduler's result: the clusters and their shares.")
        List<TargetCluster> clusters,

        @JsonPropertyDescription("The placement, copied from the policy.") @Nullable
        Placement placement,

        @JsonPropertyDescription("The clusters that the workload is leaving.")
        List<EvictionTask> gracefulEvictionTasks,

        @JsonPropertyDescription("The bindings that depend on this object; it is delivered to their clusters too.")
        List<Parent> requiredBy,

        @JsonPropertyDescription("The scheduler that places this binding.")
        String schedulerName,

        @JsonPropertyDescription("The failover rules, copied from the policy.") @Nullable
        Failover failover,

        @JsonPropertyDescription(
                "Whether to leave alone (Abort) or take over (Overwrite) an object that a member already has.")
        @Default("Abort")
        ConflictResolution conflictResolution,

        @JsonPropertyDescription("A time after status.lastScheduledTime asks for placement from scratch.") @Nullable
        Instant rescheduleTriggeredAt,

        @JsonPropertyDescription("Pauses scheduling or delivery.") @Nullable
        Suspension suspension,

        @JsonPropertyDescription("Leaves members' copies in place when their Works are deleted.") @Nullable
        Boolean preserveResourcesOnDeletion,

        @JsonPropertyDescription("The binding's rank in the scheduler's queue.") @Nullable
        Priority schedulePriority,

        @JsonPropertyDescription("The groups that workload affinity puts the template in.") @Nullable
        AffinityGroups workloadAffinityGroups)
        implements BindingSpecBuilder.With {

    public BindingSpec {
        conflictResolution = Objects.requireNonNullElse(conflictResolution, ConflictResolution.ABORT);
    }

    public record Reference(
            @JsonPropertyDescription("The template's API version.") @Required
            String apiVersion,

            @JsonPropertyDescription("The template's kind.") @Required
            String kind,

            @JsonPropertyDescription("The template's namespace, if it has one.")
            String namespace,

            @JsonPropertyDescription("The template's name.") @Required
            String name,

            @JsonPropertyDescription("The template's UID.") String uid,

            @JsonPropertyDescription("The version of the template that the binding was last refreshed from.")
            String resourceVersion) {
        public static Reference to(Unstructured template) {
            Meta meta = template.metadata();
            return new Reference(
                    template.gvk().apiVersion(),
                    template.gvk().kind(),
                    meta.namespace(),
                    meta.name(),
                    meta.uid(),
                    meta.resourceVersion());
        }

        public ObjectId id() {
            return new ObjectId(apiVersion, kind, namespace, name);
        }
    }

    public record Parent(
            @JsonPropertyDescription("The namespace of the dependent binding.")
            String namespace,

            @JsonPropertyDescription("The name of the dependent binding.") @Required
            String name,

            @JsonPropertyDescription("The clusters that it is placed on.")
            List<TargetCluster> clusters) {
        public Key key() {
            return new Key(namespace, name);
        }
    }

    public record Suspension(
            @JsonPropertyDescription("Pauses delivery to every cluster.") @Nullable
            Boolean dispatching,

            @JsonPropertyDescription("Pauses delivery to the named clusters.") @Nullable
            ClusterNames dispatchingOnClusters,

            @JsonPropertyDescription("Keeps the scheduler away from this binding.") @Nullable
            Boolean scheduling) {}

    public record Priority(
            @JsonPropertyDescription("Higher values are scheduled first.") @Default("0")
            int priority) {}

    public record AffinityGroups(
            @JsonPropertyDescription("The group to stay with, as label=value.")
            String affinityGroup,

            @JsonPropertyDescription("The group to stay away from, as label=value.")
            String antiAffinityGroup) {}

    /** A spec that names its template and asks for nothing yet. */
    public static BindingSpec of(Reference resource) {
        return new BindingSpec(
                resource,
                false,
                null,
                0,
                List.of(),
                List.of(),
                null,
                List.of(),
                List.of(),
                "",
                null,
                ConflictResolution.ABORT,
                null,
                null,
                null,
                null,
                null);
    }

    /** Whether there are replicas to share out, as opposed to an object that is simply copied. */
    public boolean workload() {
        return replicas > 0 || replicaRequirements != null || !components.isEmpty();
    }

    public Optional<TargetCluster> target(String cluster) {
        return clusters.stream().filter(target -> target.name().equals(cluster)).findFirst();
    }

    /** The replicas by cluster. */
    public Map<String, Integer> shares() {
        var shares = new HashMap<String, Integer>();
        clusters.forEach(target -> shares.put(target.name(), target.replicas()));
        return shares;
    }

    public Optional<EvictionTask> evictionFrom(String cluster) {
        return gracefulEvictionTasks.stream()
                .filter(task -> task.fromCluster().equals(cluster))
                .findFirst();
    }

    /** The clusters whose Works are kept up to date: its own targets and those of the workloads that need it. */
    public SortedSet<String> deliveredTo() {
        var names = new TreeSet<String>();
        clusters.forEach(target -> names.add(target.name()));
        requiredBy.forEach(parent -> parent.clusters().forEach(target -> names.add(target.name())));
        return names;
    }

    /** The clusters that must hold a copy: those delivered to, and those that a graceful eviction is leaving. */
    public SortedSet<String> holders() {
        SortedSet<String> names = deliveredTo();
        gracefulEvictionTasks.stream().filter(EvictionTask::keepsCopy).forEach(task -> names.add(task.fromCluster()));
        return names;
    }

    public boolean divided() {
        return placement != null && placement.divided();
    }

    public boolean purgesDirectly() {
        return failover != null && failover.purgesDirectly();
    }

    public boolean schedulingSuspended() {
        return suspension != null && Boolean.TRUE.equals(suspension.scheduling());
    }

    public boolean dispatchSuspendedOn(String cluster) {
        if (suspension == null) {
            return false;
        }
        ClusterNames named = suspension.dispatchingOnClusters();
        return Boolean.TRUE.equals(suspension.dispatching())
                || (named != null && named.clusterNames().contains(cluster));
    }
}
