package dev.flotilla.server;

import dev.flotilla.api.core.NotReadyException;

/** What a process must see to before it may act, and keep checking. The {@link Supervisor} calls it every few seconds. */
interface Preparation {
    /** Why the process must not act; empty if it may. It throws if the hub does not answer. */
    String obstacle();

    /**
     * Makes what is missing.
     *
     * @param retryInformers to be run if those that have been failing may now succeed
     * @throws NotReadyException until it can tell
     */
    void prepare(Runnable retryInformers);

    /** Runs when the hub answers again after an outage. */
    default void hubReturned() {}

    /** Whether to stop writing to members while the hub fails, where no lease on the hub sees to that. */
    default boolean pausesWithoutHub() {
        return false;
    }
}
