package dev.flotilla.room;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.work.Binding;
import java.util.List;
import java.util.function.Function;

/** Says what a workload's pods ask of each cluster, since overrides can change that. */
public interface Demands {
    Demands AS_BOUND = binding -> {
        List<Demand> unit = Demand.unitOf(binding);
        return cluster -> unit;
    };

    /** For each cluster, the workload's {@link Demand#unitOf unit}. The result is for one thread. */
    Function<Cluster, List<Demand>> of(Binding binding);

    /** Hears when the answers may have changed although no binding has. */
    default void onChange(Runnable listener) {}
}
