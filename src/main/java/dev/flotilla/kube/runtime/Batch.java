package dev.flotilla.kube.runtime;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Steps that any number of threads work through together. After a failure, no further step starts. */
public final class Batch {
    private final Queue<Runnable> waiting;
    private int running;
    private @Nullable RuntimeException failure;

    private Batch(Collection<Runnable> steps) {
        waiting = new ArrayDeque<>(steps);
    }

    /**
     * Runs a reconcile's steps, which must not depend on one another, several at a time if the hub has workers to spare.
     * It returns when none runs any more, and throws the first failure.
     *
     * @param slow how many of them wait for the hub
     */
    public static void run(Collection<Runnable> steps, int slow, Dispatcher dispatcher) {
        var batch = new Batch(steps);
        if (slow > 1) {
            dispatcher.lend(slow - 1, batch::work);
        }
        batch.work();
        batch.await();
    }

    /** Returns once no step is left to start. */
    private void work() {
        for (Runnable step = next(); step != null; step = next()) {
            try {
                step.run();
            } catch (RuntimeException thrown) {
                fail(thrown);
            } catch (Error thrown) {
                fail(new IllegalStateException("a step did not end", thrown));
                throw thrown;
            } finally {
                end();
            }
        }
    }

    /** Waits for the steps that have started, and throws the first failure. */
    private synchronized void await() {
        try {
            while (running > 0) {
                wait();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            fail(new IllegalStateException("interrupted", interrupted));
        }
        if (failure != null) {
            throw failure;
        }
    }

    private synchronized @Nullable Runnable next() {
        Runnable step = waiting.poll();
        running += step == null ? 0 : 1;
        return step;
    }

    private synchronized void end() {
        running--;
        notifyAll();
    }

    private synchronized void fail(RuntimeException thrown) {
        failure = failure == null ? thrown : failure;
        waiting.clear();
    }
}
