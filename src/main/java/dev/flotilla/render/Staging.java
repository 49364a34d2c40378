package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.runtime.Lane;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A say in which revision each cluster gets, for a feature that does not change them all at once. */
public interface Staging {
    /**
     * Empty if every cluster is to follow the template as it is. The function throws {@link RenderException} for a
     * cluster whose revision is lost.
     *
     * @throws NotReadyException until that is known
     */
    Optional<Function<Cluster, Revision>> revisionsOf(Unstructured template, Binding binding, List<Work> existing);

    /** Whether its clusters may have revisions of their own, as far as the caches know. */
    boolean isStaged(Binding binding);

    /** Hears of the templates for which the answer may have changed. */
    void onChange(BiConsumer<List<ObjectId>, Lane> listener);
}
