package dev.flotilla.kube.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.Steps;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StatusWriterTest {
    private static final Key KEY = Key.clusterScoped("reader");
    private static final Duration DELAY = Duration.ofMillis(300);

    private static final Run RUN = new Run(null, KEY, Lane.USER);

    private Duration rest = Duration.ZERO;
    private final Steps steps = new Steps();
    private final ObjectStore hub = new ObjectStore("hub", steps);
    private final MemoryServer server = new MemoryServer(hub);
    private final InformerRegistry registry = new InformerRegistry();
    private final Store<Binding> store =
            new Store<>(server, List.of(registry.essential(server, Kinds.CLUSTER_BINDING, Binding.class)));
    private final StatusWriter<Binding> writer =
            new StatusWriter<>("status", store, steps.dispatcher, steps, DELAY, each -> rest, Lane.STATUS);
    private Binding binding;

    @BeforeEach
    void start() {
        registry.start();
        server.deliver();
        binding = create();
    }

    @Test
    void changesOfSeveralAuthorsShareOneWriteAndAreSeenBeforeIt() {
        long before = hub.version();
        writer.submit(binding, "scheduler", observed(1));
        writer.submit(binding, "scheduler", observed(2));
        writer.submit(binding, "other", each -> each.withStatus(each.status().withSchedulerObservingAffinityName("a")));
        BindingStatus expected =
                BindingStatus.EMPTY.withSchedulerObservedGeneration(2).withSchedulerObservingAffinityName("a");
        assertThat(writer.view(KEY).orElseThrow().status()).isEqualTo(expected);
        assertThat(hub.version()).isEqualTo(before);

        steps.pass(DELAY);
        assertThat(stored().status()).isEqualTo(expected);
        assertThat(hub.version()).isEqualTo(before + 1);
    }

    @Test
    void theSpecIsNotDecodedAgain() {
        writer.submit(binding, "scheduler", observed(1));
        steps.pass(DELAY);

        Binding cached = store.find(KEY).orElseThrow();
        assertThat(cached.status().schedulerObservedGeneration()).isOne();
        assertThat(cached).isEqualTo(stored());
        assertThat(cached.spec()).isSameAs(binding.spec());
    }

    @Test
    void aChangeOutlivesAConflict() {
        writer.submit(binding, "scheduler", observed(1));
        server.patch(Kinds.CLUSTER_BINDING, KEY, Flow.tree("{metadata: {labels: {a: b}}}"));
        steps.pass(DELAY);
        assertThat(stored().status()).isEqualTo(BindingStatus.EMPTY);

        server.deliver();
        steps.pass(DELAY);
        assertThat(stored().status().schedulerObservedGeneration()).isOne();
    }

    @Test
    void aChangeNeverReachesASuccessorOfTheSameName() {
        writer.submit(binding, "scheduler", observed(1));
        store.delete(binding, RUN);
        create();
        steps.pass(DELAY);
        assertThat(stored().status()).isEqualTo(BindingStatus.EMPTY);
    }

    @Test
    void aChangeMadeDuringAWriteIsNotLost() {
        var once = new AtomicBoolean(true);
        writer.derive(each -> {
            if (once.getAndSet(false)) {
                writer.submit(binding, "scheduler", observed(2));
            }
            return each;
        });
        writer.submit(binding, "scheduler", observed(1));
        steps.pass(DELAY);
        assertThat(stored().status().schedulerObservedGeneration()).isOne();
        steps.pass(DELAY);
        assertThat(stored().status().schedulerObservedGeneration()).isEqualTo(2);
    }

    @Test
    void aCostlyObjectRestsAfterAWriteAndNotBefore() {
        rest = DELAY.multipliedBy(10);
        writer.submit(binding, "scheduler", observed(1));
        steps.pass(DELAY);
        assertThat(stored().status().schedulerObservedGeneration()).isOne();

        writer.submit(binding, "scheduler", observed(2));
        steps.pass(rest.minusMillis(1));
        assertThat(stored().status().schedulerObservedGeneration()).isOne();
        steps.pass(Duration.ofMillis(1));
        assertThat(stored().status().schedulerObservedGeneration()).isEqualTo(2);

        writer.submit(binding, "scheduler", observed(3));
        writer.hurry(KEY);
        steps.run();
        assertThat(stored().status().schedulerObservedGeneration()).isEqualTo(3);
    }

    @Test
    void whatIsForgottenIsNotWritten() {
        writer.submit(binding, "scheduler", observed(1));
        writer.forget();
        steps.pass(DELAY);
        assertThat(stored()).isEqualTo(binding);
    }

    private Binding create() {
        return store.create(
                Flow.tree("{metadata: {name: reader}, spec: {resource: {kind: ClusterRole, name: reader}}}"), RUN);
    }

    private Binding stored() {
        return store.live(KEY).orElseThrow();
    }

    private static UnaryOperator<Binding> observed(long generation) {
        return each -> each.withStatus(each.status().withSchedulerObservedGeneration(generation));
    }
}
