package dev.flotilla.bench;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Submits workloads to a hub, in a namespace of its own, and times what the hub then shows of them. */
public final class Benchmark {
    private static final int SUBMITTERS = 8;
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration QUIET = Duration.ofSeconds(2);

    /**
     * What one run measured.
     *
     * @param appliedSeconds from the first submission until every binding is FullyApplied
     * @param readySeconds until every template shows all its replicas ready; null if that was not waited for
     * @param hubWritesPerWorkload the control plane's, Events apart
     */
    public record Figures(
            int workloads,
            int clusters,
            double appliedSeconds,
            @Nullable Double readySeconds,
            double hubWritesPerWorkload) {}

    private final ApiServer hub;
    private final Duration patience;
    private final Consumer<String> progress;

    public Benchmark(ApiServer hub, Duration patience, Consumer<String> progress) {
        this.hub = hub;
        this.patience = patience;
        this.progress = progress;
    }

    /** Deletes its namespace afterwards, whatever the outcome. */
    public Figures run(int workloads, boolean awaitReady) throws InterruptedException {
        List<String> clusters = hub.list(Kinds.CLUSTER, "").stream()
                .map(cluster -> Json.read(cluster, Cluster.class))
                .filter(Cluster::ready)
                .map(Cluster::name)
                .toList();
        if (clusters.isEmpty()) {
            throw new IllegalStateException("the hub has no Ready cluster");
        }
        var load =
                new Load("flotilla-bench-" + Long.toString(System.currentTimeMillis(), Character.MAX_RADIX), clusters);
        Unstructured namespace = Unstructured.of(hub.create(Kinds.NAMESPACE, load.namespaceObject()));
        var registry = new InformerRegistry();
        try {
            progress.accept("submitting " + workloads + " workloads for " + clusters.size()
                    + " clusters in the namespace " + load.namespace());
            return measure(load, workloads, awaitReady, registry);
        } finally {
            registry.stop();
            hub.delete(Kinds.NAMESPACE, namespace.key(), namespace.metadata().uid());
        }
    }

    private Figures measure(Load load, int workloads, boolean awaitReady, InformerRegistry registry)
            throws InterruptedException {
        Informer<Boolean> applied = watch(
                registry,
                load,
                Kinds.BINDING,
                binding -> Condition.holds(
                        Json.read(binding, Binding.class).status().conditions(), BindingStatus.FULLY_APPLIED));
        Informer<Boolean> ready = watch(
                registry,
                load,
                Kinds.DEPLOYMENT,
                template -> template.at("/status/readyReplicas").asInt(0)
                        == load.clusters().size());
        registry.start();
        long writesBefore = settledWrites();
        long started = System.nanoTime();
        submit(load, workloads);
        double appliedSeconds = secondsUntilAll(applied, workloads, started, "applied");
        Double readySeconds = awaitReady ? secondsUntilAll(ready, workloads, started, "ready") : null;
        long ownWrites = 2L * workloads;
        return new Figures(
                workloads,
                load.clusters().size(),
                appliedSeconds,
                readySeconds,
                (double) (settledWrites() - writesBefore - ownWrites) / workloads);
    }

    private Informer<Boolean> watch(
            InformerRegistry registry, Load load, ResourceType type, Function<ObjectNode, Boolean> done) {
        return registry.open(
                Names.HUB,
                hub,
                type,
                Map.of("fieldSelector", "metadata.namespace=" + load.namespace()),
                done,
                informer -> {});
    }

    private void submit(Load load, int workloads) throws InterruptedException {
        ExecutorService submitters = Executors.newFixedThreadPool(SUBMITTERS, Threads.named("submitter"));
        try {
            List<Callable<Boolean>> submissions = IntStream.range(0, workloads)
                    .<Callable<Boolean>>mapToObj(number -> () -> {
                        submitOne(load, "app-" + number, number % 2 == 0);
                        return true;
                    })
                    .toList();
            for (Future<Boolean> submission : submitters.invokeAll(submissions)) {
                submission.get();
            }
        } catch (ExecutionException failure) {
            throw new IllegalStateException(
                    Objects.requireNonNullElse(failure.getCause(), failure).getMessage(), failure);
        } finally {
            submitters.shutdownNow();
        }
    }

    private void submitOne(Load load, String name, boolean policyFirst) {
        if (policyFirst) {
            hub.create(Kinds.POLICY, load.policy(name));
        }
        hub.create(Kinds.DEPLOYMENT, load.deployment(name));
        if (!policyFirst) {
            hub.create(Kinds.POLICY, load.policy(name));
        }
    }

    private double secondsUntilAll(Informer<Boolean> done, int workloads, long started, String what)
            throws InterruptedException {
        while (true) {
            long count = done.cached().stream().filter(Boolean::booleanValue).count();
            Duration elapsed = Duration.ofNanos(System.nanoTime() - started);
            if (count == workloads) {
                progress.accept("all " + what);
                return elapsed.toMillis() / 1000.0;
            }
            if (elapsed.compareTo(patience) > 0) {
                throw new IllegalStateException("only " + count + " of " + workloads + " workloads were " + what
                        + " after " + patience.toSeconds() + " s");
            }
            Thread.sleep(POLL.toMillis());
        }
    }

    /** The count once it stops moving or, on a hub that others use too, after a few tries. */
    private long settledWrites() throws InterruptedException {
        long count = -1;
        for (int tries = 0; tries < 15; tries++) {
            long earlier = count;
            count = WriteCounts.in(hub.fetch("/metrics", "text/plain"));
            if (count == earlier) {
                break;
            }
            Thread.sleep(QUIET.toMillis());
        }
        return count;
    }
}
