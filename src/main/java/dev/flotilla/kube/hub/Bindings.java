package dev.flotilla.kube.hub;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.StatusWriter;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The hub's ResourceBindings and ClusterResourceBindings, and the one writer of their status. */
public final class Bindings extends Store<Binding> implements Controller {
    /** Long enough for a workload's copies to be made or to report together, short enough to feel immediate. */
    private static final Duration STATUS_DELAY = Duration.ofMillis(300);

    /** Every write carries all the reports, so one for each that comes in would cost the square of their number. */
    private static final Duration REST_FOR_EACH_REPORT = Duration.ofMillis(4);

    private final StatusWriter<Binding> status;
    private final Index<Binding, String, Key> byTemplate =
            index(binding -> List.of(binding.templateId().identity()));
    private final Index<Binding, String, Key> byCluster =
            index(binding -> binding.spec().holders());

    public Bindings(ApiServer hub, InformerRegistry registry, Dispatcher dispatcher, InstantSource clock) {
        super(hub, registry, Binding.class, Kinds.BINDING, Kinds.CLUSTER_BINDING);
        status = new StatusWriter<>(
                "binding-status",
                this,
                dispatcher,
                clock,
                STATUS_DELAY,
                binding -> REST_FOR_EACH_REPORT.multipliedBy(
                        binding.status().aggregatedStatus().size()),
                Lane.STATUS);
    }

    @Override
    public void onLeading() {
        status.forget();
    }

    public StatusWriter<Binding> status() {
        return status;
    }

    /** Sets a condition of which one controller is in charge, or removes it. Returns whether that changes anything. */
    public boolean report(Binding binding, String type, Optional<Condition> condition) {
        UnaryOperator<Binding> change = stored -> stored.withStatus(stored.status()
                .withConditions(condition
                        .map(present -> present.setIn(stored.status().conditions()))
                        .orElseGet(() -> Condition.without(stored.status().conditions(), type))));
        Binding current = status.view(binding.key()).orElse(binding);
        boolean changes = !change.apply(current).status().equals(current.status());
        if (changes) {
            status.submit(binding, type, change);
        }
        return changes;
    }

    /** The binding that refers to an object, whatever it is called. */
    public Optional<Binding> of(ObjectId template) {
        return peek(byTemplate.get(template.identity())).stream().findFirst();
    }

    /** The bindings that must have a copy in a cluster. */
    public List<Binding> on(String cluster) {
        return peek(byCluster.get(cluster));
    }
}
