package dev.flotilla.interpreter.lua;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One operation's script, and the name of the customization that holds it. */
public record LuaScript(String customization, Operation operation, String text) {
    /** Empty if the customization leaves this operation to others. */
    public static Optional<LuaScript> of(Customization customization, Operation operation) {
        return Optional.ofNullable(customization.spec())
                .map(Customization.Spec::customizations)
                .map(scripts -> field(scripts, operation))
                .map(Customization.Script::luaScript)
                .filter(text -> !text.isEmpty())
                .map(text -> new LuaScript(customization.name(), operation, text));
    }

    /** Empty for a customization that no API server has validated, and that lacks a target. */
    public static Optional<Gvk> target(Customization customization) {
        return Optional.ofNullable(customization.spec())
                .map(Customization.Spec::target)
                .map(Customization.Target::gvk);
    }

    public Source source(Source.Origin origin) {
        return new Source(origin, customization, Json.digest(Json.array().add(text)));
    }

    /** The global function that the script must define. */
    String function() {
        return switch (operation) {
            case REPLICAS -> "GetReplicas";
            case COMPONENTS -> "GetComponents";
            case REVISE_REPLICAS -> "ReviseReplica";
            case RETAIN -> "Retain";
            case REFLECT_STATUS -> "ReflectStatus";
            case AGGREGATE_STATUS -> "AggregateStatus";
            case HEALTH -> "InterpretHealth";
            case DEPENDENCIES -> "GetDependencies";
        };
    }

    private static Customization.@Nullable Script field(Customization.Scripts scripts, Operation operation) {
        return switch (operation) {
            case REPLICAS -> scripts.replicaResource();
            case COMPONENTS -> scripts.componentResource();
            case REVISE_REPLICAS -> scripts.replicaRevision();
            case RETAIN -> scripts.retention();
            case REFLECT_STATUS -> scripts.statusReflection();
            case AGGREGATE_STATUS -> scripts.statusAggregation();
            case HEALTH -> scripts.healthInterpretation();
            case DEPENDENCIES -> scripts.dependencyInterpretation();
        };
    }
}
