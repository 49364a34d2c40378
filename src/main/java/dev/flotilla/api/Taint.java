package dev.flotilla.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

public record Taint(
        String key, String value, String effect, @Nullable Instant timeAdded) {
    public static final String NO_SCHEDULE = "NoSchedule";
    public static final String NO_EXECUTE = "NoExecute";

    /** Taints are identified by key and effect. */
    public boolean sameAs(Taint other) {
        return key.equals(other.key) && effect.equals(other.effect);
    }

    @Override
    public String toString() {
        return key + (value.isEmpty() ? "" : "=" + value) + ":" + effect;
    }
}
