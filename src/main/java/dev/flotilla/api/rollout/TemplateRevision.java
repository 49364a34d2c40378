package dev.flotilla.api.rollout;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.RawJson;
import io.fabric8.generator.annotation.Required;
import java.util.List;

/** All that decides a copy's content but its replica count. It may hold a Secret's data, so no tenant's role reads it. */
public record TemplateRevision(
        Meta metadata,

        @JsonPropertyDescription("It never changes.") @Required
        Content spec) implements ApiObject {
    public record Content(
            @JsonPropertyDescription("The template that it is a revision of.") @Required
            ObjectId template,

            @JsonPropertyDescription("The template as it was, in each version in which a member may get it.")
            List<RawJson> versions,

            @JsonPropertyDescription("JSON pointers to its replica count, which is always the live template's.")
            List<String> counts,

            @JsonPropertyDescription("The override policies that could apply, as they were.")
            List<RawJson> overrides) {}
}
