package dev.flotilla.kube.runtime;

/** Brings about what one key calls for. If it throws, it is run again with back-off. */
@FunctionalInterface
public interface Reconciler<K> {
    void reconcile(K key, Run run);
}
