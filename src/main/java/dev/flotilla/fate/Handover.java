package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.work.Work;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stored on a Work whose share waits to shrink or go, since nothing else would tell which shares grew in its place. */
public record Handover(Instant since, SortedSet<String> to) {
    private static final Pattern FORMAT = Pattern.compile("([0-9]{1,12}) (.+)");

    public static Optional<Handover> on(Work work) {
        Matcher parts = FORMAT.matcher(work.metadata().annotation(Annotations.HANDOVER));
        return parts.matches()
                ? Optional.of(new Handover(
                        Instant.ofEpochSecond(Long.parseLong(parts.group(1))),
                        new TreeSet<>(List.of(parts.group(2).split(",", -1)))))
                : Optional.empty();
    }

    /** The annotation of a Work that waits for these clusters. Those that it has waited for stay on record. */
    public static String annotationOf(Work work, List<String> awaited, Instant now) {
        Optional<Handover> earlier = on(work);
        var clusters = new TreeSet<>(awaited);
        earlier.ifPresent(handover -> clusters.addAll(handover.to()));
        return clusters.isEmpty()
                ? ""
                : earlier.map(Handover::since).orElse(now).getEpochSecond() + " " + String.join(",", clusters);
    }
}
