package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.UniqueBy;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a template may run, and how its replicas are shared out. */
@ValidationRule(
        value = "!has(self.clusterAffinities) || size(self.clusterAffinities) == 0 ||" + " !has(self.clusterAffinity)",
        fieldPath = ".clusterAffinities",
        message = "cannot be combined with clusterAffinity")
@ValidationRule(
        value = "!has(self.clusterAffinities) || self.clusterAffinities.all(t,"
                + " !has(t.overflowAffinities) || size(t.overflowAffinities) == 0) ||"
                + " (has(self.replicaScheduling) && self.replicaScheduling.replicaSchedulingType =="
                + " 'Divided' && ((has(self.replicaScheduling.replicaDivisionPreference) &&"
                + " self.replicaScheduling.replicaDivisionPreference == 'Aggregated') ||"
                + " (has(self.replicaScheduling.weightPreference) &&"
                + " has(self.replicaScheduling.weightPreference.dynamicWeight))))",
        fieldPath = ".replicaScheduling",
        message = "must be Aggregated or have a dynamicWeight for overflowAffinities")
public record Placement(
        @JsonPropertyDescription("The clusters that may be chosen. Absent means all.") @Nullable
        ClusterAffinity clusterAffinity,

        @JsonPropertyDescription("Groups of clusters to try in order until one fits, in place of clusterAffinity.")
        @Size(max = 1024)
        @UniqueBy("affinityName")
        List<AffinityTerm> clusterAffinities,

        @JsonPropertyDescription("The cluster taints that the workload puts up with.")
        List<Toleration> clusterTolerations,

        @JsonPropertyDescription("How many clusters, regions, zones or providers to span.")
        @Size(max = 64)
        @ValidationRule(
                value = "['cluster', 'region', 'zone', 'provider'].all(f, size(self.filter(c, " + Placement.SPREAD_FIELD
                        + " == f)) <= 1)",
                message = "may use each spreadByField once")
        @ValidationRule(
                value = "!self.exists(c, has(c.spreadByField)) || self.exists(c, " + Placement.SPREAD_FIELD
                        + " == 'cluster')",
                message = "must spread by cluster if it spreads by another field")
        List<SpreadConstraint> spreadConstraints,

        @JsonPropertyDescription("How replicas are shared among the chosen clusters. Absent gives each the full count.")
        @Nullable
        ReplicaScheduling replicaScheduling,

        @JsonPropertyDescription("Keeps workloads together or apart according to a label on their templates.") @Nullable
        WorkloadAffinity workloadAffinity) {

    /** In CEL, the field that constraint {@code c} spreads by once defaulted; empty if it spreads by a label. */
    static final String SPREAD_FIELD = "(has(c.spreadByField) ? c.spreadByField"
            + " : has(c.spreadByLabel) && c.spreadByLabel != '' ? '' : 'cluster')";

    public static final Placement ANYWHERE = new Placement(null, List.of(), List.of(), List.of(), null, null);

    @ValidationRule(
            value = "!has(self.overflowAffinities) || self.overflowAffinities.all(o, o.affinityName !="
                    + " self.affinityName)",
            fieldPath = ".overflowAffinities",
            message = "cannot repeat the affinityName of their group")
    @ValidationRule(
            value = "!has(self.overflowAffinities) || size(self.overflowAffinities) == 0 ||"
                    + " has(self.labelSelector) || has(self.fieldSelector) || (has(self.clusterNames) &&"
                    + " size(self.clusterNames) > 0) || (has(self.exclude) && size(self.exclude) > 0)",
            fieldPath = ".overflowAffinities",
            message = "need a group that selects clusters itself")
    public record AffinityTerm(
            @JsonPropertyDescription("Names the group; the binding's status shows the one in use.")
            @Required
            @Size(min = 1, max = 32)
            @Formatted(TextFormat.LABEL_KEY)
            String affinityName,

            @JsonPropertyDescription("Keeps the clusters that have these labels.") @Nullable
            LabelSelector labelSelector,

            @JsonPropertyDescription("Keeps the clusters in these providers, regions or zones.") @Nullable
            FieldSelector fieldSelector,

            @JsonPropertyDescription("Keeps the clusters with these names.")
            List<String> clusterNames,

            @JsonPropertyDescription("Leaves out the clusters with these names.")
            List<String> exclude,

            @JsonPropertyDescription("Further groups that take, in order, the replicas for which this one has no room.")
            @Size(max = 256)
            @UniqueBy("affinityName")
            List<OverflowGroup> overflowAffinities)
            implements ClusterSelection {}

    public record OverflowGroup(
            @JsonPropertyDescription("Names the overflow group.")
            @Required
            @Size(min = 1, max = 32)
            @Formatted(TextFormat.LABEL_KEY)
            String affinityName,

            @JsonPropertyDescription("Keeps the clusters that have these labels.") @Nullable
            LabelSelector labelSelector,

            @JsonPropertyDescription("Keeps the clusters in these providers, regions or zones.") @Nullable
            FieldSelector fieldSelector,

            @JsonPropertyDescription("Keeps the clusters with these names.")
            List<String> clusterNames,

            @JsonPropertyDescription("Leaves out the clusters with these names.")
            List<String> exclude)
            implements ClusterSelection {}

    @ValidationRule(
            value = "!has(self.spreadByField) || !has(self.spreadByLabel) || self.spreadByLabel == ''",
            fieldPath = ".spreadByLabel",
            message = "cannot be combined with spreadByField")
    @ValidationRule(
            value = "!has(self.maxGroups) || !has(self.minGroups) || self.maxGroups == 0 ||"
                    + " self.maxGroups >= self.minGroups",
            fieldPath = ".maxGroups",
            message = "must be at least minGroups")
    public record SpreadConstraint(
            @JsonPropertyDescription(
                    "Groups clusters by this field. With neither this nor spreadByLabel, each cluster is a group.")
            @Nullable
            SpreadField spreadByField,

            @JsonPropertyDescription("Groups clusters by this label, in place of spreadByField.")
            String spreadByLabel,

            @JsonPropertyDescription("The most groups to use. Absent means no limit.") @Min(0)
            int maxGroups,

            @JsonPropertyDescription("The fewest groups to use. Absent means one.") @Min(0)
            int minGroups) {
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
            @JsonPropertyDescription("Duplicated gives each cluster the full count; Divided shares it out.")
            @Default("Divided")
            SchedulingType replicaSchedulingType,

            @JsonPropertyDescription(
                    "Weighted, the default, shares by weight; Aggregated fills as few clusters as it can.")
            @Nullable
            DivisionPreference replicaDivisionPreference,

            @JsonPropertyDescription("The weights for Weighted. Absent weighs all clusters equally.") @Nullable
            WeightPreference weightPreference) {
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
            @JsonPropertyDescription("Fixed weights for clusters.")
            List<StaticWeight> staticWeightList,

            @JsonPropertyDescription(
                    "Weighs each cluster by the replicas that it has room for, in place of staticWeightList.")
            @Nullable
            DynamicWeight dynamicWeight) {}

    public record StaticWeight(
            @JsonPropertyDescription("The clusters that have this weight.") @Required
            ClusterAffinity targetCluster,

            @JsonPropertyDescription("The share of each of them, relative to the other weights.") @Required @Min(1)
            long weight) {}

    public enum DynamicWeight {
        @JsonProperty("AvailableReplicas")
        AVAILABLE_REPLICAS
    }

    @ValidationRule(
            value = "!has(self.affinity) || !has(self.antiAffinity) || self.affinity.groupByLabelKey"
                    + " != self.antiAffinity.groupByLabelKey",
            fieldPath = ".antiAffinity",
            message = "must group by another label than affinity")
    public record WorkloadAffinity(
            @JsonPropertyDescription("Places the workload where others of its group run.") @Nullable
            Grouping affinity,

            @JsonPropertyDescription("Places the workload where no other of its group runs.") @Nullable
            Grouping antiAffinity) {}

    public record Grouping(
            @JsonPropertyDescription("Templates with the same value of this label form a group.")
            @Required
            @Formatted(TextFormat.LABEL_KEY)
            String groupByLabelKey) {}

    public boolean divided() {
        return replicaScheduling != null && replicaScheduling.replicaSchedulingType() == SchedulingType.DIVIDED;
    }
}
