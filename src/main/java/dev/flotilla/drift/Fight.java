package dev.flotilla.drift;

import dev.flotilla.kube.runtime.Backoff;
import java.time.Duration;
import java.time.Instant;

/** The recent repairs of one copy. Few are made at once; from then on each waits twice as long as the last. */
public record Fight(int repairs, Instant latest) {
    public static final Fight NONE = new Fight(0, Instant.EPOCH);

    private static final int PROMPT_REPAIRS = 3;
    private static final Duration FIRST_WAIT = Duration.ofSeconds(2);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

    /** A copy that is missing serves nobody. */
    private static final Duration LONGEST_ABSENCE = Duration.ofSeconds(30);

    /** A repair that has held for this long ends the fight. */
    private static final Duration PEACE = Duration.ofMinutes(10);

    /** How long the next repair must wait; zero if it is due. */
    public Duration pause(boolean missing, Instant now) {
        if (repairs < PROMPT_REPAIRS) {
            return Duration.ZERO;
        }
        Instant due = latest.plus(
                Backoff.after(repairs - PROMPT_REPAIRS, FIRST_WAIT, missing ? LONGEST_ABSENCE : LONGEST_WAIT));
        return due.isAfter(now) ? Duration.between(now, due) : Duration.ZERO;
    }

    public Fight afterRepair(Instant now) {
        return new Fight(latest.plus(PEACE).isBefore(now) ? 1 : repairs + 1, now);
    }

    public boolean isLong() {
        return repairs > PROMPT_REPAIRS;
    }
}
