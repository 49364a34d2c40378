package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps bindings placed as {@link Placer} decides. Other stages write bindings through it, so one write does both. */
public final class Scheduler {
    private static final String AUTHOR = "scheduler";
    private static final int LOCKS = 64;

    private final Hub hub;
    private final Placer placer;
    private final WorkQueue<Key> queue;
    private final Index<Binding, String, Key> groupedByNamespace;
    private final List<SchedulerGate> gates = new CopyOnWriteArrayList<>();
    /** BindingFactory that wait for an obstacle to clear. Each is evaluated after a start, which fills this again. */
    private final Set<Key> unplaced = ConcurrentHashMap.newKeySet();

    private final List<Object> namespaceLocks =
            Stream.generate(Object::new).limit(LOCKS).toList();
    private final AtomicLong obstaclesCleared = new AtomicLong();
    private @Nullable Fleet fleet;

    public Scheduler(Hub hub, Placer placer) {
        this.hub = hub;
        this.placer = placer;
        queue = hub.dispatcher().queue("scheduler", this::reconcile);
        groupedByNamespace = hub.bindings()
                .index(binding -> binding.spec().workloadAffinityGroups() == null
                        ? List.of()
                        : List.of(binding.key().namespace()));
        hub.clusters().indexWith(change -> forgetFleet());
        hub.clusters().onChange(this::onCluster);
        hub.bindings().onChange(this::onBinding);
    }

    public void add(SchedulerGate gate) {
        gates.add(gate);
    }

    /** Why a binding could not be placed if it were changed like this. Writes nothing. */
    public Optional<String> obstacle(Binding stored, Binding wanted) {
        if (!wanted.oursToSchedule()) {
            return Optional.empty();
        }
        Decision decision = preview(wanted);
        return decision.placed() ? objection(stored, decision) : Optional.of(decision.message());
    }

    private Optional<String> objection(@Nullable Binding stored, Decision decision) {
        return gates.stream()
                .filter(gate -> gate.guards(decision.binding().key().namespace()))
                .flatMap(gate -> gate.objection(stored, decision.binding()).stream())
                .findFirst();
    }

    /** What would be decided for a binding now. Writes nothing. */
    private Decision preview(Binding binding) {
        List<Binding> peers = binding.spec().workloadAffinityGroups() == null
                ? List.of()
                : hub.bindings().peek(groupedByNamespace.get(binding.key().namespace())).stream()
                        .filter(peer -> !peer.key().equals(binding.key()))
                        .toList();
        return placer.decide(binding, fleet(), peers, hub.now());
    }

    /**
     * Places a binding if that is ours to do, writes what has changed, and acknowledges the resulting generation.
     *
     * @param stored the version that {@code wanted} was made from; null to create it
     * @param wanted carries the status as {@code bindingStatus().view} gives it
     */
    public Binding write(@Nullable Binding stored, Binding wanted) {
        String namespace = wanted.key().namespace();
        if (wanted.spec().workloadAffinityGroups() == null
                && gates.stream().noneMatch(gate -> gate.guards(namespace))) {
            return placeAndWrite(stored, wanted);
        }
        // The decision reads other bindings, so it must see the previous one's write.
        synchronized (namespaceLocks.get(Math.floorMod(namespace.hashCode(), LOCKS))) {
            return placeAndWrite(stored, wanted);
        }
    }

    /** Tries again, highest priority first, the bindings that could not be placed, in the namespaces accepted. */
    public void retryUnplaced(Predicate<String> namespaces) {
        obstaclesCleared.incrementAndGet();
        queue.addAll(
                byPriority(hub.bindings()
                        .peek(unplaced.stream()
                                .filter(key -> namespaces.test(key.namespace()))
                                .toList())),
                Lane.STATUS);
    }

    private void onCluster(Change<Cluster> change) {
        if (change.affects(cluster -> List.of(
                cluster.metadata().labels(),
                cluster.metadata().terminating(),
                cluster.spec(),
                cluster.status().apiEnablements()))) {
            // A binding that is being created from the old fleet is not cached yet, but its arrival wakes it.
            queue.addAll(byPriority(hub.bindings().cached()), change.lane());
        } else if (change.affects(cluster -> cluster.status().resourceSummary())) {
            retryUnplaced(namespace -> true);
        }
    }

    private void onBinding(Change<Binding> change) {
        Binding binding = change.latest();
        if (change.affects(each -> List.of(
                each.spec(),
                each.claimed(),
                each.metadata().generation(),
                each.metadata().annotation(Annotations.APPLIED_PLACEMENT)))) {
            queue.add(binding.key(), change.before() == null ? change.lane().atMost(Lane.STATUS) : change.lane());
            if (change.versions().stream().anyMatch(each -> each.spec().workloadAffinityGroups() != null)) {
                retryUnplaced(binding.key().namespace()::equals);
            }
        } else if (binding.status().schedulerObservedGeneration()
                != binding.metadata().generation()) {
            queue.add(binding.key(), Lane.STATUS);
        }
    }

    private static List<Key> byPriority(List<Binding> bindings) {
        return bindings.stream()
                .sorted(Comparator.comparingLong(Scheduler::urgency).thenComparing(Binding::key))
                .map(Binding::key)
                .toList();
    }

    private static long urgency(Binding binding) {
        BindingSpec.Priority priority = binding.spec().schedulePriority();
        return priority == null ? 0 : -(long) priority.priority();
    }

    private void reconcile(Key key) {
        unplaced.remove(key);
        hub.bindingStatus()
                .view(key)
                .filter(binding -> !binding.metadata().terminating())
                .ifPresent(binding -> write(binding, binding));
    }

    private Binding placeAndWrite(@Nullable Binding stored, Binding wanted) {
        if (!wanted.oursToSchedule() || !wanted.claimed()) {
            return writeUnscheduled(stored, wanted);
        }
        long clearedBefore = obstaclesCleared.get();
        Decision decision = preview(wanted);
        // Even a binding that keeps its clusters may now ask more of them.
        Optional<String> objection = objection(stored, decision);
        Binding written = save(stored, objection.isEmpty() ? decision.binding() : wanted);
        BindingStatus status = objection
                .map(why -> wanted.status()
                        .withConditions(Condition.of(BindingStatus.SCHEDULED, false, "QuotaExceeded", why, hub.now())
                                .setIn(wanted.status().conditions())))
                .orElseGet(() -> decision.applyTo(wanted.status()));
        acknowledge(written, status);
        if (!decision.placed() || objection.isPresent()) {
            unplaced.add(written.key());
            if (obstaclesCleared.get() != clearedBefore) {
                queue.add(written.key(), Lane.STATUS);
            }
            hub.events().warning(written, "ScheduleBindingFailed", objection.orElseGet(decision::message));
        } else if (stored == null
                || !stored.spec().clusters().equals(written.spec().clusters())) {
            hub.events()
                    .normal(
                            written,
                            "ScheduleBindingSucceed",
                            "placed on " + describe(written.spec().clusters()));
        }
        return written;
    }

    /** A binding that no policy stands behind keeps its clusters for as long as they exist. */
    private Binding writeUnscheduled(@Nullable Binding stored, Binding wanted) {
        if (wanted.spec().placement() != null && !wanted.oursToSchedule()) {
            return save(stored, wanted);
        }
        List<TargetCluster> remaining = wanted.spec().clusters().stream()
                .filter(target -> hub.clusters()
                        .find(Key.clusterScoped(target.name()))
                        .filter(cluster -> !cluster.metadata().terminating())
                        .isPresent())
                .toList();
        Binding written = save(stored, wanted.withSpec(wanted.spec().withClusters(remaining)));
        acknowledge(written, wanted.status());
        return written;
    }

    private Binding save(@Nullable Binding stored, Binding wanted) {
        return stored == null ? hub.bindings().create(wanted) : hub.bindings().update(stored, wanted);
    }

    private void acknowledge(Binding written, BindingStatus decided) {
        long generation = written.metadata().generation();
        Optional<Condition> scheduled = Condition.find(decided.conditions(), BindingStatus.SCHEDULED);
        UnaryOperator<Binding> change = binding -> {
            BindingStatus status = binding.status();
            // Two writers of one binding may get here in either order.
            return status.schedulerObservedGeneration() > generation
                    ? binding
                    : binding.withStatus(new BindingStatus(
                            generation,
                            decided.schedulerObservingAffinityName(),
                            decided.lastScheduledTime(),
                            scheduled
                                    .map(condition -> condition.setIn(status.conditions()))
                                    .orElse(status.conditions()),
                            status.aggregatedStatus()));
        };
        synchronized (namespaceLocks) {
            Binding current = hub.bindingStatus().view(written.key()).orElse(written);
            if (!change.apply(current).equals(current)) {
                hub.bindingStatus().submit(written, AUTHOR, change);
            }
        }
    }

    private static String describe(List<TargetCluster> clusters) {
        return clusters.isEmpty()
                ? "no cluster"
                : clusters.stream()
                        .map(target -> target.name() + (target.replicas() > 0 ? " (" + target.replicas() + ")" : ""))
                        .collect(Collectors.joining(", "));
    }

    private synchronized Fleet fleet() {
        if (fleet == null) {
            fleet = Fleet.of(hub.clusters().all());
        }
        return fleet;
    }

    private synchronized void forgetFleet() {
        fleet = null;
    }
}
