package dev.flotilla.interpreter;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Why a {@link Rule} gave no answer. The message never quotes the object; the detail may. */
public final class RuleFailure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_DETAIL = 500;

    private final String detail;
    private final boolean fault;

    private RuleFailure(String message, String detail, boolean fault) {
        super(message, null, false, false);
        this.detail = detail.length() > LONGEST_DETAIL ? detail.substring(0, LONGEST_DETAIL) + "..." : detail;
        this.fault = fault;
    }

    /** A prompt refusal or a wrong answer, which says nothing about other objects. */
    public static RuleFailure error(String message) {
        return error(message, "");
    }

    public static RuleFailure error(String message, @Nullable String detail) {
        return new RuleFailure(message, Objects.requireNonNullElse(detail, ""), false);
    }

    /** A timeout, a crash or a lost connection: costly enough that repeats make the rule back off. */
    public static RuleFailure fault(String message) {
        return new RuleFailure(message, "", true);
    }

    /** For a caller whose wait was interrupted; it keeps the thread's flag set. */
    public static RuleFailure interrupted() {
        Thread.currentThread().interrupt();
        return error("interrupted");
    }

    public boolean isFault() {
        return fault;
    }

    /** The whole story, less whatever might quote a Secret. */
    public String describe(boolean aboutSecret) {
        if (detail.isEmpty()) {
            return String.valueOf(getMessage());
        }
        return getMessage() + ": " + (aboutSecret ? "(details withheld for a Secret)" : detail);
    }
}
