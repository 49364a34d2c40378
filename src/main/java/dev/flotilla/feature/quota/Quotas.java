package dev.flotilla.feature.quota;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.scheduler.RefusedException;
import dev.flotilla.scheduler.SchedulerGate;
import java.util.List;

/** The hub's quotas, and the workloads that count against them. */
public final class Quotas extends Store<Quota> {
    private final Bindings bindings;
    private final Index<Quota, String, Key> byNamespace =
            index(quota -> List.of(quota.key().namespace()));
    private final Index<Binding, String, Key> workloadsByNamespace;

    public Quotas(ApiServer hub, InformerRegistry registry, Bindings bindings) {
        super(hub, registry, Quota.class, Kinds.QUOTA);
        this.bindings = bindings;
        workloadsByNamespace = bindings.index(
                binding -> binding.spec().workload() ? List.of(binding.key().namespace()) : List.of());
    }

    public SchedulerGate gate() {
        return new QuotaGate(this::enforcedIn, this::workloadsIn);
    }

    List<Key> keysIn(String namespace) {
        return byNamespace.get(namespace);
    }

    List<Binding> workloadsIn(String namespace) {
        return bindings.peek(workloadsByNamespace.get(namespace));
    }

    private List<Quota> enforcedIn(String namespace) {
        for (Unreadable odd : unreadable()) {
            if (odd.id().namespace().equals(namespace)) {
                throw new RefusedException("ApplyPolicyFailed", odd.problem());
            }
        }
        return peek(keysIn(namespace));
    }
}
