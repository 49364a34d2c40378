package dev.flotilla.api;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a binding asks for, and the clusters that the scheduler gave it. */
@RecordBuilder
public record BindingSpec(
        Reference resource,
        boolean propagateDeps,
        @Nullable ReplicaRequirements replicaRequirements,
        int replicas,
        List<Component> components,
        List<TargetCluster> clusters,
        @Nullable Placement placement,
        List<EvictionTask> gracefulEvictionTasks,
        List<Parent> requiredBy,
        String schedulerName,
        @Nullable Failover failover,
        ConflictResolution conflictResolution,
        @Nullable Instant rescheduleTriggeredAt,
        @Nullable Suspension suspension,
        @Nullable Boolean preserveResourcesOnDeletion,
        @Nullable Priority schedulePriority,
        @Nullable AffinityGroups workloadAffinityGroups)
        implements BindingSpecBuilder.With {

    public BindingSpec {
        conflictResolution = Objects.requireNonNullElse(conflictResolution, ConflictResolution.ABORT);
    }

    public record Reference(
            String apiVersion, String kind, String namespace, String name, String uid, String resourceVersion) {
        public static Reference to(Document template) {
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

    public record Parent(String namespace, String name, List<TargetCluster> clusters) {
        public Key key() {
            return new Key(namespace, name);
        }
    }

    public record Suspension(
            @Nullable Boolean dispatching,
            @Nullable ClusterNames dispatchingOnClusters,
            @Nullable Boolean scheduling) {}

    public record Priority(int priority) {}

    public record AffinityGroups(String affinityGroup, String antiAffinityGroup) {}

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
