package dev.flotilla.render;

import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.policy.Overriders;
import java.util.List;
import java.util.function.Supplier;

/** One override rule that ran on a manifest. */
public final class AppliedOverride {
    private final Key policy;
    private final int rule;
    private final Overriders overriders;
    private final Supplier<List<FieldChange>> changes;

    AppliedOverride(Key policy, int rule, Overriders overriders, Supplier<List<FieldChange>> changes) {
        this.policy = policy;
        this.rule = rule;
        this.overriders = overriders;
        this.changes = changes;
    }

    /** A ClusterOverridePolicy if it has no namespace. */
    public Key policy() {
        return policy;
    }

    /** The index in {@code overrideRules}; 0 for a policy's top-level overriders. */
    public int rule() {
        return rule;
    }

    /** The fields that it changed, worked out when first asked for. */
    public List<FieldChange> changes() {
        return changes.get();
    }

    Overriders overriders() {
        return overriders;
    }
}
