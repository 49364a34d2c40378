package dev.flotilla.kube.cache;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of a kind's status. Changes wait a moment, and for as long as users' changes need the hub, and then
 * go out in one request. Whatever a kill loses here is worked out again after the restart.
 */
public final class StatusWriter<T extends ApiObject.WithStatus> {
    private record Pending<T>(String uid, Map<String, UnaryOperator<T>> changes) {}

    private final Store<T> store;
    private final Duration delay;
    private final Lane lane;
    private final InstantSource clock;
    private final Function<T, Duration> rest;
    private final WorkQueue<Key> queue;
    private final Map<Key, Instant> restingUntil = new ConcurrentHashMap<>();
    private final Map<Key, Pending<T>> pending = new ConcurrentHashMap<>();
    private final List<UnaryOperator<T>> derivations = new CopyOnWriteArrayList<>();
    private final List<Consumer<T>> submitListeners = new CopyOnWriteArrayList<>();

    /**
     * @param rest the least time from a write of such an object to the next, for one that is costly to write
     * @param lane the most urgent one that a write is given, unless it is hurried
     */
    public StatusWriter(
            String stage,
            Store<T> store,
            Dispatcher dispatcher,
            InstantSource clock,
            Duration delay,
            Function<T, Duration> rest,
            Lane lane) {
        this.clock = clock;
        this.rest = rest;
        this.lane = lane;
        this.store = store;
        this.delay = delay;
        this.queue = dispatcher.queue(stage, this::flush);
        store.indexWith(change -> {
            // The hub was restored, and what waits here describes a generation that it has not reached.
            if (change.before() != null
                    && change.latest().metadata().generation()
                            < change.before().metadata().generation()) {
                pending.remove(change.latest().key());
            }
        });
    }

    /** The cached object with the changes that have not been written yet. */
    public Optional<T> view(Key key) {
        // In this order, a flush in between is seen in one place or in both, never in neither.
        Pending<T> waiting = pending.get(key);
        return store.find(key).map(object -> apply(waiting, object));
    }

    /** Like {@link #view}, as far as the cache knows. */
    public Optional<T> peek(Key key) {
        Pending<T> waiting = pending.get(key);
        return store.peek(key).map(object -> apply(waiting, object));
    }

    /** Queues a change to that very object's status. It replaces the author's earlier one, so it must set all of the
     * author's fields, and applying it twice must change nothing more.
     */
    public void submit(T object, String author, UnaryOperator<T> change) {
        String uid = object.metadata().uid();
        pending.compute(object.key(), (key, earlier) -> {
            var changes = new TreeMap<String, UnaryOperator<T>>(
                    earlier != null && earlier.uid().equals(uid) ? earlier.changes() : Map.of());
            changes.put(author, change);
            return new Pending<>(uid, changes);
        });
        touch(object.key(), lane);
        submitListeners.forEach(listener -> listener.accept(object));
    }

    /** Whether a change to the cache is a status that was written here. */
    public boolean wrote(Change<T> change) {
        return change.writtenBy(queue);
    }

    public void onSubmit(Consumer<T> listener) {
        submitListeners.add(listener);
    }

    /** Adds a part of the status that is worked out at each write, from what the caches hold by then. */
    public void derive(UnaryOperator<T> derivation) {
        derivations.add(derivation);
    }

    /** Has the derived parts looked at again soon. */
    public void touch(Key key, Lane cause) {
        queue.addAfter(key, delay, cause.atMost(lane));
    }

    /** Writes without the usual wait, for a fact that could not be worked out again. */
    public void hurry(Key key) {
        restingUntil.remove(key);
        queue.add(key, Lane.USER);
    }

    /** Drops what has not been written, which another leader may since have overtaken. */
    public void forget() {
        pending.clear();
    }

    private void flush(Key key, Run run) {
        Instant until = restingUntil.get(key);
        if (until != null && until.isAfter(clock.instant())) {
            run.repeatAfter(Duration.between(clock.instant(), until));
            return;
        }
        restingUntil.remove(key);
        Pending<T> waiting = pending.get(key);
        store.find(key).ifPresent(stored -> {
            T wanted = apply(waiting, stored);
            for (UnaryOperator<T> derivation : derivations) {
                wanted = derivation.apply(wanted);
            }
            if (!wanted.status().equals(stored.status())) {
                store.replaceStatus(stored, wanted.status(), run);
                beginRest(wanted, run);
            }
        });
        if (waiting != null) {
            pending.remove(key, waiting);
        }
    }

    private void beginRest(T written, Run run) {
        Duration length = rest.apply(written);
        if (length.compareTo(delay) > 0) {
            restingUntil.put(written.key(), clock.instant().plus(length));
            run.repeatAfter(length);
        }
    }

    private T apply(@Nullable Pending<T> waiting, T object) {
        T changed = object;
        if (waiting != null && waiting.uid().equals(object.metadata().uid())) {
            for (UnaryOperator<T> change : waiting.changes().values()) {
                changed = change.apply(changed);
            }
        }
        return changed;
    }
}
