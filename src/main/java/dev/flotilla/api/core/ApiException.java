package dev.flotilla.api.core;

import java.time.Duration;
import java.util.Objects;

/** A request failed. With code 0 there was no answer, so a write may or may not have landed. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;
    private final String reason;
    private final Duration retryAfter;
    private final String continuation;

    /** The message must be safe to show; {@code reason} is the server's, such as AlreadyExists. */
    public ApiException(int code, String reason, String message) {
        this(code, reason, message, Duration.ZERO);
    }

    public ApiException(int code, String reason, String message, Duration retryAfter) {
        this(code, reason, message, retryAfter, "");
    }

    public ApiException(int code, String reason, String message, Duration retryAfter, String continuation) {
        super(message, null, false, false);
        this.continuation = continuation;
        this.retryAfter = retryAfter;
        this.code = code;
        this.reason = reason;
    }

    public int code() {
        return code;
    }

    public String reason() {
        return reason;
    }

    /** The pause that the server asked for; zero if it asked for none. */
    public Duration retryAfter() {
        return retryAfter;
    }

    /** For a list whose revision has been compacted: the token that leads on, at the present one. Otherwise empty. */
    public String continuation() {
        return continuation;
    }

    public boolean unanswered() {
        return code == 0;
    }

    /** Whether a write may have been stored all the same. */
    public boolean mayHaveLanded() {
        return unanswered() || code >= 500;
    }

    public boolean forbidden() {
        return code == 403;
    }

    public boolean throttled() {
        return code == 429;
    }

    public boolean notFound() {
        return code == 404;
    }

    /** The server's validation, or an admission policy, refuses the object. */
    public boolean invalid() {
        return code == 422;
    }

    /** The object exists already, or has changed since it was read. */
    public boolean conflict() {
        return code == 409;
    }

    /** Whether the server was in trouble, as opposed to having an objection to the request. */
    public boolean serverTrouble() {
        return unanswered() || throttled() || code >= 500;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNullElse(super.getMessage(), reason);
    }
}
