package dev.flotilla.scheduler;

import java.util.Comparator;
import java.util.List;

/**
 * A cluster that passed the filters.
 *
 * @param tier 0, or the number of the overflow group through which it qualifies
 * @param current whether the binding is there already
 * @param held the replicas that the binding has there
 * @param free how many more fit
 */
record Candidate(Site site, int tier, boolean current, int held, int free) {
    /** Best first. */
    static final Comparator<Candidate> ORDER = (one, other) -> {
        if (one.tier != other.tier) {
            return Integer.compare(one.tier, other.tier);
        }
        if (one.current != other.current) {
            return one.current ? -1 : 1;
        }
        return one.room() != other.room()
                ? Long.compare(other.room(), one.room())
                : one.name().compareTo(other.name());
    };

    String name() {
        return site.name();
    }

    int score() {
        return current ? 100 : 0;
    }

    long room() {
        return (long) free + held;
    }

    static long room(List<Candidate> candidates) {
        return candidates.stream().mapToLong(Candidate::room).sum();
    }
}
