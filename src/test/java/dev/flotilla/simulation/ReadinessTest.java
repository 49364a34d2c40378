package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.hub.Bindings;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReadinessTest {
    private final World world = new World(1, null);
    private final Simulation simulation = new Simulation(world, new DeletionOracle(world), 1, true);
    private final Replica replica = simulation.replicas.get(0);
    private final InformerRegistry registry = replica.beans.get(InformerRegistry.class);
    private final UnexpectedErrors log = new UnexpectedErrors();

    @AfterEach
    void stop() {
        simulation.close();
        log.close();
        log.requireNone();
    }

    @Test
    void anUnreachableHubNeverCountsAsSyncedOrReady() {
        new Users(world, false).setUp();
        world.down.add(world.hub.name());
        for (int round = 0; round < 100; round++) {
            simulation.watches().forEach(Watch::expire);
            registry.retryFailing();
            simulation.run(20);
            simulation.pass(Duration.ofSeconds(10));
            assertThat(registry.states()).isNotEmpty().noneMatch(Informer.State::synced);
            assertThat(registry.ready()).isFalse();
            assertThat(replica.dispatcher.leading()).isFalse();
        }
        assertThatThrownBy(replica.beans.get(Bindings.class)::all).isInstanceOf(NotReadyException.class);
        assertThat(simulation.network.writes).isZero();

        simulation.heal();
        simulation.settle();
        assertThat(registry.ready()).isTrue();
        Convergence.check(world);
    }

    static LongStream essentials() {
        var test = new ReadinessTest();
        try {
            return LongStream.range(0, test.simulation.watches().size());
        } finally {
            test.stop();
        }
    }

    @ParameterizedTest
    @MethodSource("essentials")
    void anyOneOfOurOwnKindsHoldsEveryWriteBackUntilItIsListed(long index) {
        new Users(world, false).setUp();
        Watch late = simulation.watches().get((int) index);
        late.stalledUntil = Long.MAX_VALUE;
        simulation.settle();
        assertThat(registry.ready()).as("ready without %s", late).isFalse();
        assertThat(simulation.network.writes).isZero();

        simulation.heal();
        simulation.settle();
        Convergence.check(world);
    }

    @Test
    void everyWatchBelongsToTheRegistry() {
        new Users(world, false).setUp();
        simulation.settle();
        assertThat(registry.states().stream().map(state -> state.cluster() + " " + state.resource()))
                .contains("east nodes", "hub deployments.apps")
                .containsExactlyInAnyOrderElementsOf(simulation.watches().stream()
                        .map(watch -> watch.store().name() + " " + watch.type().qualifiedName())
                        .toList());
        registry.stop();
        assertThat(simulation.watches()).isEmpty();
    }
}
