package dev.flotilla.delivery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A deleted Work is not reason enough to delete its copy. This gives the hub's word, at that moment. */
@FunctionalInterface
public interface Clearance {
    /**
     * What becomes of one copy of a deleted Work.
     *
     * @param copy as it was read just before; null if the member has none, or cannot be asked
     * @return empty if the Work must go without anything being done in the member
     */
    Optional<Fate> fateOf(Work work, Manifest manifest, Cluster cluster, @Nullable Unstructured copy);
}
