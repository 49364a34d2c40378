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
    /** What a binding's pods request. */
    public interface Usage {
        /** If it were delivered as it is, with the template and the overrides as they are now. */
        Map<String, Quantity> asked(Binding binding);

        /** As it has been delivered, or else as it is about to be. */
        Map<String, Quantity> taken(Binding binding);
    }

    private final Function<String, List<Quota>> quotasIn;
    private final Function<String, List<Binding>> bindingsIn;
    private final Usage usage;

    public QuotaGate(Function<String, List<Quota>> quotasIn, Function<String, List<Binding>> bindingsIn, Usage usage) {
        this.quotasIn = quotasIn;
        this.bindingsIn = bindingsIn;
        this.usage = usage;
    }

    @Override
    public boolean guards(String namespace) {
        return !quotasIn.apply(namespace).isEmpty();
    }

    @Override
    public Optional<String> objection(@Nullable Binding stored, Binding placed) {
        Map<String, Quantity> before = stored == null ? Map.of() : usage.taken(stored);
        String namespace = placed.key().namespace();
        Map<String, Quantity> after = usage.asked(placed);
        Supplier<Map<String, Quantity>> others = () -> Accounting.total(bindingsIn.apply(namespace).stream()
                .filter(other -> !other.key().equals(placed.key()))
                .map(usage::taken));
        return quotasIn.apply(namespace).stream()
                .flatMap(quota -> Accounting.objection(quota, before, after, others).stream())
                .findFirst();
    }
}
