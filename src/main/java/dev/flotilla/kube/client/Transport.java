package dev.flotilla.kube.client;

import dev.flotilla.api.core.Names;
import dev.flotilla.kube.runtime.Threads;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The threads that all connections share. A Vert.x for each client would cost five threads for each member. */
public final class Transport implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MILLIS = 5000;

    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(80);

    private final Duration longestSilence;
    private final Vertx vertx;
    private final ExecutorService workers = Executors.newCachedThreadPool(Threads.named("informer"));
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.named("watch-timer"));

    public Transport() {
        this(LONGEST_SILENCE);
    }

    /** @param longestSilence after which a connection counts as dead */
    Transport(Duration longestSilence) {
        this.longestSilence = longestSilence;
        // The JDK's resolver honours the system's configuration, and Netty's is slow to load.
        System.setProperty("vertx.disableDnsResolver", "true");
        vertx = Vertx.vertx(new VertxOptions()
                .setUseDaemonThread(true)
                // On a busy machine the default of two seconds prints stack traces about nothing.
                .setMaxEventLoopExecuteTime(TimeUnit.SECONDS.toNanos(30))
                // A request that starts on one loop and uses a connection of another is handed back and forth.
                .setEventLoopPoolSize(Math.max(1, Runtime.getRuntime().availableProcessors() / 4))
                .setFileSystemOptions(
                        new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));
    }

    /**
     * Connects as the operator's own kubeconfig says. Its credential plugins are run, so never pass one from elsewhere.
     *
     * @param kubeconfig null for {@code KUBECONFIG}, the home folder's file or the pod's service account
     */
    public ApiServer connect(@Nullable Path kubeconfig) {
        return connect(configOf(kubeconfig));
    }

    /** @throws IllegalArgumentException naming the field that cannot be used */
    public static Config configOf(@Nullable Path kubeconfig) {
        return kubeconfig == null ? Kubeconfigs.usual() : Kubeconfigs.named(kubeconfig);
    }

    /** Build a member's configuration from {@link Config#empty()}: any other start inherits local credentials. */
    public ApiServer connect(Config config) {
        // fabric8 would repeat even a create whose reply was lost. The work queue retries instead.
        config.setRequestRetryBackoffLimit(0);
        config.setConnectionTimeout(CONNECT_TIMEOUT_MILLIS);
        config.setHttp2Disable(true);
        config.setUserAgent(Names.FIELD_MANAGER);
        return new HttpApiServer(Clients.of(config, vertx, longestSilence), config.getMasterUrl(), this);
    }

    /** Runs a task that may block, after a delay. Does nothing once closed. */
    void later(Duration delay, Runnable task) {
        try {
            var unused = timer.schedule(() -> workers.execute(task), delay.toMillis(), TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException closed) {
            // Nothing that waited for it is left.
        }
    }

    /** For work that may block. */
    Executor executor() {
        return workers;
    }

    Duration longestSilence() {
        return longestSilence;
    }

    @Override
    public void close() {
        timer.shutdownNow();
        workers.shutdownNow();
        // Connections that are still closing would each log a stack trace if their threads went first.
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(vertx::close);
    }
}
