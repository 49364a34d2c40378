package dev.flotilla.room;

import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.ReplicaRequirements;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Some pods that are alike. */
public record Demand(long pods, Need need) {

    /**
     * The pods of one replica or, for a workload that has components, of one set of them.
     *
     * @throws IllegalArgumentException if a request is not a quantity
     */
    public static List<Demand> unitOf(
            String namespace, @Nullable ReplicaRequirements replica, List<Component> components) {
        if (components.isEmpty()) {
            ReplicaRequirements asked =
                    Objects.requireNonNullElse(replica, new ReplicaRequirements(null, Map.of(), "", ""));
            return List.of(new Demand(
                    1, Need.of(namespace, asked.resourceRequest(), asked.nodeClaim(), asked.priorityClassName())));
        }
        return components.stream()
                .filter(component -> component.replicas() > 0)
                .map(component -> {
                    Component.Requirements asked = Objects.requireNonNullElse(
                            component.replicaRequirements(), new Component.Requirements(null, Map.of(), ""));
                    return new Demand(
                            component.replicas(),
                            Need.of(namespace, asked.resourceRequest(), asked.nodeClaim(), asked.priorityClassName()));
                })
                .toList();
    }

    public static List<Demand> unitOf(Binding binding) {
        return unitOf(
                binding.key().namespace(),
                binding.spec().replicaRequirements(),
                binding.spec().components());
    }

    Demand times(long count) {
        return new Demand(pods * count, need);
    }
}
