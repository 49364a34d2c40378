package dev.flotilla.render;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.work.Work;
import dev.flotilla.drift.DriftRules;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The Work that one cluster must hold.
 *
 * @param overrides the rules that shaped it, in the order in which they ran
 */
public record Rendered(Work work, List<AppliedOverride> overrides) {
    /** A Work loses these when it is rendered without them. Any other may be someone else's, and stays. */
    static final Set<String> OPTIONAL_ANNOTATIONS = Set.of(
            Annotations.APPLIED_OVERRIDES,
            Annotations.APPLIED_CLUSTER_OVERRIDES,
            Annotations.HUB_ALLOCATED,
            Annotations.DRIFT,
            Annotations.REVISION,
            Annotations.HANDOVER,
            Annotations.SOURCE,
            Annotations.KEPT);

    public Rendered under(Optional<DriftPolicy> policy) {
        return policy.isEmpty() ? this : new Rendered(DriftRules.mark(work, policy.get()), overrides);
    }
}
