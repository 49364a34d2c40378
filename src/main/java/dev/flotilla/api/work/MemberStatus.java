package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.json.RawJson;
import io.fabric8.generator.annotation.Required;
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
        Health health) {}
