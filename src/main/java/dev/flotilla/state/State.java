package dev.flotilla.state;

/** How a workload stands. Where several of these are true of it, the first is its state. */
public enum State {
    /** Its API or namespace is never propagated. */
    SKIPPED,
    /** No policy acts on it, so its edits go nowhere. */
    WAITING,
    /** It could not be scheduled as asked. */
    UNPLACED,
    /** An interpreter, an override, the hub or a member refuses it, or its rollout has failed. */
    FAILING,
    /** A copy is applied, and does not work. */
    UNHEALTHY,
    /** A member that holds a copy is away, so what it last reported proves nothing. */
    UNKNOWN,
    /** A change, an eviction or a deletion waits for a person. */
    HELD,
    /** A member has changed its copy, and that has not been undone. */
    DRIFTED,
    /** Something is under way that should end by itself. */
    PROGRESSING,
    /** Every copy is as wanted, on current evidence. */
    SETTLED
}
