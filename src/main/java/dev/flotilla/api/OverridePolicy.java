package dev.flotilla.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An OverridePolicy, or a ClusterOverridePolicy if it has no namespace. */
public record OverridePolicy(Meta metadata, Spec spec) implements ApiObject {
    public record Spec(
            List<ResourceSelector> resourceSelectors,
            List<Rule> overrideRules,
            @Nullable ClusterAffinity targetCluster,
            @Nullable Overriders overriders) {}

    public record Rule(@Nullable ClusterAffinity targetCluster, Overriders overriders) {}

    public ResourceType type() {
        return key().namespaced() ? Kinds.OVERRIDE : Kinds.CLUSTER_OVERRIDE;
    }

    @Override
    public String toString() {
        return type().gvk().kind() + " " + key();
    }
}
