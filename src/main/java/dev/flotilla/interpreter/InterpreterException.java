package dev.flotilla.interpreter;

/** A script, webhook or rule failed. The message names it and is safe to show: it quotes no Secret's data. */
public final class InterpreterException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InterpreterException(String message) {
        super(message);
    }
}
