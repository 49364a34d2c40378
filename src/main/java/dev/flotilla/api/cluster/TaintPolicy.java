package dev.flotilla.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.policy.ClusterAffinity;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.OneOf;
import dev.flotilla.api.schema.Schema.UniqueBy;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A ClusterTaintPolicy: taints that follow clusters' conditions. */
public record TaintPolicy(
        Meta metadata,

        @JsonPropertyDescription("Which taints follow which conditions.") @Required
        Spec spec) implements ApiObject {
    public record Spec(
            @JsonPropertyDescription("The clusters to watch. Absent means all.") @Nullable
            ClusterAffinity targetClusters,

            @JsonPropertyDescription("The taints are added when all of these hold.")
            List<ConditionMatch> addOnConditions,

            @JsonPropertyDescription("The taints are removed when all of these hold.")
            List<ConditionMatch> removeOnConditions,

            @JsonPropertyDescription("The taints to add and remove.")
            @Required
            @Size(min = 1)
            @UniqueBy({"key", "effect"})
            List<PolicyTaint> taints) {}

    public record ConditionMatch(
            @JsonPropertyDescription("A condition of the Cluster, such as Ready. One that it lacks never matches.")
            @Required
            @Size(min = 1)
            String conditionType,

            @JsonPropertyDescription("Whether the condition's status must be among statusValues or outside them.")
            @Required
            @OneOf({"In", "NotIn"})
            String operator,

            @JsonPropertyDescription("Any of True, False and Unknown.") @Required
            List<String> statusValues) {}

    public record PolicyTaint(
            @JsonPropertyDescription("What tolerations match on.") @Required @Formatted(TextFormat.LABEL_KEY)
            String key,

            @JsonPropertyDescription("A value that an Equal toleration must repeat.") @Formatted(TextFormat.LABEL_VALUE)
            String value,

            @JsonPropertyDescription("NoSchedule keeps new workloads away; NoExecute also evicts those that run.")
            @Required
            @OneOf({"NoSchedule", "NoExecute"})
            String effect) {}
}
