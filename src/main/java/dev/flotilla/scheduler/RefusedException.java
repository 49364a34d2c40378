package dev.flotilla.scheduler;

import org.jspecify.annotations.Nullable;

/** A binding cannot be written as its policy asks. It stays as it is. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reason;

    public RefusedException(String reason, @Nullable String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    /** The reason of the event that tells of it. */
    public String reason() {
        return reason;
    }
}
