package dev.flotilla.gateway.grant;

import dev.flotilla.api.core.Meta;
import dev.flotilla.api.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;

/**
 * A call by someone who holds the right only through a group. No role says who is in a group, so this is how the member
 * learns their name. It is kept as an annotation on the Work of the impersonator's role.
 *
 * @param groups theirs that held the right
 */
record Visit(String user, List<String> groups, Instant until) {
    static final Duration LIFE = Duration.ofHours(1);

    private static final String PREFIX = "flotilla.dev/visit-";

    /** Those that have not run out. One that cannot be read counts for nothing. */
    static List<Visit> on(Meta work, Instant now) {
        return work.annotations().entrySet().stream()
                .filter(annotation -> annotation.getKey().startsWith(PREFIX))
                .flatMap(annotation -> parse(annotation.getValue()).stream())
                .filter(visit -> visit.until().isAfter(now))
                .toList();
    }

    /** The metadata with no other visits than those. */
    static Meta keeping(List<Visit> visits, Meta work) {
        Set<String> kept = visits.stream().map(Visit::key).collect(Collectors.toSet());
        var annotations = new HashMap<>(work.annotations());
        annotations.keySet().removeIf(key -> key.startsWith(PREFIX) && !kept.contains(key));
        return work.withAnnotations(annotations);
    }

    /** Whether that earlier one makes it needless to note this. */
    boolean isCoveredBy(Visit earlier) {
        return user.equals(earlier.user)
                && groups.equals(earlier.groups)
                && earlier.until.plus(LIFE.dividedBy(2)).isAfter(until);
    }

    String key() {
        return PREFIX + Json.digest(Json.array().add(user));
    }

    String text() {
        return Json.text(Json.tree(this));
    }

    private static Optional<Visit> parse(String text) {
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(text, Visit.class))
                    .filter(visit -> !visit.user().isEmpty() && Objects.nonNull(visit.until()));
        } catch (JacksonException garbled) {
            return Optional.empty();
        }
    }
}
