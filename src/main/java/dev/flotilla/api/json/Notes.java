package dev.flotilla.api.json;

import java.util.Optional;
import tools.jackson.core.JacksonException;

/** Reads the annotations in which the control plane keeps a record as JSON. */
public final class Notes {
    private Notes() {}

    /** Empty if there is none, or if someone has made it unreadable. */
    public static <T> Optional<T> read(String annotation, Class<T> shape) {
        try {
            return annotation.isEmpty() ? Optional.empty() : Optional.of(Json.read(Json.parse(annotation), shape));
        } catch (JacksonException | IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }
}
