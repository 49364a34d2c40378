package dev.flotilla.kube.runtime;

import dev.flotilla.api.core.Names;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs every reconciler's keys, by lane. Work on the hub shares one bounded pool, so that users' changes overtake
 * status in whatever stage they are; each member has a pool of its own, so that it can hold up nothing else. It has no
 * thread or clock of its own, so a test can step it.
 */
public final class Dispatcher {
    private final InstantSource clock;
    private final Workers executor;
    private final MeterRegistry meters;

    // All guarded by this.
    private final Pool<Task<?>> hubPool;
    private final Set<Pool<Task<?>>> pools = new LinkedHashSet<>();
    private final Map<String, Set<Queue<?>>> queuesByStage = new HashMap<>();
    private final PriorityQueue<Wake> wakes =
            new PriorityQueue<>(Comparator.comparing(Wake::at).thenComparing(Wake::sequence));
    private final Turns turns = new Turns();
    private long wakeCount;
    private boolean holdingBacklog;
    private boolean stopped;

    private volatile boolean leading;

    private record Wake(Instant at, long sequence, Task<?> task) {}

    public Dispatcher(InstantSource clock, Workers executor, MeterRegistry meters, int hubWorkers) {
        this.clock = clock;
        this.executor = executor;
        this.meters = meters;
        this.hubPool = new Pool<>(hubWorkers, true);
    }

    /** A queue for work on the hub. It runs on the leader alone, once the caches of our own kinds have synced. */
    public <K> WorkQueue<K> queue(String stage, Reconciler<K> reconciler) {
        return open(new Queue<>(stage, Names.HUB, hubPool, reconciler));
    }

    /** Like {@link #queue}, with workers of its own: for work that may wait on a member, or must never wait. */
    public <K> WorkQueue<K> ownQueue(String stage, String cluster, int workers, Reconciler<K> reconciler) {
        return open(new Queue<>(stage, cluster, new Pool<>(workers, true), reconciler));
    }

    /** One job with a worker of its own, which runs on standbys too and so must write nothing. */
    public Job standbyJob(String stage, String cluster, Runnable job) {
        return new Job(open(new Queue<String>(stage, cluster, new Pool<>(1, false), (key, run) -> job.run())), cluster);
    }

    /**
     * Runs an action while no other of its group does. If one does, the calling reconcile ends here and is run again
     * in its turn, so that no worker waits.
     */
    public <T> T exclusively(String group, Supplier<T> action) {
        synchronized (this) {
            turns.take(group);
        }
        try {
            return action.get();
        } finally {
            synchronized (this) {
                turns.release(group);
                passTurn(group);
            }
        }
    }

    /** Has up to so many of the hub's spare workers run the same work, beside the reconcile that asks. */
    synchronized void lend(int wanted, Runnable work) {
        for (int helpers = hubPool.takeHelpers(wanted); helpers > 0; helpers--) {
            executor.execute(() -> {
                try {
                    work.run();
                } finally {
                    synchronized (this) {
                        hubPool.releaseHelper();
                        pump(hubPool);
                    }
                }
            });
        }
    }

    public boolean leading() {
        return leading;
    }

    /** Makes backlog of what piled up on a standby: the last leader did most of it, and it must delay nothing new. */
    public synchronized void demoteWaiting() {
        pools.stream()
                .filter(Pool::leaderOnly)
                .forEach(pool -> pool.drain().forEach(task -> task.enqueue(Lane.BACKLOG)));
    }

    /** Starts or pauses the leader's queues. Keys go on collecting during a pause. */
    public synchronized void lead(boolean nowLeading) {
        leading = nowLeading;
        pools.forEach(this::pump);
    }

    /** Pauses or resumes the leader's backlog and Events, which would take processor time from the first lists. */
    public synchronized void holdBacklog(boolean hold) {
        holdingBacklog = hold;
        pools.forEach(this::pump);
    }

    /** Enqueues the keys whose time has come. */
    public synchronized void tick() {
        Instant now = clock.instant();
        while (!wakes.isEmpty() && !wakes.element().at().isAfter(now)) {
            Wake wake = wakes.remove();
            if (wake.at().equals(wake.task().dueAt)) {
                wake.task().dueAt = null;
                wake.task().add(wake.task().dueLane);
            }
        }
    }

    /** When {@link #tick()} next has something to do. */
    public synchronized Optional<Instant> nextDue() {
        return Optional.ofNullable(wakes.peek()).map(Wake::at);
    }

    /** Whether nothing runs or waits for a worker. Delayed keys do not count. */
    public synchronized boolean idle() {
        return pools.stream().allMatch(Pool::idle);
    }

    /** Starts nothing more, and waits a while for what is running. Returns whether all that could write has ended. */
    public synchronized boolean drain(Duration patience) throws InterruptedException {
        stopped = true;
        long deadline = System.nanoTime() + patience.toNanos();
        while (pools.stream().anyMatch(pool -> pool.leaderOnly() && pool.busy())) {
            if (deadline - System.nanoTime() <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return true;
    }

    private <K> Queue<K> open(Queue<K> queue) {
        boolean first;
        synchronized (this) {
            pools.add(queue.pool);
            first = !queuesByStage.containsKey(queue.stage);
            queuesByStage
                    .computeIfAbsent(queue.stage, ignored -> new LinkedHashSet<>())
                    .add(queue);
        }
        if (first) {
            measure(queue.stage);
        }
        return queue;
    }

    private void measure(String stage) {
        Gauge.builder("flotilla.queue.depth", () -> waitingSince(stage).size())
                .description("Keys waiting for a worker")
                .tag("stage", stage)
                .register(meters);
        Gauge.builder("flotilla.queue.age", () -> longestWaitSeconds(stage))
                .baseUnit("seconds")
                .description("How long the oldest key has waited for a worker")
                .tag("stage", stage)
                .register(meters);
    }

    /** A standby's keys are not waiting for anything. */
    private synchronized List<Instant> waitingSince(String stage) {
        return queuesByStage.getOrDefault(stage, Set.of()).stream()
                .filter(queue -> leading || !queue.pool.leaderOnly())
                .flatMap(queue -> queue.tasks.values().stream())
                .filter(task -> task.wanted != null)
                .map(task -> task.wantedSince)
                .toList();
    }

    private double longestWaitSeconds(String stage) {
        return waitingSince(stage).stream()
                .min(Comparator.naturalOrder())
                .map(since -> Duration.between(since, clock.instant()).toMillis() / 1000.0)
                .orElse(0.0);
    }

    private void passTurn(String group) {
        turns.next(group).ifPresent(Runnable::run);
    }

    private void pump(Pool<Task<?>> pool) {
        for (Optional<Runnable> next = take(pool); next.isPresent(); next = take(pool)) {
            executor.execute(next.get());
        }
    }

    private Optional<Runnable> take(Pool<Task<?>> pool) {
        if (stopped || (pool.leaderOnly() && !leading)) {
            return Optional.empty();
        }
        return pool.take(holdingBacklog && pool.leaderOnly() ? Lane.RECORDS : Lane.EVENTS)
                .map(Task::start);
    }

    private final class Queue<K> implements WorkQueue<K> {
        private final String stage;
        private final Pool<Task<?>> pool;
        private final Reconciler<K> reconciler;
        private final Retries retries;
        private final Timer durations;
        private final Map<K, Task<K>> tasks = new HashMap<>();
        private boolean closed;

        Queue(String stage, String cluster, Pool<Task<?>> pool, Reconciler<K> reconciler) {
            this.stage = stage;
            this.pool = pool;
            this.reconciler = reconciler;
            this.retries = new Retries(meters, stage, cluster);
            this.durations = Timer.builder("flotilla.reconciles")
                    .description("Runs of a stage's reconciler")
                    .tag("stage", stage)
                    .register(meters);
        }

        @Override
        public void add(K key, Lane lane) {
            synchronized (Dispatcher.this) {
                task(key).add(lane);
            }
        }

        @Override
        public void addAfter(K key, Duration delay, Lane lane) {
            synchronized (Dispatcher.this) {
                task(key).addAfter(delay, lane);
            }
        }

        @Override
        public void close() {
            synchronized (Dispatcher.this) {
                closed = true;
                queuesByStage.getOrDefault(stage, new HashSet<>()).remove(this);
                if (!pool.equals(hubPool)) {
                    pool.drain();
                    pools.remove(pool);
                }
            }
        }

        private Task<K> task(K key) {
            return tasks.computeIfAbsent(key, ignored -> new Task<>(this, key));
        }
    }

    private final class Task<K> {
        private final Queue<K> queue;
        private final K key;
        private final Pool<Task<?>> pool;

        /** The lane that it waits in or, while it runs, will wait in afterwards. */
        private @Nullable Lane wanted;

        private Instant wantedSince = Instant.EPOCH;
        private @Nullable Instant dueAt;
        private Lane dueLane = Lane.EVENTS;
        private boolean running;
        private int failures;

        /** The groups whose turn it was given. It may not use one, so it passes each on when it ends. */
        private Set<String> turnsGiven = Set.of();

        Task(Queue<K> queue, K key) {
            this.queue = queue;
            this.key = key;
            this.pool = queue.pool;
        }

        void add(Lane lane) {
            if (queue.closed) {
                return;
            }
            if (wanted == null) {
                wantedSince = clock.instant();
            } else if (wanted.compareTo(lane) <= 0) {
                return;
            }
            wanted = lane;
            if (!running) {
                pool.put(this, lane);
                pump(pool);
            }
        }

        void enqueue(Lane lane) {
            wanted = lane;
            wantedSince = clock.instant();
            pool.put(this, lane);
        }

        void addAfter(Duration delay, Lane lane) {
            Instant at = clock.instant().plus(delay);
            dueLane = dueAt == null ? lane : lane.atLeast(dueLane);
            if (dueAt == null || at.isBefore(dueAt)) {
                dueAt = at;
                wakes.add(new Wake(at, wakeCount++, this));
            }
        }

        Runnable start() {
            Lane lane = Objects.requireNonNull(wanted);
            wanted = null;
            running = true;
            return () -> run(lane);
        }

        private void run(Lane lane) {
            long started = System.nanoTime();
            Duration retry = Retries.LONGEST;
            try {
                queue.reconciler.reconcile(key, new Run(queue, key, lane));
                retry = null;
            } catch (Turns.Taken taken) {
                retry = null;
                awaitTurn(taken.group(), lane);
            } catch (RuntimeException failure) {
                retry = queue.retries.after(failure, key, failures);
            } finally {
                queue.durations.record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
                finish(lane, retry);
            }
        }

        private void awaitTurn(String group, Lane lane) {
            synchronized (Dispatcher.this) {
                turns.await(group, new Run(queue, key, lane), () -> {
                    Task<K> resumed = queue.task(key);
                    resumed.turnsGiven = Stream.concat(resumed.turnsGiven.stream(), Stream.of(group))
                            .collect(Collectors.toCollection(TreeSet::new));
                    resumed.add(lane);
                });
                passTurn(group);
            }
        }

        private void finish(Lane lane, @Nullable Duration retry) {
            synchronized (Dispatcher.this) {
                running = false;
                pool.release();
                failures = retry == null ? 0 : failures + 1;
                if (retry != null) {
                    // Something that keeps failing is no longer anyone's fresh change.
                    addAfter(retry, failures > 3 ? lane.atMost(Lane.BACKLOG) : lane);
                }
                Set<String> given = turnsGiven;
                turnsGiven = Set.of();
                if (wanted != null && !queue.closed) {
                    pool.put(this, wanted);
                } else if (dueAt == null) {
                    queue.tasks.remove(key);
                }
                take(pool).ifPresent(executor::executeNext);
                pump(pool);
                given.forEach(Dispatcher.this::passTurn);
                if (stopped) {
                    Dispatcher.this.notifyAll();
                }
            }
        }
    }
}
