package dev.flotilla.bench;

import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.election.Leases;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.Threads;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.kube.runtime.WorkerThreads;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** Plays the agents of many pull members: it registers them, renews their Leases and answers their Works. */
public final class HollowFleet implements AutoCloseable {
    private static final int ANSWERERS = 16;
    private static final int RENEWERS = 32;
    private static final int RENEWALS_IN_A_LEASE = 4;
    private static final long TICK_MILLIS = 20;

    private final ApiServer hub;
    private final List<String> names;
    private final Set<String> registered = ConcurrentHashMap.newKeySet();
    private final InformerRegistry registry = new InformerRegistry();
    private final WorkerThreads threads = new WorkerThreads();
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.named("hollow-timer"));
    private final Dispatcher dispatcher =
            new Dispatcher(InstantSource.system(), threads, new SimpleMeterRegistry(), ANSWERERS);
    private final Store<Work> works;
    private final WorkQueue<Key> answers = dispatcher.queue("answer", this::answer);
    private final WorkQueue<String> renewals = dispatcher.ownQueue("lease", Names.HUB, RENEWERS, this::renew);

    /** Refuses a hub that has real members, whose workloads could be moved to clusters that run nothing. */
    public HollowFleet(ApiServer hub, int size) {
        hub.list(Kinds.CLUSTER, "").stream()
                .map(cluster -> Unstructured.of(cluster).metadata())
                .filter(cluster -> cluster.label(HollowObjects.MARK).isEmpty())
                .findFirst()
                .ifPresent(real -> {
                    throw new IllegalStateException(
                            "hollow clusters need a hub of their own, and this one has the member " + real.name());
                });
        this.hub = hub;
        names = IntStream.range(0, size).mapToObj(number -> "hollow-" + number).toList();
        works = new Store<>(hub, registry, Work.class, Kinds.WORK);
    }

    List<String> names() {
        return names;
    }

    void register() throws InterruptedException {
        works.onChange(change -> {
            if (change.after() != null && !change.writtenBy(answers)) {
                answers.add(change.latest().key(), Lane.USER);
            }
        });
        registry.start();
        dispatcher.lead(true);
        var unused = timer.scheduleWithFixedDelay(dispatcher::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
        createUnlessThere(
                Kinds.NAMESPACE, Json.object().set("metadata", Json.tree(Key.clusterScoped(Names.CLUSTER_NAMESPACE))));
        List<ClusterStatus.ApiEnablement> apis = builtInApis();
        Parallel.forEach(names.size(), number -> {
            String name = names.get(number);
            registered.add(name);
            createUnlessThere(Kinds.LEASE, HollowObjects.lease(name, Instant.now()));
            // Spread evenly, as real agents' renewals are.
            renewals.addAfter(
                    name,
                    HollowObjects.LEASE.multipliedBy(number).dividedBy((long) RENEWALS_IN_A_LEASE * names.size()),
                    Lane.USER);
            createUnlessThere(Kinds.CLUSTER, HollowObjects.cluster(name));
            hub.send(Request.of(
                            Request.Verb.PATCH,
                            Kinds.CLUSTER,
                            Key.clusterScoped(name),
                            HollowObjects.clusterStatus(apis, Timestamps.now(InstantSource.system())))
                    .on("status"));
        });
    }

    /** How many members have been sent a Namespace, and have answered. */
    long holding(String namespace) {
        String identity =
                ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(namespace)).identity();
        return works.cached().stream()
                .filter(work -> work.holds(identity) && work.upToDate())
                .count();
    }

    /** How many Works hold something in a namespace. */
    long copiesIn(String namespace) {
        return works.cached().stream()
                .filter(work -> work.manifests().stream()
                        .anyMatch(manifest -> manifest.id().namespace().equals(namespace)))
                .count();
    }

    /** Deletes the Clusters. Their Works are still answered, until this is closed. */
    void unregister() throws InterruptedException {
        Parallel.forEach(names.size(), number -> hub.delete(Kinds.CLUSTER, Key.clusterScoped(names.get(number)), ""));
    }

    /** Whether the Clusters have gone. If so, their Leases are deleted. */
    boolean hasLeft() throws InterruptedException {
        if (hub.list(Kinds.CLUSTER, "").stream()
                .anyMatch(cluster -> registered.contains(ObjectId.of(cluster).name()))) {
            return false;
        }
        renewals.close();
        Parallel.forEach(names.size(), number -> hub.delete(Kinds.LEASE, Leases.ofAgent(names.get(number)), ""));
        return true;
    }

    @Override
    public void close() {
        dispatcher.lead(false);
        timer.shutdownNow();
        registry.stop();
        threads.close();
    }

    private void answer(Key key, Run run) {
        Work work = works.find(key)
                .filter(found -> registered.contains(found.cluster()))
                .orElse(null);
        if (work == null) {
            return;
        }
        if (work.metadata().terminating()) {
            works.updateMetadata(work, work.metadata().withoutFinalizer(Finalizers.WORK), run);
        } else if (!work.upToDate()) {
            works.replaceStatus(work, HollowObjects.report(work, Timestamps.now(InstantSource.system())), run);
        }
    }

    private void renew(String name, Run run) {
        run.repeatAfter(HollowObjects.LEASE.dividedBy(RENEWALS_IN_A_LEASE));
        hub.patch(Kinds.LEASE, Leases.ofAgent(name), HollowObjects.lease(name, Instant.now()));
    }

    private List<ClusterStatus.ApiEnablement> builtInApis() {
        return Discovery.read(hub).resources().stream()
                .map(Discovery.Served::type)
                .filter(type ->
                        !type.gvk().group().contains(".") || type.gvk().group().endsWith(".k8s.io"))
                .collect(Collectors.groupingBy(
                        type -> type.gvk().apiVersion(),
                        TreeMap::new,
                        Collectors.mapping(
                                type -> new ClusterStatus.ApiResource(
                                        type.plural(), type.gvk().kind()),
                                Collectors.toList())))
                .entrySet()
                .stream()
                .map(group -> new ClusterStatus.ApiEnablement(group.getKey(), group.getValue()))
                .toList();
    }

    /** An interrupted run leaves its objects. */
    private void createUnlessThere(ResourceType type, ObjectNode object) {
        try {
            hub.create(type, object);
        } catch (ApiException failure) {
            if (!failure.conflict()) {
                throw failure;
            }
        }
    }
}
