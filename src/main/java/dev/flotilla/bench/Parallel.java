package dev.flotilla.bench;

import dev.flotilla.kube.runtime.Threads;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Makes a benchmark's requests from a fixed number of threads. */
final class Parallel {
    private static final int THREADS = 8;

    private Parallel() {}

    /** Runs the action for each number below {@code count}, and throws the first failure. */
    static void forEach(int count, IntConsumer action) throws InterruptedException {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS, Threads.named("submitter"));
        try {
            List<Callable<Object>> tasks = IntStream.range(0, count)
                    .mapToObj(number -> Executors.callable(() -> action.accept(number)))
                    .toList();
            for (Future<Object> task : threads.invokeAll(tasks)) {
                task.get();
            }
        } catch (ExecutionException failure) {
            throw new IllegalStateException(
                    Objects.requireNonNullElse(failure.getCause(), failure).getMessage(), failure);
        } finally {
            threads.shutdownNow();
        }
    }
}
