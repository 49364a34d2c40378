package dev.flotilla.kube.client;

/** A {@link Feed} that is being kept up to date. */
public interface Subscription {
    /** Drops the watch, and lists again now. */
    void relist();

    void stop();
}
