package dev.flotilla.admin.rest;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** A stretch of a sorted list. {@code total} counts only what the caller may see. */
public record Page<T>(int total, int offset, int limit, List<T> items) {
    private static final int USUAL_LIMIT = 100;
    private static final int GREATEST_LIMIT = 1000;

    /** The stretch that a request asks for. */
    public record Window(@Nullable Integer offset, @Nullable Integer limit) {
        /** Only the objects on the page are turned into items. */
        public <S, T> Page<T> of(List<S> all, Function<S, T> toItem) {
            int first = Objects.requireNonNullElse(offset, 0);
            int most = Objects.requireNonNullElse(limit, USUAL_LIMIT);
            if (first < 0 || most < 1 || most > GREATEST_LIMIT) {
                throw new ResponseStatusException(
                        HttpStatus.BAD_REQUEST,
                        "offset must not be negative, and limit must be from 1 to " + GREATEST_LIMIT + ".");
            }
            return new Page<>(
                    all.size(),
                    first,
                    most,
                    all.stream().skip(first).limit(most).map(toItem).toList());
        }
    }
}
