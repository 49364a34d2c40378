package dev.flotilla.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A ClusterTaintPolicy: taints that follow clusters' conditions. */
public record TaintPolicy(Meta metadata, Spec spec) implements ApiObject {
    public record Spec(
            @Nullable ClusterAffinity targetClusters,
            List<ConditionMatch> addOnConditions,
            List<ConditionMatch> removeOnConditions,
            List<PolicyTaint> taints) {}

    public record ConditionMatch(String conditionType, String operator, List<String> statusValues) {}

    public record PolicyTaint(String key, String value, String effect) {}
}
