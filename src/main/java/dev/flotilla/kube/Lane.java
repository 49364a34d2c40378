package dev.flotilla.kube;

/** The order in which waiting work is served. */
public enum Lane {
    /** Something that a user changed, on its way to the members. */
    USER,
    /** Status on its way back, and bookkeeping. */
    STATUS,
    /** Checks that will mostly find nothing to do, such as those after a start. */
    BACKLOG,
    EVENTS;

    /** Whichever of the two is served later. */
    public Lane atMost(Lane other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
