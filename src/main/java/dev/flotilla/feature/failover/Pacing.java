package dev.flotilla.feature.failover;

import dev.flotilla.api.core.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Spaces evictions out, so that a taint put on by mistake can be taken off before it has emptied the cluster. */
final class Pacing {
    private final Duration interval;
    private final Map<Key, Instant> turns = new HashMap<>();
    private Instant lastTaken = Instant.EPOCH;
    private Instant lastGiven = Instant.EPOCH;

    Pacing(Duration interval) {
        this.interval = interval;
    }

    /** When the binding may be evicted. It keeps its turn until it is released. */
    synchronized Instant turnOf(Key binding, Instant now) {
        if (turns.isEmpty()) {
            // Turns that were given and never used are not waited for.
            lastGiven = lastTaken;
        }
        Instant turn = turns.get(binding);
        // Turns that went by while the binding was blocked must not all be used at once.
        if (turn == null || turn.plus(interval).plusSeconds(1).isBefore(now)) {
            turn = Collections.max(List.of(now, lastGiven.plus(interval)));
            lastGiven = turn;
            turns.put(binding, turn);
        }
        if (!turn.isAfter(now)) {
            lastTaken = now;
        }
        return turn;
    }

    synchronized void release(Key binding) {
        turns.remove(binding);
    }
}
