package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.schema.Schema.OneOf;
import org.jspecify.annotations.Nullable;

public record Toleration(
        @JsonPropertyDescription("The key of the taint. Empty, with operator Exists, tolerates every key.")
        String key,

        @JsonPropertyDescription("Equal, the default, also compares the value; Exists does not.")
        @OneOf({"Equal", "Exists"})
        String operator,

        @JsonPropertyDescription("The value of the taint, for operator Equal.")
        String value,

        @JsonPropertyDescription("The effect to tolerate. Empty tolerates all.")
        String effect,

        @JsonPropertyDescription("How long to stay after a NoExecute taint appears. Absent means for ever.") @Nullable
        Long tolerationSeconds) {}
