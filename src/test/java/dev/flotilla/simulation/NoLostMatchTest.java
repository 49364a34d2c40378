package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.detector.WaitingList;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Threads;
import dev.flotilla.kube.runtime.WorkerThreads;
import dev.flotilla.server.ControlPlane;
import dev.flotilla.server.ControlPlaneConfiguration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Templates and the policies that name them arrive in any order, and each must end up with a binding. */
class NoLostMatchTest {
    private final UnexpectedErrors log = new UnexpectedErrors();

    @AfterEach
    void stop() {
        log.close();
        log.requireNone();
    }

    @Test
    void inAnySeededInterleaving() {
        for (long seed = 1; seed <= 60; seed++) {
            var world = new World(seed, null, false);
            List<Runnable> arrivals = arrivals(world.hub, 5);
            Runnable arrive = () -> {
                if (!arrivals.isEmpty()) {
                    arrivals.remove(world.dice.below(arrivals.size())).run();
                }
            };
            try (var simulation = new Simulation(world, new DeletionOracle(world), 1, false)) {
                simulation.lateLists = world.dice.pick(List.of(0, 20));
                simulation.interleaving = 50;
                simulation.disturbance = arrive;
                simulation.run(world.dice.below(150));
                while (!arrivals.isEmpty()) {
                    arrive.run();
                    simulation.run(world.dice.below(6));
                }
                simulation.heal();
                // Too short for any sweep to repair a lost wake-up.
                simulation.settle(Duration.ofSeconds(1));
                assertThat(world.hub.all(Kinds.BINDING)).as("seed %d", seed).hasSize(5);
                assertThat(simulation
                                .replicas
                                .get(0)
                                .beans
                                .get(WaitingList.class)
                                .templates())
                        .noneMatch(id -> id.kind().equals("ConfigMap"));
            }
        }
    }

    @Test
    void onRealThreads() {
        int pairs = 500;
        var world = new World(1, null);
        var server = new MemoryServer(world.hub);
        ExecutorService threads = Executors.newCachedThreadPool(Threads.named("test"));
        var workers = new WorkerThreads();
        // Nothing ticks this dispatcher, so no retry or timer can make up for a lost wake-up.
        Wiring beans = Replica.wire(ControlPlaneConfiguration.class, world, workers, server, (name, access) -> server);
        Dispatcher dispatcher = beans.get(Dispatcher.class);
        ControlPlane plane = beans.get(ControlPlane.class);
        try (beans) {
            plane.start();
            await().until(() -> {
                server.deliver();
                plane.lead(true);
                return dispatcher.leading()
                        && beans.get(Templates.class)
                                .served(Manifests.CONFIG_MAP.gvk())
                                .isPresent();
            });
            List<Runnable> arrivals = arrivals(world.hub, pairs);
            server.deliver();
            arrivals.forEach(Runnable::run);
            // A template and its policy are in the same place in their watches, and so race each other.
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                CompletableFuture.allOf(server.watches().stream()
                                .map(watch -> CompletableFuture.runAsync(watch::catchUp, threads))
                                .toArray(CompletableFuture<?>[]::new))
                        .join();
                return dispatcher.idle() && server.watches().stream().noneMatch(Watch::pending);
            });
            assertThat(world.hub.all(Kinds.BINDING)).hasSize(pairs);
        } finally {
            dispatcher.lead(false);
            workers.close();
            threads.shutdown();
        }
    }

    private static List<Runnable> arrivals(ObjectStore hub, int pairs) {
        var server = new MemoryServer(hub);
        var arrivals = new ArrayList<Runnable>();
        for (int pair = 0; pair < pairs; pair++) {
            var key = new Key("default", "pair-" + pair);
            ObjectNode selector = Manifests.selector(Manifests.CONFIG_MAP);
            if (pair % 2 == 0) {
                selector.put("name", key.name());
            } else {
                selector.withObject("/labelSelector/matchLabels").put("team", key.name());
            }
            ObjectNode policy = Manifests.named(key);
            policy.withArray("/spec/resourceSelectors").add(selector);
            policy.withObject("/spec/placement");
            ObjectNode template = Manifests.template(Manifests.CONFIG_MAP, key, key.name(), 1, 0, "");
            arrivals.add(() -> server.create(Kinds.POLICY, policy));
            arrivals.add(() -> server.create(Manifests.CONFIG_MAP, template));
        }
        return arrivals;
    }
}
