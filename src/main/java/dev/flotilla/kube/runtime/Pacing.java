package dev.flotilla.kube.runtime;

import dev.flotilla.api.core.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Spaces moves out, so that a taint put on by mistake can be taken off before it has emptied the cluster. */
public final class Pacing {
    private final Duration interval;
    private final Map<Key, Instant> turns = new HashMap<>();
    private Instant lastTaken = Instant.EPOCH;
    private Instant lastGiven = Instant.EPOCH;

    public Pacing(Duration interval) {
        this.interval = interval;
    }

    /** When the binding may be moved. It keeps its turn until it is released. */
    public synchronized Instant turnOf(Key binding, Instant now) {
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

    public synchronized void release(Key binding) {
        turns.remove(binding);
    }
}
