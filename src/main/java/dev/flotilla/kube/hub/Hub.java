package dev.flotilla.kube.hub;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.StatusWriter;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What every stage shares: the hub's caches and indexes, the writers, the queues and the clock. */
public final class Hub {
    /** Long enough for a workload's copies to be made or to report together, short enough to feel immediate. */
    private static final Duration WORK_STATUS_DELAY = Duration.ofMillis(200);

    private static final Duration BINDING_STATUS_DELAY = Duration.ofMillis(300);

    private final ApiServer server;
    private final InformerRegistry registry = new InformerRegistry();
    private final Dispatcher dispatcher;
    private final InstantSource clock;
    private final MeterRegistry meters;
    private final Scope scope;
    private final Events events;
    private final Templates templates;
    private final Store<Cluster> clusters;
    private final Store<Policy> policies;
    private final Store<OverridePolicy> overrides;
    private final Store<Binding> bindings;
    private final Store<Work> works;
    private final Store<Customization> customizations;
    private final StatusWriter<Binding> bindingStatus;
    private final StatusWriter<Work> workStatus;
    private final Index<Binding, String, Key> bindingsByTemplate;
    private final Index<Binding, String, Key> bindingsByCluster;
    private final Index<Work, Key, Key> worksByBinding;
    private final Index<Work, String, Key> worksByCluster;
    private final Index<Work, String, Key> worksByObject;

    public Hub(ApiServer server, Dispatcher dispatcher, InstantSource clock, MeterRegistry meters, Scope scope) {
        this.server = server;
        this.dispatcher = dispatcher;
        this.clock = clock;
        this.meters = meters;
        this.scope = scope;
        events = new Events(server, dispatcher, clock, meters);
        templates = new Templates(server, registry, dispatcher, scope);
        clusters = store(Cluster.class, Kinds.CLUSTER);
        policies = store(Policy.class, Kinds.POLICY, Kinds.CLUSTER_POLICY);
        overrides = store(OverridePolicy.class, Kinds.OVERRIDE, Kinds.CLUSTER_OVERRIDE);
        bindings = store(Binding.class, Kinds.BINDING, Kinds.CLUSTER_BINDING);
        works = store(Work.class, Kinds.WORK);
        customizations = store(Customization.class, Kinds.CUSTOMIZATION);
        bindingStatus = new StatusWriter<>("binding-status", bindings, dispatcher, BINDING_STATUS_DELAY, Lane.STATUS);
        workStatus = new StatusWriter<>("work-status", works, dispatcher, WORK_STATUS_DELAY, Lane.RECORDS);
        bindingsByTemplate =
                bindings.index(binding -> List.of(binding.templateId().identity()));
        bindingsByCluster = bindings.index(binding -> binding.spec().holders());
        worksByBinding = works.index(work -> work.binding().stream().toList());
        worksByCluster = works.index(work -> List.of(work.cluster()));
        worksByObject = works.index(work -> work.manifests().stream()
                .map(manifest -> manifest.id().identity())
                .toList());
    }

    /** A store of one of Flotilla's own kinds, or of twins with the namespaced one first. Only before the start. */
    public <T extends ApiObject> Store<T> store(Class<T> shape, ResourceType... types) {
        return new Store<>(
                server,
                Stream.of(types)
                        .map(type -> registry.essential(server, type, shape))
                        .toList());
    }

    public ApiServer server() {
        return server;
    }

    public InformerRegistry registry() {
        return registry;
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    public InstantSource clock() {
        return clock;
    }

    public MeterRegistry meters() {
        return meters;
    }

    public Scope scope() {
        return scope;
    }

    public Events events() {
        return events;
    }

    public Templates templates() {
        return templates;
    }

    public Store<Cluster> clusters() {
        return clusters;
    }

    public Store<Policy> policies() {
        return policies;
    }

    public Store<OverridePolicy> overrides() {
        return overrides;
    }

    public Store<Binding> bindings() {
        return bindings;
    }

    public Store<Work> works() {
        return works;
    }

    public Store<Customization> customizations() {
        return customizations;
    }

    public StatusWriter<Binding> bindingStatus() {
        return bindingStatus;
    }

    public StatusWriter<Work> workStatus() {
        return workStatus;
    }

    /** The binding that refers to an object, whatever it is called. */
    public Optional<Binding> bindingOf(ObjectId template) {
        return bindings.peek(bindingsByTemplate.get(template.identity())).stream()
                .findFirst();
    }

    /** The bindings that must have a copy in a cluster. */
    public List<Binding> bindingsOn(String cluster) {
        return bindings.peek(bindingsByCluster.get(cluster));
    }

    /** In order of cluster name. */
    public List<Work> worksOf(Key binding) {
        return works.peek(worksByBinding.get(binding));
    }

    /** Like {@link #worksOf}, with the status that has not been written yet. */
    public List<Work> currentWorksOf(Key binding) {
        return worksByBinding.get(binding).stream()
                .flatMap(key -> workStatus.view(key).stream())
                .toList();
    }

    public List<Work> worksOn(String cluster) {
        return works.peek(worksByCluster.get(cluster));
    }

    /** The Works, in any cluster, that hold an object. */
    public List<Work> worksHolding(ObjectId object) {
        return works.peek(worksByObject.get(object.identity()));
    }

    /** Now, in the whole seconds that API objects hold. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }
}
