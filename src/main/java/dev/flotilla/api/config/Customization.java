package dev.flotilla.api.config;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Meta;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** A ResourceInterpreterCustomization: Lua scripts that say what one kind means. */
public record Customization(
        Meta metadata,

        @JsonPropertyDescription("A kind, and the scripts that interpret it.") @Required
        Spec spec) implements ApiObject {
    public record Spec(
            @JsonPropertyDescription("The kind that the scripts interpret.") @Required
            Target target,

            @JsonPropertyDescription("One Lua script for each question to answer.") @Required
            Scripts customizations) {}

    public record Target(
            @JsonPropertyDescription("The exact API version, such as example.com/v1.") @Required @Size(min = 1)
            String apiVersion,

            @JsonPropertyDescription("The kind.") @Required @Size(min = 1)
            String kind) {
        public Gvk gvk() {
            return new Gvk(apiVersion, kind);
        }
    }

    public record Scripts(
            @JsonPropertyDescription(
                    "Defines GetReplicas(template), which returns the count and what one replica needs.")
            @Nullable
            Script replicaResource,

            @JsonPropertyDescription(
                    "Defines GetComponents(template), which returns the parts of a workload with several pod"
                            + " templates.")
            @Nullable
            Script componentResource,

            @JsonPropertyDescription(
                    "Defines ReviseReplica(template, replicas), which returns the template with a cluster's share.")
            @Nullable
            Script replicaRevision,

            @JsonPropertyDescription(
                    "Defines Retain(desired, observed), which returns the object to write, with what the member"
                            + " owns.")
            @Nullable
            Script retention,

            @JsonPropertyDescription("Defines ReflectStatus(copy), which returns the status to bring back to the hub.")
            @Nullable
            Script statusReflection,

            @JsonPropertyDescription(
                    "Defines AggregateStatus(template, items), which returns the template with the combined"
                            + " status.")
            @Nullable
            Script statusAggregation,

            @JsonPropertyDescription("Defines InterpretHealth(copy), which returns true or false.") @Nullable
            Script healthInterpretation,

            @JsonPropertyDescription(
                    "Defines GetDependencies(template), which returns the objects that must follow it.")
            @Nullable
            Script dependencyInterpretation) {}

    public record Script(
            @JsonPropertyDescription("Lua 5.1 source that defines the function.") @Required
            String luaScript) {}
}
