package dev.flotilla.kube.runtime;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Tasks waiting in lanes for a bounded number of workers. Not thread-safe. */
final class Pool<T> {
    /** One turn in this many goes to a later lane, so that none starves under endless load. */
    private static final int TURNS_PER_COURTESY = 50;

    /** The later lanes are served only while the pool is calm: while less than this part of its workers is busy. */
    private static final int CALM_FRACTION = 8;

    private static final int FEWEST_CALM_WORKERS = 4;

    /** Tasks get helpers only while less than this part of the workers is busy or helping, so that none has to wait. */
    private static final int HELPING_FRACTION = 3;

    private final int workers;
    private final boolean leaderOnly;
    private final Map<Lane, Set<T>> lanes = new EnumMap<>(Lane.class);
    private int running;
    private int helping;
    private long turns;

    Pool(int workers, boolean leaderOnly) {
        this.workers = workers;
        this.leaderOnly = leaderOnly;
    }

    boolean leaderOnly() {
        return leaderOnly;
    }

    /** Adds a task, or moves it from another lane. */
    void put(T task, Lane lane) {
        lanes.values().forEach(waiting -> waiting.remove(task));
        lanes.computeIfAbsent(lane, ignored -> new LinkedHashSet<>()).add(task);
    }

    /** The next task up to that lane, if a worker is free. That worker is then taken until {@link #release()}. */
    Optional<T> take(Lane last) {
        if (running + helping >= workers) {
            return Optional.empty();
        }
        var occupied = new ArrayList<Lane>();
        lanes.forEach((lane, waiting) -> {
            if (!waiting.isEmpty() && lane.compareTo(last) <= 0) {
                occupied.add(lane);
            }
        });
        if (occupied.isEmpty() || running >= mostRunningFor(occupied.get(0))) {
            return Optional.empty();
        }
        turns++;
        boolean courtesy = turns % TURNS_PER_COURTESY == 0 && occupied.size() > 1;
        Lane lane = occupied.get(courtesy ? 1 + (int) (turns / TURNS_PER_COURTESY % (occupied.size() - 1)) : 0);
        Iterator<T> waiting = Objects.requireNonNull(lanes.get(lane)).iterator();
        T task = waiting.next();
        waiting.remove();
        running++;
        return Optional.of(task);
    }

    private int mostRunningFor(Lane lane) {
        if (lane.urgent()) {
            return workers;
        }
        int calm = Math.max(FEWEST_CALM_WORKERS, workers / CALM_FRACTION);
        // A rollout also keeps members' workers busy, which are not counted here.
        return lane == Lane.START ? calm / 2 : calm;
    }

    void release() {
        running--;
    }

    /** How many of so many helpers a running task may have. Each is then taken until {@link #releaseHelper()}. */
    int takeHelpers(int wanted) {
        int given = Math.max(0, Math.min(wanted, workers / HELPING_FRACTION - running - helping));
        helping += given;
        return given;
    }

    void releaseHelper() {
        helping--;
    }

    /** Removes and returns everything that waits. */
    List<T> drain() {
        List<T> all = lanes.values().stream().flatMap(Set::stream).toList();
        lanes.clear();
        return all;
    }

    boolean busy() {
        return running > 0;
    }

    boolean idle() {
        return running == 0 && lanes.values().stream().allMatch(Set::isEmpty);
    }
}
