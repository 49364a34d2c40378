package dev.flotilla.api.core;

import java.time.Duration;

/** What a decision needs is not known yet, which is not the same as absent. The caller tries again later. */
public final class NotReadyException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Duration retryAfter;

    public NotReadyException(String message) {
        this(message, Duration.ZERO);
    }

    public NotReadyException(String message, Duration retryAfter) {
        super(message, null, false, false);
        this.retryAfter = retryAfter;
    }

    /** When it will be known; zero if there is no telling. */
    public Duration retryAfter() {
        return retryAfter;
    }
}
