package dev.flotilla.feature.quota;

import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Binding;
import dev.flotilla.scheduler.SchedulerGate;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Refuses placements that would take a namespace over one of its quotas. */
public final class QuotaGate implements SchedulerGate {

    private final Function<String, List<Quota>> quotasIn;
    private final Function<String, List<Binding>> bindingsIn;

    public QuotaGate(Function<String, List<Quota>> quotasIn, Function<String, List<Binding>> bindingsIn) {
        this.quotasIn = quotasIn;
        this.bindingsIn = bindingsIn;
    }

    @Override
    public boolean guards(String namespace) {
        return !quotasIn.apply(namespace).isEmpty();
    }

    @Override
    public Optional<String> objection(@Nullable Binding stored, Binding placed) {
        String namespace = placed.key().namespace();
        Map<String, Quantity> before = stored == null ? Map.of() : Accounting.usage(stored.spec());
        Map<String, Quantity> after = Accounting.usage(placed.spec());
        Supplier<Map<String, Quantity>> others = () -> Accounting.usage(bindingsIn.apply(namespace).stream()
                .filter(other -> !other.key().equals(placed.key()))
                .toList());
        return quotasIn.apply(namespace).stream()
                .flatMap(quota -> Accounting.objection(quota, before, after, others).stream())
                .findFirst();
    }
}
