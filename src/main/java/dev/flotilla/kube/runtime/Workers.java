package dev.flotilla.kube.runtime;

import java.util.concurrent.Executor;

/** Where a {@link Dispatcher} runs its tasks. */
public interface Workers extends Executor {
    /** Like {@link #execute}, for the one task that takes the place of the caller's, which has nothing left to do. */
    default void executeNext(Runnable task) {
        execute(task);
    }
}
