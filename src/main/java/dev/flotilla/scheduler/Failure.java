package dev.flotilla.scheduler;

import dev.flotilla.room.Shortage;
import java.util.List;
import java.util.function.Supplier;

/**
 * Why a binding cannot be placed. The message leaves out figures that follow the clusters' load, which would otherwise
 * rewrite the status of every waiting binding whenever a pod starts.
 */
record Failure(String reason, String summary, Supplier<List<Shortage>> shortages) {

    Failure(String reason, String summary) {
        this(reason, summary, List::of);
    }

    static Failure spread(String message) {
        return new Failure(Decision.SCHEDULER_ERROR, message);
    }

    static Failure capacity(int replicas) {
        return new Failure(
                Decision.UNSCHEDULABLE, "the eligible clusters do not have room for " + replicas + " replicas");
    }

    /** With what the clusters lack, which is worked out only for a failure that is told. */
    Failure lacking(Supplier<List<Shortage>> found) {
        return new Failure(reason, summary, found);
    }

    String message() {
        String lacks = Shortage.describe(shortages.get());
        return lacks.isEmpty() ? summary : summary + "; " + lacks;
    }
}
