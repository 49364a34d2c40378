package dev.flotilla.kube;

import java.time.Duration;

/** Keys waiting for one reconciler. A key waits once however often it is added, and never runs twice at a time. */
public interface WorkQueue<K> {
    void add(K key, Lane lane);

    /** Adds the key after a delay, unless it is due sooner already. */
    void addAfter(K key, Duration delay, Lane lane);
}
