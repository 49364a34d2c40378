package dev.flotilla.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a template may run, and how its replicas are shared out. */
public record Placement(
        @Nullable ClusterAffinity clusterAffinity,
        List<AffinityTerm> clusterAffinities,
        List<Toleration> clusterTolerations,
        List<SpreadConstraint> spreadConstraints,
        @Nullable ReplicaScheduling replicaScheduling,
        @Nullable WorkloadAffinity workloadAffinity) {

    public static final Placement ANYWHERE = new Placement(null, List.of(), List.of(), List.of(), null, null);

    public record AffinityTerm(
            String affinityName,
            @Nullable LabelSelector labelSelector,
            @Nullable FieldSelector fieldSelector,
            List<String> clusterNames,
            List<String> exclude,
            List<OverflowGroup> overflowAffinities)
            implements ClusterSelection {}

    public record OverflowGroup(
            String affinityName,
            @Nullable LabelSelector labelSelector,
            @Nullable FieldSelector fieldSelector,
            List<String> clusterNames,
            List<String> exclude)
            implements ClusterSelection {}

    public record SpreadConstraint(
            @Nullable SpreadField spreadByField, String spreadByLabel, int maxGroups, int minGroups) {
        public SpreadConstraint {
            spreadByField = spreadByField == null && spreadByLabel.isEmpty() ? SpreadField.CLUSTER : spreadByField;
            minGroups = minGroups == 0 ? 1 : minGroups;
        }
    }

    public enum SpreadField {
        @JsonProperty("cluster")
        CLUSTER,
        @JsonProperty("region")
        REGION,
        @JsonProperty("zone")
        ZONE,
        @JsonProperty("provider")
        PROVIDER
    }

    public record ReplicaScheduling(
            SchedulingType replicaSchedulingType,
            @Nullable DivisionPreference replicaDivisionPreference,
            @Nullable WeightPreference weightPreference) {
        public ReplicaScheduling {
            replicaSchedulingType = Objects.requireNonNullElse(replicaSchedulingType, SchedulingType.DIVIDED);
            if (replicaSchedulingType == SchedulingType.DIVIDED && replicaDivisionPreference == null) {
                replicaDivisionPreference = DivisionPreference.WEIGHTED;
            }
        }
    }

    public enum SchedulingType {
        @JsonProperty("Duplicated")
        DUPLICATED,
        @JsonProperty("Divided")
        DIVIDED
    }

    public enum DivisionPreference {
        @JsonProperty("Aggregated")
        AGGREGATED,
        @JsonProperty("Weighted")
        WEIGHTED
    }

    public record WeightPreference(
            List<StaticWeight> staticWeightList, @Nullable DynamicWeight dynamicWeight) {}

    public record StaticWeight(ClusterAffinity targetCluster, long weight) {}

    public enum DynamicWeight {
        @JsonProperty("AvailableReplicas")
        AVAILABLE_REPLICAS
    }

    public record WorkloadAffinity(
            @Nullable Grouping affinity, @Nullable Grouping antiAffinity) {}

    public record Grouping(String groupByLabelKey) {}

    public boolean divided() {
        return replicaScheduling != null && replicaScheduling.replicaSchedulingType() == SchedulingType.DIVIDED;
    }
}
