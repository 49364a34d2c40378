package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Replicas;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The built-in answers for one kind. A null rule means that the kind has none. */
final class Rules {
    interface Revision {
        ObjectNode apply(ObjectNode template, int replicas);
    }

    /** Copies what the member owns from {@code observed} into {@code desired}, which it may change. */
    interface Retention {
        void apply(ObjectNode desired, ObjectNode observed);
    }

    /** Updates {@code status}, a copy of the template's own, from the members' reports. */
    interface Aggregation {
        void apply(ObjectNode status, ObjectNode template, List<Report> reports);
    }

    @Nullable
    Function<ObjectNode, Replicas> replicas;

    @Nullable
    Revision revision;

    @Nullable
    Retention retention;

    @Nullable
    Function<ObjectNode, Optional<ObjectNode>> reflection;

    @Nullable
    Aggregation aggregation;

    @Nullable
    Predicate<ObjectNode> health;

    @Nullable
    Function<ObjectNode, List<ResourceSelector>> dependencies;

    Rules replicas(Function<ObjectNode, Replicas> rule) {
        replicas = rule;
        return this;
    }

    Rules revision(Revision rule) {
        revision = rule;
        return this;
    }

    Rules retention(Retention rule) {
        retention = rule;
        return this;
    }

    Rules reflection(Function<ObjectNode, Optional<ObjectNode>> rule) {
        reflection = rule;
        return this;
    }

    Rules aggregation(Aggregation rule) {
        aggregation = rule;
        return this;
    }

    Rules health(Predicate<ObjectNode> rule) {
        health = rule;
        return this;
    }

    Rules dependencies(Function<ObjectNode, List<ResourceSelector>> rule) {
        dependencies = rule;
        return this;
    }

    boolean defines(Operation operation) {
        return switch (operation) {
            case REPLICAS -> replicas != null;
            case COMPONENTS -> false;
            case REVISE_REPLICAS -> revision != null;
            case RETAIN -> retention != null;
            case REFLECT_STATUS -> reflection != null;
            case AGGREGATE_STATUS -> aggregation != null;
            case HEALTH -> health != null;
            case DEPENDENCIES -> dependencies != null;
        };
    }
}
