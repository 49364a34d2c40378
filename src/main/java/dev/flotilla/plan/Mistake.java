package dev.flotilla.plan;

import dev.flotilla.api.core.ObjectId;
import java.util.Comparator;
import java.util.List;

/**
 * Something that is valid, and very likely not what its author meant.
 *
 * @param subject the object that has it
 * @param cluster the one that was probably meant, for a name that no Cluster has; otherwise empty
 */
public record Mistake(Severity severity, ObjectId subject, String message, String cluster)
        implements Comparable<Mistake> {
    private static final Comparator<Mistake> ORDER = Comparator.comparing(Mistake::severity)
            .thenComparing(Mistake::subject)
            .thenComparing(Mistake::message);

    public enum Severity {
        /** It fails {@code plan --strict}. */
        ERROR,
        WARNING
    }

    static Mistake error(ObjectId subject, String message) {
        return new Mistake(Severity.ERROR, subject, message, "");
    }

    static Mistake warning(ObjectId subject, String message) {
        return new Mistake(Severity.WARNING, subject, message, "");
    }

    public static boolean anyError(List<Mistake> mistakes) {
        return mistakes.stream().anyMatch(mistake -> mistake.severity == Severity.ERROR);
    }

    @Override
    public int compareTo(Mistake other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return (severity == Severity.ERROR ? "mistake: " : "warning: ") + subject + " " + message
                + (cluster.isEmpty() ? "" : "; did you mean " + cluster + "?");
    }
}
