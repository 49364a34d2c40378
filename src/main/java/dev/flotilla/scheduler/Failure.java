package dev.flotilla.scheduler;

/**
 * Why a binding cannot be placed. The message leaves out figures that follow the clusters' load, which would otherwise
 * rewrite the status of every waiting binding whenever a pod starts.
 */
record Failure(String reason, String message) {
    static Failure spread(String message) {
        return new Failure(Decision.SCHEDULER_ERROR, message);
    }

    static Failure capacity(int replicas) {
        return new Failure(
                Decision.UNSCHEDULABLE, "the eligible clusters do not have room for " + replicas + " replicas");
    }
}
