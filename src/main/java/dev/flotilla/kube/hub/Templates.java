package dev.flotilla.kube.hub;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.Discovery.Served;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import dev.flotilla.kube.runtime.Lane;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Every object on the hub that could be a template: one informer for each kind, following the kinds as they change. */
public final class Templates implements Controller {
    private static final Duration REDISCOVERY = Duration.ofSeconds(30);
    /** A CRD's status changes a moment before discovery shows it. */
    private static final List<Duration> AFTER_API_CHANGE = List.of(Duration.ofMillis(100), Duration.ofSeconds(1));
    /** Read by the control plane itself, even where policies may not claim them. */
    private static final Set<ResourceType> ALWAYS_WATCHED = Set.of(
            Kinds.SECRET,
            Kinds.NAMESPACE,
            Kinds.SERVICE,
            Kinds.CRD,
            Kinds.API_SERVICE,
            Kinds.PRIORITY_CLASS,
            Kinds.CLUSTER_ROLE,
            Kinds.ADMISSION_POLICY,
            Kinds.ADMISSION_BINDING);

    private record Watched(
            Served served,
            List<String> versions,
            Informer<Unstructured> informer,
            Store<Unstructured> store,
            Index<Unstructured, String, Key> index) {}

    private final ApiServer hub;
    private final InformerRegistry registry;
    private final Scope scope;
    private final Job discoveries;
    private final Map<String, Watched> byGroupKind = new ConcurrentHashMap<>();
    private final List<Consumer<Change<Unstructured>>> indexers = new CopyOnWriteArrayList<>();
    private final List<Consumer<Change<Unstructured>>> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Gvk>> syncListeners = new CopyOnWriteArrayList<>();
    private final AtomicInteger followUps = new AtomicInteger();

    public Templates(ApiServer hub, InformerRegistry registry, Dispatcher dispatcher, Scope scope) {
        this.hub = hub;
        this.registry = registry;
        this.scope = scope;
        this.discoveries = dispatcher.standbyJob("discovery", Names.HUB, this::discover);
    }

    @Override
    public void watch() {
        registry.onStart(this::rediscover);
        onChange(change -> {
            Gvk kind = change.latest().gvk();
            if (change.lane() != Lane.BACKLOG
                    && (kind.equals(Kinds.CRD.gvk()) || kind.equals(Kinds.API_SERVICE.gvk()))) {
                followUps.set(1);
                discoveries.after(AFTER_API_CHANGE.get(0));
            }
        });
    }

    public void rediscover() {
        followUps.set(1);
        discoveries.soon();
    }

    /** A listener that is added after the start hears only of later changes. */
    public synchronized void onChange(Consumer<Change<Unstructured>> listener) {
        listeners.add(listener);
        byGroupKind.values().forEach(watched -> watched.informer().onChange(listener));
    }

    /** Changes to one kind. */
    public void onChange(ResourceType type, Consumer<Change<Unstructured>> listener) {
        onChange(change -> {
            if (change.latest().gvk().equals(type.gvk())) {
                listener.accept(change);
            }
        });
    }

    /** Runs after every completed list of a kind. */
    public void onSync(Consumer<Gvk> listener) {
        syncListeners.add(listener);
    }

    /** Only before the start. It may keep the ids of a kind that has gone. */
    public <V> Index<Unstructured, V, ObjectId> index(Function<Unstructured, ? extends Collection<V>> valuesOf) {
        var index = new Index<Unstructured, V, ObjectId>(Unstructured::id, valuesOf);
        indexers.add(index);
        return index;
    }

    /** The kinds that are watched now, each in the hub's preferred version. */
    public List<Served> kinds() {
        return byGroupKind.values().stream()
                .map(Watched::served)
                .sorted(Comparator.comparing(served -> served.type().qualifiedName()))
                .toList();
    }

    /** How the hub serves a kind, at whichever version it prefers. */
    public Optional<Served> served(Gvk kind) {
        return watched(kind).map(Watched::served);
    }

    /** See {@link Conversions#versionsOf}. */
    List<String> versionsOf(Gvk kind) {
        return watched(kind).map(Watched::versions).orElse(List.of());
    }

    /**
     * Reads and writes of one kind.
     *
     * @throws NotReadyException if the kind is not watched
     */
    public Store<Unstructured> store(Gvk kind) {
        return watched(kind)
                .orElseThrow(() -> new NotReadyException("the hub is not known to serve " + kind))
                .store();
    }

    /**
     * The object, in the hub's preferred version.
     *
     * @throws NotReadyException if it is not known whether it exists
     */
    public Optional<Unstructured> find(ObjectId id) {
        return store(id.gvk()).find(id.key());
    }

    /** A Service, such as an interpreter webhook's. See {@link #find}. */
    public Optional<ObjectNode> service(Key key) {
        return find(ObjectId.of(Kinds.SERVICE.gvk(), key)).map(Unstructured::tree);
    }

    /** See {@link Informer#peek}. */
    public Optional<Unstructured> peek(ObjectId id) {
        return watched(id.gvk()).flatMap(watched -> watched.store().peek(id.key()));
    }

    /** Asks the hub, for when a stale answer could destroy something. Empty means that it is certainly gone. */
    public Optional<Unstructured> live(ObjectId id) {
        Optional<Unstructured> found =
                watched(id.gvk()).flatMap(watched -> watched.store().live(id.key()));
        if (found.isPresent()) {
            return found;
        }
        // "Not found" is also the answer for an API version that is no longer served.
        if (watched(id.gvk())
                .filter(watched -> watched.informer().state().watching())
                .isPresent()) {
            return Optional.empty();
        }
        Discovery discovery = Discovery.read(hub);
        if (discovery.inDoubt(id.gvk().group())) {
            throw new NotReadyException("the API of " + id.gvk() + " is unavailable");
        }
        return Optional.ofNullable(discovery.preferred().get(id.gvk().groupKind()))
                .flatMap(served -> hub.get(served.type(), id.key()))
                .map(Unstructured::of);
    }

    /** Everything cached so far. */
    public List<Unstructured> cached() {
        return kinds().stream()
                .flatMap(served -> cached(served.type().gvk()).stream())
                .toList();
    }

    /** Everything of one kind that is cached so far. */
    public List<Unstructured> cached(Gvk kind) {
        return watched(kind).map(watched -> watched.store().cached()).orElse(List.of());
    }

    /**
     * The cached objects that a selector could select, and possibly others, found without a scan of the kind.
     *
     * @param confinedTo the namespace that the selector's owner is in; empty if it is cluster-scoped
     */
    public List<Unstructured> candidates(ResourceSelector selector, String confinedTo) {
        Watched watched = byGroupKind.get(selector.gvk().groupKind());
        if (watched == null) {
            return List.of();
        }
        String namespace = confinedTo.isEmpty() ? selector.namespace() : confinedTo;
        if (!selector.name().isEmpty()) {
            boolean anyNamespace =
                    namespace.isEmpty() && watched.served().type().namespaced();
            return watched.store()
                    .peek(
                            anyNamespace
                                    ? watched.index().get(nameTerm(selector.name()))
                                    : List.of(new Key(namespace, selector.name())));
        }
        return alternatives(namespace, selector.labelSelector()).stream()
                .min(Comparator.comparingInt(
                        terms -> terms.stream().mapToInt(watched.index()::count).sum()))
                .map(terms -> watched.store()
                        .peek(terms.stream()
                                .flatMap(term -> watched.index().get(term).stream())
                                .toList()))
                .orElseGet(watched.store()::cached);
    }

    /** Ways to narrow a search. Whatever is selected is found under one of the terms of each. */
    private static List<List<String>> alternatives(String namespace, @Nullable LabelSelector labels) {
        var alternatives = new ArrayList<List<String>>();
        if (!namespace.isEmpty()) {
            alternatives.add(List.of(namespaceTerm(namespace)));
        }
        if (labels != null) {
            labels.matchLabels().forEach((key, value) -> alternatives.add(List.of(labelTerm(key, value))));
            labels.matchExpressions().stream()
                    .filter(expression -> expression.operator().equals("In"))
                    .forEach(expression -> alternatives.add(expression.values().stream()
                            .map(value -> labelTerm(expression.key(), value))
                            .toList()));
        }
        return alternatives;
    }

    private static List<String> terms(Unstructured object) {
        var terms = new ArrayList<>(List.of(namespaceTerm(object.key().namespace()), nameTerm(object.name())));
        object.metadata().labels().forEach((key, value) -> terms.add(labelTerm(key, value)));
        return terms;
    }

    private static String namespaceTerm(String namespace) {
        return "namespace " + namespace;
    }

    private static String nameTerm(String name) {
        return "name " + name;
    }

    private static String labelTerm(String key, String value) {
        return key + "=" + value;
    }

    private Optional<Watched> watched(Gvk kind) {
        return Optional.ofNullable(byGroupKind.get(kind.groupKind()));
    }

    private void discover() {
        Discovery discovery = Discovery.read(hub);
        Map<String, Served> wanted = discovery.preferred();
        Map<String, List<String>> versions = discovery.versions();
        wanted.values()
                .removeIf(served -> !served.watchable()
                        || !(scope.includes(served.type().gvk()) || ALWAYS_WATCHED.contains(served.type())));
        for (Map.Entry<String, Watched> entry : List.copyOf(byGroupKind.entrySet())) {
            Served served = entry.getValue().served();
            // A new informer announces every template again, which a change of versions calls for too.
            boolean same = served.equals(wanted.get(entry.getKey()))
                    && entry.getValue().versions().equals(versions.get(entry.getKey()));
            if (!same && !discovery.inDoubt(served.type().gvk().group())) {
                byGroupKind.remove(entry.getKey());
                registry.close(entry.getValue().informer());
            }
        }
        wanted.forEach((groupKind, served) -> {
            if (!byGroupKind.containsKey(groupKind)) {
                open(served, versions.getOrDefault(groupKind, List.of()));
            }
        });
        boolean again = followUps.getAndSet(0) > 0;
        discoveries.after(again ? AFTER_API_CHANGE.get(1) : REDISCOVERY);
    }

    private synchronized void open(Served served, List<String> versions) {
        Gvk kind = served.type().gvk();
        registry.open(Names.HUB, hub, served.type(), Map.of(), Unstructured::of, informer -> {
            var store = new Store<>(hub, List.of(informer));
            byGroupKind.put(
                    kind.groupKind(), new Watched(served, versions, informer, store, store.index(Templates::terms)));
            indexers.forEach(informer::indexWith);
            listeners.forEach(informer::onChange);
            informer.onSync(() -> syncListeners.forEach(listener -> listener.accept(kind)));
        });
    }
}
