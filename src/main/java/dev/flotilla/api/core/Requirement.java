package dev.flotilla.api.core;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

/** One expression of a label, field or node selector. */
public record Requirement(
        @JsonPropertyDescription("The label or field to test.") @Required @Size(min = 1)
        String key,

        @JsonPropertyDescription("How to test it, such as In or NotIn.") @Required @Size(min = 1)
        String operator,

        @JsonPropertyDescription("The values for In and NotIn.")
        List<String> values) {}
