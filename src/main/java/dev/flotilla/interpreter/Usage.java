package dev.flotilla.interpreter;

import dev.flotilla.api.core.Gvk;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Who answers one operation for one kind, and how that has gone since this source came into force.
 *
 * @param lastError empty unless the latest call failed
 * @param failedAt when it did
 */
public record Usage(
        Gvk kind,
        Operation operation,
        Source source,
        long calls,
        long errors,
        String lastError,
        @Nullable Instant failedAt) {}
