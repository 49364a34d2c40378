package dev.flotilla.render;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.policy.Overriders;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** One override rule that ran on a manifest. */
public final class AppliedOverride {
    private final Key policy;
    private final int rule;
    private final Overriders overriders;
    private final ObjectNode before;

    AppliedOverride(Key policy, int rule, Overriders overriders, ObjectNode before) {
        this.policy = policy;
        this.rule = rule;
        this.overriders = overriders;
        this.before = before;
    }

    /** A ClusterOverridePolicy if it has no namespace. */
    public Key policy() {
        return policy;
    }

    /** The index in {@code overrideRules}; 0 for a policy's top-level overriders. */
    public int rule() {
        return rule;
    }

    /** The fields that it changed, worked out on each call. */
    public List<FieldChange> changes() {
        return FieldChange.between(before, OverrideRule.apply(overriders, before));
    }

    Overriders overriders() {
        return overriders;
    }
}
