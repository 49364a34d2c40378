package dev.flotilla.kube.runtime;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;

/** A leading dispatcher whose tasks and clock move only when told to. */
public final class Steps implements InstantSource {
    final Deque<Runnable> started = new ArrayDeque<>();
    public final Dispatcher dispatcher;
    private Instant now = Instant.EPOCH;

    public Steps() {
        this(1);
    }

    Steps(int hubWorkers) {
        dispatcher = new Dispatcher(this, started::add, new SimpleMeterRegistry(), hubWorkers);
        dispatcher.lead(true);
    }

    @Override
    public Instant instant() {
        return now;
    }

    public void run() {
        while (!started.isEmpty()) {
            started.remove().run();
        }
    }

    public void pass(Duration time) {
        now = now.plus(time);
        dispatcher.tick();
        run();
    }
}
