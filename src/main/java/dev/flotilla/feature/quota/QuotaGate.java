package dev.flotilla.feature.quota;

import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.scheduler.SchedulerGate;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Refuses placements that would take a namespace over one of its quotas. */
final class QuotaGate implements SchedulerGate {
    private static final int FORBIDDEN = 403;

    private final Function<String, List<Quota>> quotasIn;
    private final Function<String, List<Binding>> bindingsIn;

    QuotaGate(Function<String, List<Quota>> quotasIn, Function<String, List<Binding>> bindingsIn) {
        this.quotasIn = quotasIn;
        this.bindingsIn = bindingsIn;
    }

    @Override
    public boolean guards(String namespace) {
        return !quotasIn.apply(namespace).isEmpty();
    }

    /**
     * After an objection the scheduler still writes the binding, with the clusters that it had.
     *
     * @throws ApiException if even that would exceed a quota, because each replica now asks for more
     */
    @Override
    public Optional<String> objection(@Nullable Binding stored, Binding placed) {
        Optional<String> objection = excess(stored, placed);
        if (objection.isPresent()
                && stored != null
                && excess(
                                stored,
                                placed.withSpec(
                                        placed.spec().withClusters(stored.spec().clusters())))
                        .isPresent()) {
            throw new ApiException(FORBIDDEN, "QuotaExceeded", objection.get());
        }
        return objection;
    }

    private Optional<String> excess(@Nullable Binding stored, Binding placed) {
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
