package dev.flotilla.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.policy.ClusterNames;
import dev.flotilla.api.schema.Schema.OneOf;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Actions that clusters call for while they are in some condition. */
public record Remedy(
        Meta metadata,

        @JsonPropertyDescription("Which clusters call for which actions, and when.") @Required
        Spec spec) implements ApiObject {

    public record Spec(
            @JsonPropertyDescription("The clusters to watch. Absent means all.") @Nullable
            ClusterNames clusterAffinity,

            @JsonPropertyDescription("The actions are called for while any of these holds. Absent means always.")
            List<DecisionMatch> decisionMatches,

            @JsonPropertyDescription("What to list in the Cluster's status.remedyActions, such as TrafficControl.")
            List<String> actions) {}

    public record DecisionMatch(
            @JsonPropertyDescription("A test of one of the Cluster's conditions.") @Nullable
            ConditionTest clusterConditionMatch) {}

    public record ConditionTest(
            @JsonPropertyDescription("A condition of the Cluster. One that it lacks never matches.")
            @Required
            @Size(min = 1)
            String conditionType,

            @JsonPropertyDescription("Whether the condition's status must be conditionStatus or differ from it.")
            @Required
            @OneOf({"Equal", "NotEqual"})
            String operator,

            @JsonPropertyDescription("True, False or Unknown.") @Required
            String conditionStatus) {}
}
