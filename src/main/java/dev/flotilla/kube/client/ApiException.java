package dev.flotilla.kube.client;

import java.util.Objects;

/** A request failed. With code 0 there was no answer, so a write may or may not have landed. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;
    private final String reason;

    /** The message must be safe to show; {@code reason} is the server's, such as AlreadyExists. */
    public ApiException(int code, String reason, String message) {
        super(message, null, false, false);
        this.code = code;
        this.reason = reason;
    }

    public int code() {
        return code;
    }

    public String reason() {
        return reason;
    }

    public boolean notFound() {
        return code == 404;
    }

    /** The object exists already, or has changed since it was read. */
    public boolean conflict() {
        return code == 409;
    }

    /** Whether the server was in trouble, as opposed to having an objection to the request. */
    public boolean serverTrouble() {
        return code == 0 || code == 429 || code >= 500;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNullElse(super.getMessage(), reason);
    }
}
