package dev.flotilla.kube.runtime;

import java.time.Duration;

/** Waits that double with each failure, up to a limit. */
public final class Backoff {
    private static final int MOST_DOUBLINGS = 20;

    private Backoff() {}

    public static Duration after(int earlierFailures, Duration first, Duration longest) {
        Duration doubled = first.multipliedBy(1L << Math.min(earlierFailures, MOST_DOUBLINGS));
        return doubled.compareTo(longest) < 0 ? doubled : longest;
    }
}
