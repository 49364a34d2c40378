package dev.flotilla.render;

import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.hub.Hub;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Deletes the Works of bindings that are gone or going. */
final class Withdrawal {
    private final Hub hub;

    Withdrawal(Hub hub) {
        this.hub = hub;
    }

    /** @param binding the binding that is being deleted; null if the cache has none */
    void ofBinding(Key key, @Nullable Binding binding) {
        List<Work> works = hub.worksOf(key);
        if (binding == null) {
            if (works.stream().anyMatch(work -> !work.metadata().terminating())
                    && hub.bindings().live(key).isPresent()) {
                throw new NotReadyException("the binding " + key + " is on the hub but not yet in the cache");
            }
            ofUnwanted(works, false);
            // If the template goes before its kind has been listed, no event ever tells of it.
            if (hub.worksOf(key).stream().anyMatch(work -> !work.metadata().terminating())) {
                throw new NotReadyException("the Works of " + key + " wait for their binding to be made again");
            }
            return;
        }
        ofUnwanted(works, Boolean.TRUE.equals(binding.spec().preserveResourcesOnDeletion()));
        Meta released =
                binding.metadata().withoutFinalizer(binding.finalizer()).withoutFinalizer(Finalizers.DEPENDENCIES);
        hub.bindings().update(binding, binding.withMetadata(released));
    }

    /**
     * Deletes Works that have no binding, unless their template is alive and claimed. Then the binding was deleted by
     * accident, the detector makes it again, and it adopts them.
     */
    void ofUnwanted(List<Work> works, boolean preserve) {
        var templates = new HashMap<ObjectId, Optional<Unstructured>>();
        for (Work work : works) {
            if (!work.metadata().terminating()
                    && work.manifests().stream()
                            .noneMatch(manifest -> templates
                                    .computeIfAbsent(manifest.id(), hub.templates()::live)
                                    .filter(work::isClaimedBy)
                                    .isPresent())) {
                delete(work, preserve);
            }
        }
    }

    /** @param preserve whether the binding asks for the copy to be left behind, which the Work may not say yet */
    void delete(Work work, boolean preserve) {
        Work.Spec spec = work.spec();
        hub.works()
                .delete(hub.works()
                        .update(
                                work,
                                work.withSpec(new Work.Spec(
                                        spec.workload(),
                                        spec.suspendDispatching(),
                                        preserve || spec.preserveResourcesOnDeletion()))));
    }
}
