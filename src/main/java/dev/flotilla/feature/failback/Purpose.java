package dev.flotilla.feature.failback;

import dev.flotilla.api.work.BindingStatus;

/** Why a rebalance policy moves replicas, and the words in which that is told. */
enum Purpose {
    FAILBACK(BindingStatus.FAILED_BACK, "Failback", "flotilla.failbacks", "Returning", "return"),
    RELIEF(BindingStatus.RELIEVED, "Relief", "flotilla.reliefs", "Moving", "move");

    final String condition;

    /** How its events' reasons begin. */
    final String event;

    final String meter;

    /** The condition's reason while a move is under way. */
    final String underWay;

    final String verb;

    Purpose(String condition, String event, String meter, String underWay, String verb) {
        this.condition = condition;
        this.event = event;
        this.meter = meter;
        this.underWay = underWay;
        this.verb = verb;
    }
}
