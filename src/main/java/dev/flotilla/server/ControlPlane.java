package dev.flotilla.server;

import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import java.util.List;

/** Takes the controllers through their lifecycle. It has no thread or clock of its own, so that a test can step it. */
public final class ControlPlane implements AutoCloseable {
    private final List<Controller> controllers;
    private final InformerRegistry registry;
    private final Dispatcher dispatcher;
    private boolean hasLed;

    public ControlPlane(List<Controller> controllers, InformerRegistry registry, Dispatcher dispatcher) {
        this.controllers = List.copyOf(controllers);
        this.registry = registry;
        this.dispatcher = dispatcher;
    }

    /** Starts filling the caches. Nothing is written until {@link #lead}. */
    public void start() {
        controllers.forEach(Controller::watch);
        registry.start();
    }

    /** Call it again and again with whether this process may write. The stages run only once the caches have synced. */
    public synchronized void lead(boolean mayWrite) {
        boolean leading = mayWrite && registry.ready();
        if (leading == dispatcher.leading()) {
            return;
        }
        if (leading) {
            // Another leader may have come between, so what this one meant to write is worked out again.
            registry.beginTerm(hasLed);
            hasLed = true;
            dispatcher.demoteWaiting();
            controllers.forEach(Controller::onLeading);
        }
        dispatcher.lead(leading);
    }

    @Override
    public void close() {
        registry.stop();
    }
}
