package dev.flotilla.feature.quota;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderGate;
import dev.flotilla.scheduler.RefusedException;
import dev.flotilla.scheduler.SchedulerGate;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The hub's quotas, and the workloads that count against them. */
public final class Quotas extends Store<Quota> implements RenderGate {
    private final Bindings bindings;
    private final Meter meter;
    private final QuotaGate gate;
    private final Index<Quota, String, Key> byNamespace =
            index(quota -> List.of(quota.key().namespace()));
    private final Index<Binding, String, Key> bindingsByNamespace;

    public Quotas(
            ApiServer hub,
            InformerRegistry registry,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Templates templates,
            Interpreter interpreter,
            OverrideIndex overrides) {
        super(hub, registry, Quota.class, Kinds.QUOTA);
        this.bindings = bindings;
        bindingsByNamespace = bindings.index(binding -> List.of(binding.key().namespace()));
        meter = new Meter(
                new Meter.Hub() {
                    @Override
                    public Optional<Unstructured> template(ObjectId id) {
                        return templates.peek(id);
                    }

                    @Override
                    public Optional<Cluster> cluster(String name) {
                        return clusters.peek(Key.clusterScoped(name));
                    }

                    @Override
                    public Map<String, Manifest> sent(Binding binding) {
                        return works.of(binding.key()).stream()
                                .filter(work -> work.carriesShareOf(binding)
                                        && !work.manifests().isEmpty())
                                .collect(Collectors.toMap(
                                        Work::cluster, work -> work.manifests().get(0), (one, other) -> one));
                    }
                },
                interpreter,
                overrides);
        gate = new QuotaGate(this::enforcedIn, this::bindingsIn, meter);
    }

    public SchedulerGate gate() {
        return gate;
    }

    @Override
    public boolean guards(Binding binding) {
        return !keysIn(binding.key().namespace()).isEmpty()
                && meter.counts(binding.templateId().gvk());
    }

    /** An override reaches the members without passing the scheduler, so growth is judged here once more. */
    @Override
    public Optional<String> objection(Binding binding) {
        return gate.objection(binding, binding);
    }

    List<Key> keysIn(String namespace) {
        return byNamespace.get(namespace);
    }

    Map<String, Quantity> takenIn(String namespace) {
        return Accounting.total(bindingsIn(namespace).stream().map(meter::taken));
    }

    private List<Binding> bindingsIn(String namespace) {
        return bindings.peek(bindingsByNamespace.get(namespace));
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
