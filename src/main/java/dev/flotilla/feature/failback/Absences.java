package dev.flotilla.feature.failback;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.Notes;
import dev.flotilla.api.work.Binding;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a binding remembers of the clusters that it is not in.
 *
 * @param away those that it was driven or kept out of. Only their return moves replicas that are placed by room.
 * @param failures the last failure in each cluster
 */
record Absences(List<String> away, List<Failure> failures) {
    static final Absences NONE = new Absences(List.of(), List.of());

    private static final Duration SHORTEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(6);
    private static final Duration MEMORY = Duration.ofDays(1);

    /** @param count how many there have been, each within a day of the last */
    record Failure(String cluster, int count, Instant time, String cause) {
        Failure {
            Objects.requireNonNull(time);
        }

        /** The pause doubles with each failure. */
        Instant retryAt(Duration wait) {
            Duration first = Collections.max(List.of(wait, SHORTEST_PAUSE));
            Duration doubled = first.multipliedBy(1L << Math.min(Math.max(0, count - 1), 16));
            return time.plus(Collections.max(List.of(first, Collections.min(List.of(doubled, LONGEST_PAUSE)))));
        }
    }

    static Absences on(Binding binding) {
        return Notes.read(binding.metadata().annotation(Annotations.FAILBACK), Absences.class)
                .orElse(NONE);
    }

    Binding storedIn(Binding binding) {
        return binding.withMetadata(
                binding.metadata().withAnnotation(Annotations.FAILBACK, equals(NONE) ? "" : Json.text(this)));
    }

    Optional<Failure> failureIn(String cluster) {
        return failures.stream()
                .filter(failure -> failure.cluster().equals(cluster))
                .findFirst();
    }

    Absences withAway(Collection<String> clusters) {
        return new Absences(List.copyOf(new TreeSet<>(clusters)), failures);
    }

    /** With a failure noted, unless it is on record already. */
    Absences failed(String cluster, Instant time, String cause) {
        if (failureIn(cluster).filter(last -> !time.isAfter(last.time())).isPresent()) {
            return this;
        }
        var recent = new TreeMap<String, Failure>();
        failures.stream()
                .filter(failure -> failure.time().plus(MEMORY).isAfter(time))
                .forEach(failure -> recent.put(failure.cluster(), failure));
        recent.compute(cluster, (name, last) -> new Failure(name, last == null ? 1 : last.count() + 1, time, cause));
        return new Absences(away, List.copyOf(recent.values()))
                .withAway(Stream.concat(away.stream(), Stream.of(cluster)).toList());
    }
}
