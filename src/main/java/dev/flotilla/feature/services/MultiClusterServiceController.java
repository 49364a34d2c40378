package dev.flotilla.feature.services;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.networking.MultiClusterService;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Gives each MultiClusterService its {@link ServicePolicy}, and its consumers the endpoints that {@link Relay} decides. */
public final class MultiClusterServiceController implements Controller {
    private static final String KARMADAS_FINALIZER = "karmada.io/multiclusterservice-controller";
    private static final String KARMADAS_CLAIM = "multiclusterservice.karmada.io/permanent-id";

    private final Store<Policy> policies;
    private final Templates templates;
    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final Providers providers;
    private final ConsumerWorks consumers;
    private final Events events;
    private final Scope scope;
    private final InstantSource clock;
    private final Store<MultiClusterService> services;
    private final WorkQueue<Key> queue;

    public MultiClusterServiceController(
            ApiServer hub,
            InformerRegistry registry,
            Store<Policy> policies,
            Templates templates,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Providers providers,
            ConsumerWorks consumers,
            Events events,
            Scope scope,
            InstantSource clock,
            Dispatcher dispatcher) {
        this.policies = policies;
        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.providers = providers;
        this.consumers = consumers;
        this.events = events;
        this.scope = scope;
        this.clock = clock;
        services = new Store<>(hub, registry, MultiClusterService.class, Kinds.MULTI_CLUSTER_SERVICE);
        queue = dispatcher.queue("multi-cluster-service", this::reconcile);
    }

    @Override
    public void watch() {
        services.onChange(change -> wake(change.latest().key(), change));
        providers.onChange(Kinds.MULTI_CLUSTER_SERVICE, key -> queue.add(key, Lane.USER));
        works.onChange(change -> ConsumerWorks.serviceOf(change.latest()).ifPresent(key -> wake(key, change)));
        policies.onChange(change -> change.versions()
                .forEach(policy -> ServicePolicy.ownerOf(policy).ifPresent(key -> wake(key, change))));
        templates.onChange(Kinds.SERVICE, change -> wakeIfNamed(change.latest().key(), change));
        bindings.onChange(change -> {
            BindingSpec.Reference template = change.latest().spec().resource();
            if (template.kind().equals(Kinds.SERVICE.gvk().kind())) {
                wakeIfNamed(template.id().key(), change);
            }
        });
    }

    private void wakeIfNamed(Key service, Change<?> change) {
        if (services.peek(service).isPresent()) {
            wake(service, change);
        }
    }

    private void wake(Key service, Change<?> change) {
        if (!change.writtenBy(queue, service)) {
            queue.add(service, change.statusOnly() ? change.lane().atMost(Lane.STATUS) : change.lane());
        }
    }

    private void reconcile(Key key, Run run) {
        MultiClusterService service = services.find(key).orElse(null);
        if (service == null || service.metadata().terminating()) {
            disconnect(key, service, run);
            return;
        }
        Instant now = clock.instant();
        Optional<String> objection = ServicePolicy.objection(service, scope);
        if (objection.isPresent()) {
            events.warning(subjectOf(service), "NotActedOn", "Flotilla does not act on it: " + objection.get());
            if (service.crossCluster()) {
                report(service, List.of(ServiceStatus.refused(objection.get(), now)), run);
            }
            return;
        }
        ObjectId id = ObjectId.of(Kinds.SERVICE.gvk(), key);
        Optional<Unstructured> template = templates.find(id);
        Optional<String> obstacle = keepPolicy(service, run)
                .or(() -> template.isPresent() ? Optional.empty() : Optional.of("the hub has no " + id));
        if (obstacle.isEmpty()) {
            template.ifPresent(found -> takeFromKarmada(found, run));
        }
        var conditions = new ArrayList<>(List.of(ServiceStatus.applied(obstacle, bindings.of(id), now)));
        dispatch(service, template.map(found -> found.tree().at("/spec/ports")).orElseGet(Json::array), now, run)
                .ifPresent(conditions::add);
        report(service, conditions, run);
    }

    /** Empty while there is nothing new to say. */
    private Optional<Condition> dispatch(MultiClusterService service, JsonNode ports, Instant now, Run run) {
        SortedMap<String, Offer> offers = providers.offers(
                ObjectId.of(Kinds.MULTI_CLUSTER_SERVICE.gvk(), service.key()),
                () -> orAll(service.spec().providers()),
                run);
        ServicePolicy.named(service).stream()
                .filter(name -> clusters.named(name).isEmpty())
                .forEach(name ->
                        events.warning(subjectOf(service), "ClusterNotFound", "there is no Cluster named " + name));
        Map<String, List<Work>> existing = consumers.of(service.key()).stream()
                .collect(Collectors.groupingBy(Work::cluster, TreeMap::new, Collectors.toList()));
        Set<String> wanted = orAll(service.spec().consumers());
        var problems = new ArrayList<>(Offer.doubts(offers));
        var served = new HashSet<String>();
        for (String name : wanted) {
            // One that is down may be where the hub is cut off, and keeps its endpoints for when it returns.
            if (clusters.named(name).filter(Cluster::ready).isPresent()) {
                List<Work> own = existing.getOrDefault(name, List.of());
                Relay.Changes<Work> changes = Relay.dispatched(
                        service.key(),
                        name,
                        offers,
                        ServicePolicy.exposed(service, ports),
                        own.stream().map(ConsumerWorks::sent).toList());
                requireCertain(service, changes.surplus());
                problems.addAll(consumers.carryOut(service.key(), name, own, changes, run));
                served.add(name);
            }
        }
        List<Work> unwanted = existing.values().stream()
                .flatMap(List::stream)
                .filter(work -> !wanted.contains(work.cluster()))
                .toList();
        requireCertain(service, unwanted);
        unwanted.forEach(work -> consumers.withdraw(work, run));
        if (offers.values().stream().anyMatch(Offer::isPassing) && isJudged(service)) {
            return Optional.empty();
        }
        return Optional.of(ServiceStatus.dispatched(
                problems,
                consumers.of(service.key()).stream()
                        .filter(work -> served.contains(work.cluster()))
                        .toList(),
                now));
    }

    private static boolean isJudged(MultiClusterService service) {
        return Condition.find(service.status().conditions(), MultiClusterService.DISPATCHED)
                .filter(condition ->
                        condition.observedGeneration() == service.metadata().generation())
                .isPresent();
    }

    private void requireCertain(MultiClusterService service, List<Work> leaving) {
        if (leaving.stream().anyMatch(work -> !work.metadata().terminating())) {
            clusters.requireCaughtUp();
            services.requireLatest(service);
        }
    }

    private Set<String> orAll(List<String> named) {
        return new TreeSet<>(
                named.isEmpty()
                        ? clusters.readable().stream().map(Cluster::name).toList()
                        : named);
    }

    /** Returns why it has none. */
    private Optional<String> keepPolicy(MultiClusterService service, Run run) {
        Policy wanted = ServicePolicy.of(service);
        Policy existing = policies.find(wanted.key()).orElse(null);
        if (existing != null && ServicePolicy.ownerOf(existing).isEmpty()) {
            return Optional.of("the name of " + existing + " is taken");
        }
        if (existing == null) {
            services.requireAlive(service);
            policies.create(wanted, run);
        } else if (!existing.metadata().terminating() && !isLike(existing, wanted)) {
            services.requireLatest(service);
            policies.update(
                    existing,
                    new Policy(
                            existing.metadata()
                                    .withOwnerReferences(wanted.metadata().ownerReferences()),
                            wanted.spec()),
                    run);
        }
        return Optional.empty();
    }

    private static boolean isLike(Policy existing, Policy wanted) {
        return existing.spec().equals(wanted.spec())
                && existing.metadata()
                        .ownerReferences()
                        .equals(wanted.metadata().ownerReferences());
    }

    /** Karmada keeps policies away from such a Service, which ours must now hold. Its copies stay as they are. */
    private void takeFromKarmada(Unstructured template, Run run) {
        if (template.metadata()
                .label(Labels.CLAIMED_BY)
                .equals(Kinds.MULTI_CLUSTER_SERVICE.gvk().kind())) {
            bindings.of(template.id())
                    .ifPresent(binding -> bindings.updateMetadata(
                            binding,
                            binding.metadata()
                                    .withLabel(Labels.BINDING_MANAGED_BY, "")
                                    .withLabel(KARMADAS_CLAIM, ""),
                            run));
            templates
                    .store(template.gvk())
                    .updateMetadata(
                            template,
                            template.metadata().withLabel(Labels.CLAIMED_BY, "").withLabel(KARMADAS_CLAIM, ""),
                            run);
        }
    }

    /** The garbage collector takes its policy, which leaves the Service's copies where they are. */
    private void disconnect(Key key, @Nullable MultiClusterService departing, Run run) {
        List<Work> left = consumers.of(key);
        if (!left.isEmpty()
                && services.live(key)
                        .filter(found -> !found.metadata().terminating())
                        .isPresent()) {
            throw new NotReadyException("the MultiClusterService " + key + " is on the hub but not yet in the cache");
        }
        providers.forget(ObjectId.of(Kinds.MULTI_CLUSTER_SERVICE.gvk(), key), run);
        left.forEach(work -> consumers.withdraw(work, run));
        if (departing != null) {
            services.updateMetadata(departing, departing.metadata().withoutFinalizer(KARMADAS_FINALIZER), run);
        }
    }

    private void report(MultiClusterService service, List<Condition> fresh, Run run) {
        List<Condition> conditions = service.status().conditions();
        for (Condition condition : fresh) {
            conditions = condition.observing(service.metadata().generation()).setIn(conditions);
        }
        services.updateStatus(
                service,
                new MultiClusterService(
                        service.metadata(),
                        service.spec(),
                        new MultiClusterService.Status(
                                conditions, service.status().loadBalancer())),
                run.in(Lane.STATUS));
        fresh.stream()
                .filter(condition ->
                        condition.holds() && !Condition.holds(service.status().conditions(), condition.type()))
                .forEach(condition -> events.normal(
                        subjectOf(service),
                        condition.type().equals(MultiClusterService.DISPATCHED)
                                ? "DispatchEndpointSliceSucceed"
                                : "SyncServiceSucceed",
                        condition.message()));
    }

    private static Events.Subject subjectOf(MultiClusterService service) {
        return Events.Subject.of(Kinds.MULTI_CLUSTER_SERVICE, service);
    }
}
