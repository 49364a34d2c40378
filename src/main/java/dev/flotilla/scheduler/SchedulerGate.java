package dev.flotilla.scheduler;

import dev.flotilla.api.work.Binding;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A veto on placements that the scheduler would otherwise write, such as a quota's. */
public interface SchedulerGate {
    /** Whether it has a say in a namespace. Placements there are then decided and written one at a time. */
    boolean guards(String namespace);

    /**
     * Why a binding may not change like this, if it may not.
     *
     * @param stored as the hub holds it; null for a new one
     */
    Optional<String> objection(@Nullable Binding stored, Binding placed);
}
