package dev.flotilla.render;

/** A Work cannot be rendered. The message is safe to show: it quotes none of the object's data. */
public final class RenderException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RenderException(String message) {
        super(message, null, false, false);
    }
}
