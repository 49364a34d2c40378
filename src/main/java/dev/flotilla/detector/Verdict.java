package dev.flotilla.detector;

import dev.flotilla.api.policy.Policy;
import dev.flotilla.detector.PolicyIndex.Match;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which policy holds a template, and why.
 *
 * @param candidates every policy that selects it, best first
 * @param missingOverrides the {@code dependentOverrides} that the holder, or else the best candidate, waits for
 */
public record Verdict(Outcome outcome, @Nullable Policy holder, List<Match> candidates, List<String> missingOverrides) {
    public enum Outcome {
        /** Its API or namespace is skipped. */
        OUT_OF_SCOPE,
        NO_POLICY,
        /** The best policy cannot claim it until its overrides exist. */
        AWAITS_OVERRIDES,
        /** The best policy takes it. */
        CLAIMED,
        /** The holder keeps it, even if a better policy has come since. */
        KEPT,
        PREEMPTED,
    }

    /** The holder's placement is applied now, unless it is lazy and waits for the template's next change. */
    public enum Activation {
        NONE,
        DEFERRED,
        NOW
    }
}
