package dev.flotilla.kube.runtime;

import java.time.Duration;

/**
 * One run of a reconciler. Its writes carry it, so that the work which follows from them is as urgent as it was, and so
 * that a listener can tell its own controller's writes.
 */
public record Run(WorkQueue<?> queue, Object key, Lane lane) {
    /** The same run, for a write whose consequences belong in another lane. */
    public Run in(Lane other) {
        return new Run(queue, key, other);
    }

    /** Has its key reconciled again after a while. */
    @SuppressWarnings("unchecked") // The key came out of that queue.
    public void repeatAfter(Duration delay) {
        ((WorkQueue<Object>) queue).addAfter(key, delay, lane);
    }

    /** Has its key reconciled once more. */
    @SuppressWarnings("unchecked") // The key came out of that queue.
    public void repeat() {
        ((WorkQueue<Object>) queue).add(key, lane);
    }
}
