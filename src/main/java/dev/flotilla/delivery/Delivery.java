package dev.flotilla.delivery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.Member;
import dev.flotilla.member.Members;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Keeps each push-mode member as its Works say. Every member has workers of its own. */
public final class Delivery {
    /** Time for a member to establish a CRD that it was just given. */
    private static final Duration NEW_API_DELAY = Duration.ofSeconds(1);

    /** Joins the Works of one list into one look at their kinds. */
    private static final Duration WARM_UP_DELAY = Duration.ofMillis(100);

    private final Hub hub;
    private final Members members;
    private final WorkQueue<Key> queue;
    private final WorkQueue<String> warmUps;
    private final Application application;
    private final Removal removal;
    private final List<Consumer<Work>> deliveryListeners = new CopyOnWriteArrayList<>();

    public Delivery(Hub hub, Interpreter interpreter, Members members) {
        this.hub = hub;
        this.members = members;
        queue = hub.dispatcher().memberQueue("delivery", key -> Names.clusterOf(key.namespace()), this::reconcile);
        warmUps = hub.dispatcher().standbyQueue("warm-up", this::warmUp);
        application = new Application(hub, interpreter, this::delivered);
        removal = new Removal(hub, members);
        hub.works().onChange(this::onWork);
        hub.bindings().onChange(change -> {
            if (change.affects(
                    binding -> List.of(binding.spec(), binding.metadata().terminating()))) {
                wakeTerminating(hub.worksOf(change.latest().key()), change.lane());
            }
        });
        hub.clusters().onChange(change -> {
            if (change.affects(cluster -> List.of(
                    cluster.ready(),
                    cluster.pushed(),
                    cluster.metadata().terminating(),
                    cluster.status().apiEnablements()))) {
                wakeAll(change.latest().name(), work -> true);
            }
        });
        members.onConnected(cluster -> wakeAll(cluster, work -> true));
    }

    /** Hears of each Work whose new spec has just been written to its member. */
    public void onDelivered(Consumer<Work> listener) {
        deliveryListeners.add(listener);
    }

    /** Checks every copy of a kind again, because what the kind means has changed. */
    public void reinterpret(Gvk kind) {
        queue.addAll(
                hub.works().cached().stream()
                        .filter(work -> holds(work, kind) && !work.cluster().isEmpty())
                        .map(Work::key)
                        .sorted()
                        .toList(),
                Lane.BACKLOG);
    }

    /** Has the Works that were written while no process led overtake those that only need a check. */
    public void catchUp() {
        hub.clusters().cached().forEach(cluster -> hurryUndelivered(hub.worksOn(cluster.name())));
    }

    private void hurryUndelivered(List<Work> works) {
        works.stream()
                .filter(work -> work.metadata().terminating() || !work.upToDate())
                .forEach(work -> queue.add(work.key(), Lane.CATCH_UP));
    }

    private void onWork(Change<Work> change) {
        Work work = change.latest();
        if (work.cluster().isEmpty()) {
            return;
        }
        if (change.statusOnly()) {
            // It may be an earlier leader's, written from a stale cache.
            if (!hub.workStatus().isWriting(work.key())) {
                queue.add(work.key(), Lane.BACKLOG);
            }
            return;
        }
        queue.add(work.key(), change.lane());
        if (change.before() == null) {
            // It may be the successor that a Work under deletion waits for.
            work.manifests().forEach(manifest -> wakeTerminating(hub.worksHolding(manifest.id()), change.lane()));
            if (!hub.dispatcher().leading()) {
                warmUps.addAfter(work.cluster(), WARM_UP_DELAY, Lane.BACKLOG);
            }
        }
    }

    private void wakeTerminating(List<Work> works, Lane lane) {
        works.stream()
                .filter(work -> work.metadata().terminating() && !work.cluster().isEmpty())
                .forEach(work -> queue.add(work.key(), lane));
    }

    private void wakeAll(String cluster, Predicate<Work> concerned) {
        List<Work> works = hub.worksOn(cluster).stream().filter(concerned).toList();
        hurryUndelivered(works);
        queue.addAll(works.stream().map(Work::key).toList(), Lane.USER);
        warmUps.add(cluster, Lane.BACKLOG);
    }

    private static boolean holds(Work work, Gvk kind) {
        return work.manifests().stream()
                .anyMatch(manifest -> manifest.id().gvk().equals(kind));
    }

    /** Starts the informers that a member's Works need, without waiting for the lease or for their turn. */
    private void warmUp(String name) {
        hub.clusters()
                .peek(Key.clusterScoped(name))
                .ifPresent(cluster -> members.connected(name)
                        .ifPresent(member -> hub.worksOn(name).stream()
                                .flatMap(work -> work.manifests().stream())
                                .collect(Collectors.toMap(
                                        manifest -> manifest.id().gvk(),
                                        Manifest::id,
                                        (first, second) -> first,
                                        LinkedHashMap::new))
                                .values()
                                .forEach(id -> copiesOf(member, cluster, id))));
    }

    private void reconcile(Key key) {
        Work work = hub.workStatus().view(key).orElse(null);
        if (work == null) {
            application.forget(key);
            return;
        }
        Optional<Cluster> cluster = hub.clusters().find(Key.clusterScoped(work.cluster()));
        if (cluster.isPresent() && !cluster.get().pushed()) {
            return;
        }
        if (work.metadata().terminating()) {
            removal.remove(work, cluster.orElse(null));
            return;
        }
        hub.works()
                .updateMetadata(
                        work,
                        work.metadata()
                                .withLabel(Labels.WORK_ID, work.permanentId())
                                .withFinalizer(Finalizers.WORK));
        // Otherwise the cluster's return wakes this Work.
        cluster.filter(Cluster::ready)
                .ifPresent(ready -> members.connected(ready.name())
                        .ifPresent(member -> application.apply(work, id -> copiesOf(member, ready, id))));
    }

    private Optional<Member.Copies> copiesOf(Member member, Cluster cluster, ObjectId id) {
        return cluster.typeOf(id)
                .map(type -> member.copies(type, informer -> {
                    informer.onChange(change -> onCopy(member.name(), change));
                    informer.onSync(() -> wakeAll(member.name(), work -> holds(work, type.gvk())));
                }));
    }

    private void onCopy(String cluster, Change<Unstructured> change) {
        // The sync that ends a first list wakes every Work of the kind, those without a copy too.
        Lane lane = change.statusOnly() ? change.lane().atMost(Lane.STATUS) : change.lane();
        for (Work work : hub.worksHolding(change.latest().id())) {
            if (work.cluster().equals(cluster) && !application.isOwnWrite(work.key())) {
                if (change.after() == null) {
                    application.vanished(work.key(), change.latest());
                }
                queue.add(work.key(), lane);
            }
        }
    }

    private void delivered(Work work) {
        deliveryListeners.forEach(listener -> listener.accept(work));
        if (holds(work, Kinds.CRD.gvk())) {
            members.probeAfter(work.cluster(), NEW_API_DELAY);
        }
    }
}
