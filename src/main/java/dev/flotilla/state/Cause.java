package dev.flotilla.state;

import dev.flotilla.api.core.Condition;
import org.springframework.util.StringUtils;

/**
 * One thing that is true of a workload.
 *
 * @param text a clause that never starts with a name, so that it can be made a sentence
 * @param next what to do about it; empty if nothing need be done
 */
public record Cause(State state, String text, String next) {
    /** One in the words of a condition. */
    static Cause quoting(State state, Condition condition, String next) {
        return new Cause(
                state, StringUtils.uncapitalizeAsProperty(condition.message()).replaceFirst("\\.$", ""), next);
    }
}
