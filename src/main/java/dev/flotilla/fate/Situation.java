package dev.flotilla.fate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the fates of one object's copies follow from.
 *
 * @param template null if it is gone
 * @param binding null if there is none
 * @param everywhere the clusters that get it with no policy, as a Namespace
 */
public record Situation(
        @Nullable Unstructured template,
        @Nullable Binding binding,
        List<String> everywhere,
        List<Copy> copies,
        Facts facts) {

    /** What is asked only where it matters. A question that cannot be answered yet throws. */
    public interface Facts {
        Optional<Cluster> cluster(String name);

        /** Why the object's {@code Revision} cannot be rendered for a cluster that is to get it. */
        Optional<String> renderFailure(Cluster cluster);

        /** The other copies in its cluster that deleting this one would delete. */
        List<Copy> inside(Copy copy);

        /** The copies in its cluster and namespace, or in all of its cluster if it has no namespace. */
        Stream<Copy> beside(Copy copy);

        /** Whether the removal of a cluster has stopped waiting for its drain. */
        boolean isAbandoned(Cluster cluster);

        Instant now();

        /** Whether a copy is to go, and has only a deletion budget to pass. */
        default boolean awaitsBudget(Copy copy) {
            return false;
        }

        /** Whether a workload depends on an object that has lost its binding, so that it will get a new one. */
        boolean isDependency();
    }
}
