package dev.flotilla.api.autoscaling;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ObjectId;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** An object in the namespace of the one that names it. */
public record ScaleTarget(
        @JsonPropertyDescription("The object's API version.")
        String apiVersion,

        @JsonPropertyDescription("The object's kind.") @Required @Size(min = 1)
        String kind,

        @JsonPropertyDescription("The object's name.") @Required @Size(min = 1)
        String name) {

    public ObjectId in(String namespace) {
        return new ObjectId(apiVersion, kind, namespace, name);
    }
}
