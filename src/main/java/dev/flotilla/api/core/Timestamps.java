package dev.flotilla.api.core;

import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** Times as API objects hold them. */
public final class Timestamps {
    private Timestamps() {}

    /** In whole seconds. */
    public static Instant now(InstantSource clock) {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }
}
