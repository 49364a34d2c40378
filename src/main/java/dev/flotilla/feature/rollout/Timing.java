package dev.flotilla.feature.rollout;

import dev.flotilla.api.rollout.RolloutRecord.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the stopwatches of a rollout for one look at it, and finds when the next look is due. */
final class Timing {
    /** A running stopwatch is stored this often, so an outage forgets no more of what went before it. */
    private static final Duration CHECKPOINT = Duration.ofMinutes(1);

    /** @param stopwatch as it is to be stored */
    record Reading(Stopwatch stopwatch, boolean runOut) {}

    private final Instant now;
    private @Nullable Instant next;

    Timing(Instant now) {
        this.now = now;
    }

    /** @param stored null to start it */
    Reading run(@Nullable Stopwatch stored, Instant watchedSince, int limitSeconds) {
        Stopwatch stopwatch = Objects.requireNonNullElse(stored, new Stopwatch(0, now));
        Instant from = Collections.max(List.of(stopwatch.until(), watchedSince));
        long counted =
                stopwatch.millis() + Math.max(0, Duration.between(from, now).toMillis());
        long left = Duration.ofSeconds(limitSeconds).toMillis() - counted;
        if (left <= 0) {
            return new Reading(stopwatch, true);
        }
        boolean checkpoint = !from.plus(CHECKPOINT).isAfter(now);
        isAhead(now.plusMillis(left));
        isAhead((checkpoint ? now : from).plus(CHECKPOINT));
        return new Reading(checkpoint ? new Stopwatch(counted, now) : stopwatch, false);
    }

    /** Asks for another look at that time, if it is yet to come. */
    boolean isAhead(Instant time) {
        boolean ahead = time.isAfter(now);
        if (ahead && (next == null || time.isBefore(next))) {
            next = time;
        }
        return ahead;
    }

    Optional<Instant> next() {
        return Optional.ofNullable(next);
    }
}
