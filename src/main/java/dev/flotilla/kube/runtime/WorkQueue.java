package dev.flotilla.kube.runtime;

import java.time.Duration;
import java.util.Collection;

/** Keys waiting for one reconciler. A key waits once however often it is added, and never runs twice at a time. */
public interface WorkQueue<K> {
    int MANY = 100;

    void add(K key, Lane lane);

    /** A change that concerns very many keys goes behind those that concern a few. */
    default void addAll(Collection<K> keys, Lane lane) {
        Lane fair = keys.size() > MANY ? lane.atMost(Lane.BACKLOG) : lane;
        keys.forEach(key -> add(key, fair));
    }

    /** Adds the key after a delay, unless it is due sooner already. */
    void addAfter(K key, Duration delay, Lane lane);

    /** Drops what waits, and takes no more. */
    void close();
}
