package dev.flotilla.kube.cache;

import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One object's change, already visible in its cache and indexes. At least one version is present.
 *
 * @param lane how urgent the work that follows from it is
 * @param statusOnly whether it certainly touched nothing but status
 * @param writer the run of this process that wrote it; null for anyone else's write, or one whose reply was lost
 */
public record Change<T>(
        @Nullable T before,
        @Nullable T after,
        Lane lane,
        boolean statusOnly,
        @Nullable Run writer) {
    public Change(@Nullable T before, @Nullable T after, Lane lane) {
        this(before, after, lane, false, null);
    }

    /** Whether the reconciler of that queue wrote it. */
    public boolean writtenBy(WorkQueue<?> queue) {
        return writer != null && writer.queue().equals(queue);
    }

    /** Whether the reconciler of that queue wrote it, for that key. */
    public boolean writtenBy(WorkQueue<?> queue, Object key) {
        return writer != null && writtenBy(queue) && writer.key().equals(key);
    }

    Change<T> by(Run run) {
        return new Change<>(before, after, run.lane(), statusOnly, run);
    }

    /** The new version, or the last one of a deleted object. */
    public T latest() {
        return after != null ? after : Objects.requireNonNull(before);
    }

    /** The old and the new version, as far as they exist. */
    public List<T> versions() {
        return before != null && after != null ? List.of(before, after) : List.of(latest());
    }

    /** Whether the object came, went, or differs in that part. */
    public boolean affects(Function<T, ?> part) {
        return before == null || after == null || !Objects.equals(part.apply(before), part.apply(after));
    }
}
