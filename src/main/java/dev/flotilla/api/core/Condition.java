package dev.flotilla.api.core;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

public record Condition(
        @JsonPropertyDescription("What the condition is about.") @Required
        String type,

        @JsonPropertyDescription("True, False or Unknown.") @Required
        String status,

        @JsonPropertyDescription("The cause, as one word for programs.")
        @Required
        @JsonInclude(JsonInclude.Include.ALWAYS)
        String reason,

        @JsonPropertyDescription("The cause, for people.") @Required @JsonInclude(JsonInclude.Include.ALWAYS)
        String message,

        @JsonPropertyDescription("When the status last changed.") @Required @Nullable
        Instant lastTransitionTime,

        @JsonPropertyDescription("The generation of the object that the condition describes.")
        long observedGeneration) {

    public static final String TRUE = "True";
    public static final String FALSE = "False";
    public static final String UNKNOWN = "Unknown";
    private static final int LONGEST_MESSAGE = 4000;

    public static Condition of(String type, boolean holds, String reason, String message, Instant now) {
        String bounded = message.length() <= LONGEST_MESSAGE ? message : message.substring(0, LONGEST_MESSAGE) + "...";
        return new Condition(type, holds ? TRUE : FALSE, reason, bounded, now.truncatedTo(ChronoUnit.SECONDS), 0);
    }

    public static Optional<Condition> find(List<Condition> conditions, String type) {
        for (Condition each : conditions) {
            if (each.type.equals(type)) {
                return Optional.of(each);
            }
        }
        return Optional.empty();
    }

    public static boolean holds(List<Condition> conditions, String type) {
        return find(conditions, type).filter(Condition::holds).isPresent();
    }

    public static List<Condition> without(List<Condition> conditions, String type) {
        return conditions.stream().filter(each -> !each.type.equals(type)).toList();
    }

    public boolean holds() {
        return status.equals(TRUE);
    }

    public Condition observing(long generation) {
        return new Condition(type, status, reason, message, lastTransitionTime, generation);
    }

    /** The list with this condition in place of its type's. The transition time moves only if the status does. */
    public List<Condition> setIn(List<Condition> conditions) {
        var changed = new ArrayList<>(conditions);
        for (int index = 0; index < changed.size(); index++) {
            Condition old = changed.get(index);
            if (old.type.equals(type)) {
                Instant since = old.status.equals(status) ? old.lastTransitionTime : lastTransitionTime;
                changed.set(index, new Condition(type, status, reason, message, since, observedGeneration));
                return List.copyOf(changed);
            }
        }
        changed.add(this);
        return List.copyOf(changed);
    }
}
