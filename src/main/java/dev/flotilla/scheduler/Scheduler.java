package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.fate.Disks;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.room.Rooms;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps bindings placed as {@link Scheduling} decides. Other stages write bindings through it, so one write does both. */
public final class Scheduler implements Controller {
    private static final String AUTHOR = "scheduler";

    /** The turn that placements by room take. No namespace has this name. */
    private static final String ROOM = "/room";

    private final Bindings bindings;
    private final Clusters clusters;
    private final Rooms rooms;
    private final Placer placer;
    private final Scheduling scheduling;
    private final Dispatcher dispatcher;
    private final Events events;
    private final InstantSource clock;
    private final WorkQueue<Key> queue;
    private final Index<Binding, Key, Key> byPeerGroup;

    /** Those that any cluster of their affinities may draw, though they are placed. */
    private final Index<Binding, List<Affinity>, Key> followers;

    /** Bindings that wait for an obstacle to clear. Each is evaluated after a start, which fills this again. */
    private final Set<Key> unplaced = ConcurrentHashMap.newKeySet();

    private final AtomicLong obstaclesCleared = new AtomicLong();
    private final Object acknowledging = new Object();
    // Guarded by this.
    private Fleet fleet = Fleet.of(List.of());
    private boolean fleetIsOld = true;

    public Scheduler(
            Bindings bindings,
            Clusters clusters,
            Rooms rooms,
            Placer placer,
            List<SchedulerGate> gates,
            Dispatcher dispatcher,
            Events events,
            InstantSource clock) {
        this.bindings = bindings;
        this.clusters = clusters;
        this.rooms = rooms;
        this.placer = placer;
        this.scheduling = new Scheduling(placer, gates);
        this.dispatcher = dispatcher;
        this.events = events;
        this.clock = clock;
        queue = dispatcher.queue("scheduler", this::reconcile);
        byPeerGroup = bindings.index(PeerGroups::of);
        followers = bindings.index(Scheduler::followedBy);
    }

    @Override
    public void watch() {
        clusters.indexWith(change -> forgetFleet());
        clusters.onChange(this::onCluster);
        bindings.onChange(this::onBinding);
        rooms.onRoom(() -> retryUnplaced(namespace -> true));
    }

    /** What {@link #write} would write now. */
    public Scheduling.Result preview(@Nullable Binding stored, Binding wanted) {
        for (TargetCluster target : wanted.spec().clusters()) {
            if (clusters.named(target.name()).isEmpty()) {
                clusters.requireCaughtUp();
            }
        }
        return scheduling.decide(
                stored, wanted, fleetFor(wanted, Placer.measures(wanted)), peersOf(wanted), Timestamps.now(clock));
    }

    /** See {@link Placer#preference}. */
    public Preference preference(Binding binding) {
        return placer.preference(binding, fleetFor(binding, Placer.measures(binding)), peersOf(binding));
    }

    /** Where replicas could go that their clusters cannot schedule. */
    public Refuge refuge(Binding binding) {
        return placer.refuge(binding, fleetFor(binding, true), peersOf(binding));
    }

    private Fleet fleetFor(Binding binding, boolean byRoom) {
        Fleet seen = fleet().withDataIn(Disks.clustersOf(binding, bindings::of));
        return byRoom ? seen.withRooms(rooms.now(), rooms.demands()) : seen;
    }

    /**
     * Places a binding if that is ours to do, writes what has changed, and acknowledges the resulting generation.
     *
     * @param stored the version that {@code wanted} was made from; null to create it
     * @param wanted carries the status as {@code bindings.status().view} gives it
     */
    public Binding write(@Nullable Binding stored, Binding wanted, Run run) {
        return scheduling.dependsOnOthers(wanted)
                ? dispatcher.exclusively(wanted.key().namespace(), () -> placeAndWrite(stored, wanted, run))
                : placeAndWrite(stored, wanted, run);
    }

    /** Tries again, highest priority first, the bindings that could not be placed, in the namespaces accepted. */
    public void retryUnplaced(Predicate<String> namespaces) {
        obstaclesCleared.incrementAndGet();
        List<Key> waiting = unplaced.stream()
                .filter(key -> namespaces.test(key.namespace()))
                .toList();
        queue.addAll(byPriority(bindings.peek(waiting)), Lane.STATUS);
    }

    private List<Binding> peersOf(Binding binding) {
        return PeerGroups.of(binding).stream()
                .flatMap(group -> bindings.peek(byPeerGroup.get(group)).stream())
                .toList();
    }

    private static List<List<Affinity>> followedBy(Binding binding) {
        Placement placement = binding.spec().placement();
        return placement == null || !Trigger.followsFleet(binding.spec(), placement)
                ? List.of()
                : List.of(Affinity.of(placement, binding.spec().workload()));
    }

    /** Those that it holds, that it may draw, and that wait. Any other stays where it is, whatever the cluster has become. */
    private List<Binding> concernedBy(Change<Cluster> change) {
        var keys = new HashSet<>(unplaced);
        bindings.on(change.latest().name()).forEach(binding -> keys.add(binding.key()));
        for (List<Affinity> terms : followers.values()) {
            if (terms.stream()
                    .anyMatch(term -> change.versions().stream().anyMatch(cluster -> term.tier(cluster) >= 0))) {
                keys.addAll(followers.get(terms));
            }
        }
        return bindings.peek(keys);
    }

    private void onCluster(Change<Cluster> change) {
        if (change.affects(cluster -> List.of(
                cluster.metadata().labels(),
                cluster.metadata().terminating(),
                cluster.spec(),
                cluster.status().apiEnablements()))) {
            obstaclesCleared.incrementAndGet();
            // A binding that is being created from the old fleet is not cached yet, but its arrival wakes it.
            queue.addAll(byPriority(concernedBy(change)), change.lane());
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
                        != binding.metadata().generation()
                || (!bindings.status().wrote(change)
                        && change.affects(
                                each -> Condition.find(each.status().conditions(), BindingStatus.SCHEDULED)))) {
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

    private void reconcile(Key key, Run run) {
        unplaced.remove(key);
        bindings.status()
                .view(key)
                .filter(binding -> !binding.metadata().terminating())
                .ifPresent(binding -> write(binding, binding, run));
    }

    private Binding placeAndWrite(@Nullable Binding stored, Binding wanted, Run run) {
        long clearedBefore = obstaclesCleared.get();
        boolean byRoom = Placer.measures(wanted);
        Scheduling.Result result =
                byRoom ? dispatcher.exclusively(ROOM, () -> reserve(stored, wanted)) : preview(stored, wanted);
        Binding written;
        boolean unanswered = false;
        try {
            written = stored == null
                    ? bindings.create(result.binding(), run)
                    : bindings.update(stored, result.binding(), run);
        } catch (ApiException failure) {
            unanswered = failure.mayHaveLanded();
            throw failure;
        } finally {
            if (byRoom) {
                rooms.release(wanted.key(), unanswered);
            }
        }
        Optional.ofNullable(result.status()).ifPresent(status -> acknowledge(written, status));
        Optional<String> obstacle = result.obstacle();
        if (obstacle.isPresent()) {
            unplaced.add(written.key());
            if (obstaclesCleared.get() != clearedBefore) {
                queue.add(written.key(), Lane.STATUS);
            }
            events.warning(written, "ScheduleBindingFailed", obstacle.get());
        } else if (result.decision() != null
                && (stored == null
                        || !stored.spec().clusters().equals(written.spec().clusters()))) {
            events.normal(
                    written,
                    "ScheduleBindingSucceed",
                    "placed on " + describe(written.spec().clusters()));
        }
        return written;
    }

    /** Only the decision takes a turn. The writes go out side by side, and their room is held for them meanwhile. */
    private Scheduling.Result reserve(@Nullable Binding stored, Binding wanted) {
        Scheduling.Result result = preview(stored, wanted);
        if (!result.binding()
                .spec()
                .clusters()
                .equals(stored == null ? List.of() : stored.spec().clusters())) {
            // The last leader may have given the same room away.
            bindings.requireCaughtUp();
            rooms.reserve(result.binding());
        }
        return result;
    }

    private void acknowledge(Binding written, BindingStatus decided) {
        long generation = written.metadata().generation();
        Optional<Condition> scheduled = Condition.find(decided.conditions(), BindingStatus.SCHEDULED);
        UnaryOperator<Binding> change = binding -> {
            BindingStatus status = binding.status();
            // Two writers of one binding may get here in either order, and a restore may have taken either's write
            // back.
            long reached = binding.metadata().generation();
            boolean overtaken = status.schedulerObservedGeneration() > generation
                    && status.schedulerObservedGeneration() <= reached;
            return overtaken || generation > reached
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
        synchronized (acknowledging) {
            Binding current = bindings.status().view(written.key()).orElse(written);
            if (!change.apply(current).equals(current)) {
                bindings.status().submit(written, AUTHOR, change);
            }
        }
    }

    private static String describe(List<TargetCluster> targets) {
        return targets.isEmpty()
                ? "no cluster"
                : targets.stream()
                        .map(target -> target.name() + (target.replicas() > 0 ? " (" + target.replicas() + ")" : ""))
                        .collect(Collectors.joining(", "));
    }

    private synchronized Fleet fleet() {
        if (fleetIsOld) {
            fleet = fleet.refreshed(clusters.readable());
            fleetIsOld = false;
        }
        return fleet;
    }

    private synchronized void forgetFleet() {
        fleetIsOld = true;
    }
}
