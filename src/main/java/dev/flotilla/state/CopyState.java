package dev.flotilla.state;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Health;
import org.jspecify.annotations.Nullable;

/**
 * How one cluster's copy stands.
 *
 * @param share the replicas that the binding gives the cluster
 * @param message why the member refuses it, or why it is kept
 * @param away the cluster's Ready condition, if that does not hold
 */
public record CopyState(
        String cluster,
        int share,
        Phase phase,
        String message,
        @Nullable Condition away,
        Report report) {

    public enum Phase {
        /** There is no Work yet, or the member has yet to get what is wanted now. */
        PENDING,
        APPLIED,
        /** The member refuses it. */
        FAILED,
        /** Its Work cannot be written, so the member has older content or none. */
        OUTDATED,
        /** Dispatch is suspended, and no change is known to wait. */
        SUSPENDED,
        /** Dispatch is suspended, and the member lacks a change. */
        HELD_BACK,
        /** It is no longer wanted, and has yet to go. */
        DELETING,
        /** It was to go, and a deletion budget holds it. */
        BRAKED,
        /** It is no longer wanted, and stays for good. */
        KEPT
    }

    /** Unknown too while its cluster is away, and for a kind with no notion of health. */
    public Health health() {
        return away == null ? report.health() : Health.UNKNOWN;
    }

    /** Whether the member holds what is wanted of it. */
    public boolean applied() {
        return phase == Phase.APPLIED;
    }

    /** Whether the binding wants it where it is. */
    boolean wanted() {
        return phase != Phase.DELETING && phase != Phase.BRAKED && phase != Phase.KEPT;
    }

    /** As "2 of 3 ready"; empty for a kind that counts no pods. */
    public String readiness() {
        return report.readiness(wanted() ? share : -1);
    }
}
