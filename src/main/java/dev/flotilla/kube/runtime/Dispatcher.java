package dev.flotilla.kube.runtime;

import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.kube.client.ApiException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs every reconciler's keys, by lane. Work on the hub shares one bounded pool, so that users' changes overtake
 * status in whatever stage they are; each member has a pool of its own, so that it can hold up nothing else. A
 * reconciler that throws is run again with back-off. It has no thread or clock of its own, so a test can step it.
 */
public final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final ThreadLocal<Lane> CURRENT_LANE = ThreadLocal.withInitial(() -> Lane.USER);
    private static final Duration FIRST_RETRY = Duration.ofMillis(50);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);
    /** What is not ready normally wakes its own work when it is, so these retries can start later. */
    private static final Duration FIRST_RETRY_WHEN_NOT_READY = Duration.ofMillis(500);

    private final InstantSource clock;
    private final Workers executor;
    private final MeterRegistry meters;
    private final int memberWorkers;

    // All guarded by this.
    private final Pool<Task<?>> hubPool;
    private final Map<String, Pool<Task<?>>> otherPools = new LinkedHashMap<>();
    private final PriorityQueue<Wake> wakes =
            new PriorityQueue<>(Comparator.comparing(Wake::at).thenComparing(Wake::sequence));
    private long wakeCount;
    private boolean leading;
    private boolean holdingBacklog;
    private boolean stopped;

    private record Wake(Instant at, long sequence, Task<?> task) {}

    public Dispatcher(InstantSource clock, Workers executor, MeterRegistry meters, int hubWorkers, int memberWorkers) {
        this.clock = clock;
        this.executor = executor;
        this.meters = meters;
        this.memberWorkers = memberWorkers;
        this.hubPool = new Pool<>(hubWorkers, true);
    }

    /** The lane of the task on this thread, which the work that its writes cause inherits. */
    public static Lane currentLane() {
        return CURRENT_LANE.get();
    }

    /** A queue for work on the hub. It runs on the leader alone, once the caches of our own kinds have synced. */
    public <K> WorkQueue<K> queue(String stage, Consumer<K> reconciler) {
        return new Stage<>(stage, reconciler, key -> Names.HUB, key -> hubPool);
    }

    /** Like {@link #queue}, for work that may wait on a member. */
    public <K> WorkQueue<K> memberQueue(String stage, Function<K, String> clusterOf, Consumer<K> reconciler) {
        return new Stage<>(
                stage, reconciler, clusterOf, key -> pool("member/" + clusterOf.apply(key), memberWorkers, true));
    }

    /** A queue that runs on standbys too, each key with a worker of its own. For a few keys that write nothing. */
    public WorkQueue<String> standbyQueue(String stage, Consumer<String> reconciler) {
        return new Stage<>(stage, reconciler, key -> key, key -> pool(stage + "/" + key, 1, false));
    }

    /** A queue for the leader in which each key has a worker of its own. For a few keys that must never wait. */
    public WorkQueue<String> soloQueue(String stage, Consumer<String> reconciler) {
        return new Stage<>(stage, reconciler, key -> key, key -> pool(stage + "/" + key, 1, true));
    }

    public synchronized boolean leading() {
        return leading;
    }

    /** Starts or pauses the leader's queues. Keys go on collecting during a pause. */
    public synchronized void lead(boolean nowLeading) {
        leading = nowLeading;
        if (leading) {
            for (Pool<Task<?>> pool : pools()) {
                // What piled up on a standby was mostly done by the last leader, and must not delay new changes.
                pool.drain().forEach(task -> task.enqueue(pool.leaderOnly() ? Lane.BACKLOG : Lane.USER));
            }
            pools().forEach(this::pump);
        }
    }

    /** Pauses or resumes the leader's backlog and Events, which would take processor time from the first lists. */
    public synchronized void holdBacklog(boolean hold) {
        holdingBacklog = hold;
        pools().forEach(this::pump);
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
        return pools().stream().allMatch(Pool::idle);
    }

    /** Starts nothing more, and waits a while for what is running. */
    public synchronized void drain(Duration patience) throws InterruptedException {
        stopped = true;
        long deadline = System.nanoTime() + patience.toNanos();
        while (pools().stream().anyMatch(pool -> pool.leaderOnly() && pool.busy())
                && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    private List<Pool<Task<?>>> pools() {
        return Stream.concat(Stream.of(hubPool), otherPools.values().stream()).toList();
    }

    private Pool<Task<?>> pool(String name, int workers, boolean leaderOnly) {
        return otherPools.computeIfAbsent(name, ignored -> new Pool<>(workers, leaderOnly));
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

    private final class Stage<K> implements WorkQueue<K> {
        private final String name;
        private final Consumer<K> reconciler;
        private final Function<K, String> clusterOf;
        private final Function<K, Pool<Task<?>>> poolOf;
        private final Map<K, Task<K>> tasks = new HashMap<>();
        private final Timer durations;

        Stage(String name, Consumer<K> reconciler, Function<K, String> clusterOf, Function<K, Pool<Task<?>>> poolOf) {
            this.name = name;
            this.reconciler = reconciler;
            this.clusterOf = clusterOf;
            this.poolOf = poolOf;
            this.durations = Timer.builder("flotilla.reconciles")
                    .description("Runs of a stage's reconciler")
                    .tag("stage", name)
                    .register(meters);
            Gauge.builder("flotilla.queue.depth", () -> waitingSince().size())
                    .description("Keys waiting for a worker")
                    .tag("stage", name)
                    .register(meters);
            Gauge.builder("flotilla.queue.age", this::longestWaitSeconds)
                    .baseUnit("seconds")
                    .description("How long the oldest key has waited for a worker")
                    .tag("stage", name)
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

        private Task<K> task(K key) {
            return tasks.computeIfAbsent(key, ignored -> new Task<>(this, key, poolOf.apply(key)));
        }

        /** A standby's keys are not waiting for anything. */
        private List<Instant> waitingSince() {
            synchronized (Dispatcher.this) {
                return tasks.values().stream()
                        .filter(task -> task.wanted != null && (leading || !task.pool.leaderOnly()))
                        .map(task -> task.wantedSince)
                        .toList();
            }
        }

        private double longestWaitSeconds() {
            return waitingSince().stream()
                    .min(Comparator.naturalOrder())
                    .map(since -> Duration.between(since, clock.instant()).toMillis() / 1000.0)
                    .orElse(0.0);
        }
    }

    private final class Task<K> {
        private final Stage<K> stage;
        private final K key;
        private final Pool<Task<?>> pool;
        /** The lane that it waits in or, while it runs, will wait in afterwards. */
        private @Nullable Lane wanted;

        private Instant wantedSince = Instant.EPOCH;
        private @Nullable Instant dueAt;
        private Lane dueLane = Lane.EVENTS;
        private boolean running;
        private int failures;

        Task(Stage<K> stage, K key, Pool<Task<?>> pool) {
            this.stage = stage;
            this.key = key;
            this.pool = pool;
        }

        void add(Lane lane) {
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
            Duration retry = LONGEST_RETRY;
            CURRENT_LANE.set(lane);
            try {
                stage.reconciler.accept(key);
                retry = null;
            } catch (RuntimeException failure) {
                retry = report(failure);
            } finally {
                CURRENT_LANE.remove();
                stage.durations.record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
                finish(lane, retry);
            }
        }

        /** Returns how long to wait before the next try. */
        private Duration report(RuntimeException failure) {
            if (failure instanceof NotReadyException) {
                LOG.debug("{} of {} waits: {}", stage.name, key, failure.getMessage());
                return Backoff.after(failures, FIRST_RETRY_WHEN_NOT_READY, LONGEST_RETRY);
            }
            // A conflict only means that the cache was a moment behind, unless it keeps happening.
            boolean routine = failure instanceof ApiException refusal
                    && (refusal.conflict() || refusal.notFound())
                    && failures < 4;
            if (!routine) {
                meters.counter("flotilla.reconcile.errors", "stage", stage.name, "cluster", stage.clusterOf.apply(key))
                        .increment();
                // Ever more rarely, so that an outage does not flood the log.
                if (Integer.bitCount(failures) == 1) {
                    boolean expected = failure.getClass().getName().startsWith("dev.flotilla.");
                    LOG.atWarn()
                            .setCause(expected ? null : failure)
                            .log("{} of {} failed: {}", stage.name, key, failure.getMessage());
                }
            }
            return Backoff.after(failures, FIRST_RETRY, LONGEST_RETRY);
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
                if (wanted != null) {
                    pool.put(this, wanted);
                } else if (dueAt == null) {
                    stage.tasks.remove(key);
                }
                take(pool).ifPresent(executor::executeNext);
                pump(pool);
                if (stopped) {
                    Dispatcher.this.notifyAll();
                }
            }
        }
    }
}
