package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.json.RawJson;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one cluster reports of a binding's object. */
public record MemberStatus(
        @JsonPropertyDescription("The cluster.") @Required String clusterName,

        @JsonPropertyDescription("The status reflected from its copy.") @Nullable
        RawJson status,

        @JsonPropertyDescription("Whether the copy was written.")
        boolean applied,

        @JsonPropertyDescription("Why it was not.") String appliedMessage,

        @JsonPropertyDescription("The interpreter's verdict on the copy.") @Nullable
        Health health,

        @JsonPropertyDescription("Why pods of the copy do not run.")
        List<Trouble> troubles,

        @JsonPropertyDescription("The first fields in which the copy has drifted, with their values hidden.")
        List<Drift> drift) {

    public MemberStatus(
            String clusterName,
            @Nullable RawJson status,
            boolean applied,
            String appliedMessage,
            @Nullable Health health) {
        this(clusterName, status, applied, appliedMessage, health, List.of(), List.of());
    }
}
