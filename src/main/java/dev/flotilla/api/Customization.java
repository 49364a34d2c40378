package dev.flotilla.api;

import org.jspecify.annotations.Nullable;

/** A ResourceInterpreterCustomization: Lua scripts that say what one kind means. */
public record Customization(Meta metadata, Spec spec) implements ApiObject {
    public record Spec(Target target, Scripts customizations) {}

    public record Target(String apiVersion, String kind) {
        public Gvk gvk() {
            return new Gvk(apiVersion, kind);
        }
    }

    public record Scripts(
            @Nullable Script replicaResource,
            @Nullable Script componentResource,
            @Nullable Script replicaRevision,
            @Nullable Script retention,
            @Nullable Script statusReflection,
            @Nullable Script statusAggregation,
            @Nullable Script healthInterpretation,
            @Nullable Script dependencyInterpretation) {}

    public record Script(String luaScript) {}
}
