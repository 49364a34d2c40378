package dev.flotilla.kube.cache;

import dev.flotilla.kube.runtime.Lane;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One object's change, already visible in its cache and indexes. At least one version is present.
 *
 * @param lane how urgent the work that follows from it is
 * @param statusOnly whether it certainly touched nothing but status
 */
public record Change<T>(@Nullable T before, @Nullable T after, Lane lane, boolean statusOnly) {
    public Change(@Nullable T before, @Nullable T after, Lane lane) {
        this(before, after, lane, false);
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
