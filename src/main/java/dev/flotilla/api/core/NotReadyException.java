package dev.flotilla.api.core;

/** Something that a decision needs is not known yet, which must never be taken for "absent". Try again later. */
public final class NotReadyException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public NotReadyException(String what) {
        super(what, null, false, false);
    }
}
