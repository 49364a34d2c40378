package dev.flotilla.kube.runtime;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Threads on demand. One that ends a task goes on with the next, since waking another costs as much as a small task. */
public final class WorkerThreads implements Workers, AutoCloseable {
    private static final ThreadLocal<Queue<Runnable>> UPCOMING = ThreadLocal.withInitial(ArrayDeque::new);

    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("worker"));

    @Override
    public void execute(Runnable task) {
        threads.execute(() -> {
            Queue<Runnable> upcoming = UPCOMING.get();
            try {
                for (Runnable next = task; next != null; next = upcoming.poll()) {
                    next.run();
                }
            } finally {
                // An Error ends this thread, and must not take the next task with it.
                upcoming.forEach(this::execute);
                upcoming.clear();
            }
        });
    }

    @Override
    public void executeNext(Runnable task) {
        UPCOMING.get().add(task);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
