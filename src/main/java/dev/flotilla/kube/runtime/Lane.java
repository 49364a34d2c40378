package dev.flotilla.kube.runtime;

/** The order in which waiting work is served. */
public enum Lane {
    /** A report that a staged rollout may wait for, on its way to the next stage. */
    ROLLOUT,
    /** Something that a user changed, on its way to the members. */
    USER,
    /** Staged rollouts that have yet to start. */
    START,
    /** Users' changes that came while no process led, or while their member was away. There may be very many. */
    CATCH_UP,
    /** Status on its way to the bindings and templates, where users look for it. */
    STATUS,
    /** What the stages know already, and so do not wait for: Works' status and policies' ids. */
    RECORDS,
    /** Checks that will mostly find nothing to do, such as those after a start. */
    BACKLOG,
    EVENTS;

    /** Whether it may take every worker. The others are served only while few are busy. */
    boolean urgent() {
        return compareTo(USER) <= 0;
    }

    /** Whichever of the two is served later. */
    public Lane atMost(Lane other) {
        return compareTo(other) >= 0 ? this : other;
    }

    /** Whichever of the two is served sooner. */
    Lane atLeast(Lane other) {
        return compareTo(other) <= 0 ? this : other;
    }
}
