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
 * @param hasData whether it holds data of the workload
 * @param weight its static weight
 */
record Candidate(Site site, int tier, boolean current, int held, int free, boolean hasData, long weight) {
    /** Best first. */
    static final Comparator<Candidate> ORDER = (one, other) -> {
        if (one.tier != other.tier) {
            return Integer.compare(one.tier, other.tier);
        }
        if (one.current != other.current) {
            return one.current ? -1 : 1;
        }
        if (one.hasData != other.hasData) {
            return one.hasData ? -1 : 1;
        }
        if (one.weight != other.weight) {
            return Long.compare(other.weight, one.weight);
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

    static long free(List<Candidate> candidates) {
        return candidates.stream().mapToLong(Candidate::free).sum();
    }
}
