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
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Submits workloads to a hub, in a namespace of its own, and times what the hub then shows of them. */
public final class Benchmark {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration SLOW_POLL = Duration.ofSeconds(1);
    private static final Duration QUIET = Duration.ofSeconds(2);

    /**
     * What one run measured.
     *
     * @param appliedSeconds from the first submission until every binding is FullyApplied
     * @param readySeconds until every template shows all its replicas ready; null if that was not waited for
     * @param hubWritesPerWorkload the control plane's and the agents', Events and Leases apart
     */
    public record Figures(
            int workloads,
            int clusters,
            double appliedSeconds,
            @Nullable Double readySeconds,
            double hubWritesPerWorkload,
            double hubWritesPerCopy) {}

    private interface Check {
        boolean passes() throws InterruptedException;
    }

    private final ApiServer hub;
    private final Duration patience;
    private final Duration linger;
    private final Consumer<String> progress;
    private final Consumer<Figures> result;

    /** @param linger for how long the load stays once {@code result} has heard of it */
    public Benchmark(
            ApiServer hub, Duration patience, Duration linger, Consumer<String> progress, Consumer<Figures> result) {
        this.hub = hub;
        this.patience = patience;
        this.linger = linger;
        this.progress = progress;
        this.result = result;
    }

    /** On the hub's own Ready clusters. It deletes its namespace afterwards, whatever the outcome. */
    public void run(int workloads, boolean awaitReady) throws InterruptedException {
        List<String> clusters = readyClusters().map(Cluster::name).toList();
        if (clusters.isEmpty()) {
            throw new IllegalStateException("the hub has no Ready cluster");
        }
        run(new Load(newNamespace(), clusters, false), workloads, awaitReady, () -> true);
    }

    /** On so many hollow clusters, which it removes again. */
    public void runHollow(int workloads, int clusters) throws InterruptedException {
        try (var fleet = new HollowFleet(hub, clusters)) {
            var load = new Load(newNamespace(), fleet.names(), true);
            try {
                progress.accept("registering " + clusters + " hollow clusters");
                fleet.register();
                await(
                        "the clusters are Ready",
                        () -> readyClusters()
                                        .filter(cluster ->
                                                cluster.spec().taints().size() == 1)
                                        .count()
                                >= clusters);
                run(load, workloads, true, () -> fleet.holding(load.namespace()) == clusters);
                await("the copies are deleted", () -> fleet.copiesIn(load.namespace()) == 0);
            } finally {
                fleet.unregister();
            }
            await("the clusters are removed", fleet::hasLeft);
        }
    }

    private Stream<Cluster> readyClusters() {
        return hub.list(Kinds.CLUSTER, "").stream()
                .map(cluster -> Json.read(cluster, Cluster.class))
                .filter(Cluster::ready);
    }

    private static String newNamespace() {
        return "flotilla-bench-" + Long.toString(System.currentTimeMillis(), Character.MAX_RADIX);
    }

    private void run(Load load, int workloads, boolean awaitReady, Check namespaceDelivered)
            throws InterruptedException {
        Unstructured namespace = Unstructured.of(hub.create(Kinds.NAMESPACE, load.namespaceObject()));
        var registry = new InformerRegistry();
        try {
            await("the namespace is delivered", namespaceDelivered);
            progress.accept("submitting " + workloads + " workloads for "
                    + load.clusters().size() + " clusters in the namespace " + load.namespace());
            result.accept(measure(load, workloads, awaitReady, registry));
            Thread.sleep(linger.toMillis());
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
        Parallel.forEach(workloads, number -> submit(load, "app-" + number, number % 2 == 0));
        double appliedSeconds = secondsUntilAll(applied, workloads, started, "applied");
        Double readySeconds = awaitReady ? secondsUntilAll(ready, workloads, started, "ready") : null;
        long ownWrites = 2L * workloads;
        double writesEach = (double) (settledWrites() - writesBefore - ownWrites) / workloads;
        int clusters = load.clusters().size();
        return new Figures(workloads, clusters, appliedSeconds, readySeconds, writesEach, writesEach / clusters);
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

    private void submit(Load load, String name, boolean policyFirst) {
        if (policyFirst) {
            hub.create(Kinds.POLICY, load.policy(name));
        }
        hub.create(Kinds.DEPLOYMENT, load.deployment(name));
        if (!policyFirst) {
            hub.create(Kinds.POLICY, load.policy(name));
        }
    }

    private void await(String what, Check check) throws InterruptedException {
        long started = System.nanoTime();
        while (!check.passes()) {
            if (System.nanoTime() - started > patience.toNanos()) {
                throw new IllegalStateException(
                        "gave up after " + patience.toSeconds() + " s of waiting until " + what);
            }
            Thread.sleep(SLOW_POLL.toMillis());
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
