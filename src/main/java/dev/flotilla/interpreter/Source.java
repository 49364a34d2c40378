package dev.flotilla.interpreter;

/**
 * Who answers one operation for one kind.
 *
 * @param name the customization or webhook; empty for a built-in rule
 * @param revision changes whenever the answers might, and survives a restart
 */
public record Source(Origin origin, String name, String revision) {
    /** In order of precedence. */
    public enum Origin {
        LUA,
        WEBHOOK,
        SHIPPED,
        BUILT_IN
    }

    /** As opposed to one that comes with Flotilla. */
    public boolean isUsers() {
        return origin == Origin.LUA || origin == Origin.WEBHOOK;
    }
}
