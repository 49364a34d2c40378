package dev.flotilla.kube.runtime;

/** The lifecycle of everything that reacts to the caches. A controller gets what it uses through its constructor. */
public interface Controller {
    /** Adds its listeners. Called once, before any informer starts. */
    default void watch() {}

    /**
     * Called each time that this process begins to lead, before any queue runs. Everything is checked in the end, as
     * backlog; this is the moment to enqueue what should come sooner.
     */
    default void onLeading() {}
}
