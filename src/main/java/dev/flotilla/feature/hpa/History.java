package dev.flotilla.feature.hpa;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one autoscaler has lately recommended and done. It is kept in memory, and a new one errs on the side of no change.
 *
 * @param forgotten the last scaling before it began, whose size is not known
 */
record History(List<Entry> recommendations, List<Entry> changes, Instant forgotten) {

    record Entry(Instant time, int replicas) {}

    /** As if the present replicas had just been recommended, so that a restart starts each window again. */
    static History starting(int current, @Nullable Instant lastScaled, Instant now) {
        return new History(
                List.of(new Entry(now, current)), List.of(), Objects.requireNonNullElse(lastScaled, Instant.MIN));
    }

    IntStream recommendedSince(Instant start) {
        return recommendations.stream()
                .filter(entry -> entry.time().isAfter(start))
                .mapToInt(Entry::replicas);
    }

    /** The replicas added since then, less those removed; empty if that is not known. */
    OptionalInt changeSince(Instant start) {
        return forgotten.isAfter(start)
                ? OptionalInt.empty()
                : OptionalInt.of(changes.stream()
                        .filter(entry -> entry.time().isAfter(start))
                        .mapToInt(Entry::replicas)
                        .sum());
    }

    History recommending(int replicas, Instant now, Duration memory) {
        return new History(appended(recommendations, new Entry(now, replicas), memory), changes, forgotten);
    }

    History changing(int by, Instant now, Duration memory) {
        return by == 0 ? this : new History(recommendations, appended(changes, new Entry(now, by), memory), forgotten);
    }

    private static List<Entry> appended(List<Entry> entries, Entry newest, Duration memory) {
        return Stream.concat(
                        entries.stream()
                                .filter(entry -> entry.time().plus(memory).isAfter(newest.time())),
                        Stream.of(newest))
                .toList();
    }
}
