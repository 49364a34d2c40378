package dev.flotilla.render;

import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.work.Work;
import dev.flotilla.drift.DriftRules;
import java.util.List;
import java.util.Optional;

/**
 * The Work that one cluster must hold.
 *
 * @param overrides the rules that shaped it, in the order in which they ran
 */
public record Rendered(Work work, List<AppliedOverride> overrides) {
    public Rendered under(Optional<DriftPolicy> policy) {
        return policy.isEmpty() ? this : new Rendered(DriftRules.mark(work, policy.get()), overrides);
    }
}
