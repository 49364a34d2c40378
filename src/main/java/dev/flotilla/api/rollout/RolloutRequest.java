package dev.flotilla.api.rollout;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Locale;

/** What a person asks of a rollout. It is deleted once its record has taken it in. */
public record RolloutRequest(
        Meta metadata,

        @JsonPropertyDescription("What is asked for, and by whom.")
        @Required
        @ValidationRule(value = "self == oldSelf", message = "cannot be changed")
        Spec spec)
        implements ApiObject {
    /** The verb, on {@code rolloutrecords}, that an approval needs. */
    public static final String APPROVE_VERB = "approve";

    public enum Action {
        @JsonProperty("Approve")
        APPROVE,
        @JsonProperty("Pause")
        PAUSE,
        @JsonProperty("Resume")
        RESUME,
        @JsonProperty("Abort")
        ABORT,
        @JsonProperty("Retry")
        RETRY;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record Spec(
            @JsonPropertyDescription("The name of the RolloutRecord.") @Required @Size(min = 1, max = 253)
            String record,

            @JsonPropertyDescription(
                    "The revision that is meant. An approval, abort or retry of any but the newest does nothing.")
            @Required
            @Min(1)
            int revision,

            @JsonPropertyDescription("What to do.") @Required
            Action action,

            @JsonPropertyDescription("The stage to approve.") @Size(max = 63)
            String stage,

            @JsonPropertyDescription("Your own user name, as kubectl auth whoami gives it.")
            @Required
            @Size(min = 1, max = 1024)
            String user) {}

    public Key recordKey() {
        return new Key(metadata.namespace(), spec.record());
    }
}
