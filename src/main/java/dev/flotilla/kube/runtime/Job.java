package dev.flotilla.kube.runtime;

import java.time.Duration;

/** A queue with one key. */
public final class Job {
    private final WorkQueue<String> queue;
    private final String name;

    Job(WorkQueue<String> queue, String name) {
        this.queue = queue;
        this.name = name;
    }

    public void soon() {
        queue.add(name, Lane.USER);
    }

    /** Unless it is due sooner already. */
    public void after(Duration delay) {
        queue.addAfter(name, delay, Lane.USER);
    }

    public void close() {
        queue.close();
    }
}
