package dev.flotilla.fate;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.runtime.Lane;
import java.util.List;
import java.util.function.BiConsumer;

/** What a workload needs beyond what its template now names, for a feature that keeps older revisions running. */
public interface OlderNeeds {
    /** Throws {@link NotReadyException} until that is known. */
    List<ResourceSelector> of(Unstructured template);

    /** Hears of the templates for which the answer has changed. */
    default void onNeedsChange(BiConsumer<ObjectId, Lane> listener) {}
}
