package dev.flotilla.kube.cache;

import dev.flotilla.api.core.Key;
import dev.flotilla.kube.runtime.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a cache's indexes and then its listeners of each change. While this process writes an object, the listeners'
 * news of it waits for the reply: the watch may be first, and only the reply shows which change is ours. Not
 * thread-safe, but for adding listeners.
 */
final class Announcer<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Informer.class);

    /** A change, and the version that it led to; zero for a deletion. */
    private record Held<T>(Change<T> change, long version) {}

    private final String subject;
    private final List<Consumer<Change<T>>> indexers = new CopyOnWriteArrayList<>();
    private final List<Consumer<Change<T>>> listeners = new CopyOnWriteArrayList<>();
    private final Map<Key, List<Held<T>>> held = new HashMap<>();

    Announcer(String subject) {
        this.subject = subject;
    }

    void addIndexer(Consumer<Change<T>> indexer) {
        indexers.add(indexer);
    }

    void addListener(Consumer<Change<T>> listener) {
        listeners.add(listener);
    }

    /** @param version zero for a deletion */
    void publish(Key key, long version, Change<T> change) {
        tell(indexers, change);
        List<Held<T>> waiting = held.get(key);
        if (waiting == null) {
            tell(listeners, change);
        } else {
            waiting.add(new Held<>(change, version));
        }
    }

    /** For what the indexes know already. */
    void repeat(Change<T> change) {
        tell(listeners, change);
    }

    void hold(Key key) {
        held.computeIfAbsent(key, ignored -> new ArrayList<>());
    }

    /** @param written the version that the run's write led to: zero for a deletion, negative for none */
    void release(Key key, Run run, long written) {
        for (Held<T> each : Objects.requireNonNullElse(held.remove(key), List.<Held<T>>of())) {
            tell(listeners, each.version() == written ? each.change().by(run) : each.change());
        }
    }

    private void tell(List<Consumer<Change<T>>> audience, Change<T> change) {
        for (Consumer<Change<T>> listener : audience) {
            try {
                listener.accept(change);
            } catch (RuntimeException failure) {
                LOG.error("a listener of {} failed", subject, failure);
            }
        }
    }
}
