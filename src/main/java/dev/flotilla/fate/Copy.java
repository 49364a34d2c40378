package dev.flotilla.fate;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What is known of a copy that exists: from its Work or, in a plan, from what would be written.
 *
 * @param share the replicas that it was rendered for; negative if that is not known
 * @param withdrawn whether its Work is being deleted
 * @param preserved its Work's {@code preserveResourcesOnDeletion}
 * @param bound whether it comes from a binding, and not from a Namespace, a quota or a Work written by hand
 * @param content what the member is known to hold; null if it may still hold something older
 */
public record Copy(
        ObjectId object,
        String cluster,
        int share,
        boolean withdrawn,
        boolean preserved,
        boolean bound,
        @Nullable Supplier<ObjectNode> content,
        Seen seen,
        @Nullable Handover handover,
        @Nullable JobCopy job) {

    public static Copy of(Work work, Manifest manifest) {
        return new Copy(
                manifest.id(),
                work.cluster(),
                work.share(),
                work.metadata().terminating(),
                work.spec().preserveResourcesOnDeletion(),
                work.binding().isPresent(),
                work.upToDate() ? manifest::tree : null,
                Seen.of(work, manifest),
                Handover.on(work).orElse(null),
                work.binding().isPresent() && JobRuns.isJob(manifest.id().gvk()) ? JobCopy.of(work, manifest) : null);
    }

    /** One for each manifest. */
    public static List<Copy> of(Work work) {
        return work.manifests().stream().map(manifest -> of(work, manifest)).toList();
    }

    public static List<Copy> of(Collection<Work> works) {
        return works.stream().flatMap(work -> of(work).stream()).toList();
    }

    /** What all its pods are known to run; null if some may still run something older. */
    @Nullable
    Supplier<ObjectNode> running() {
        return content == null || seen.isRollingOut(object.gvk()) ? null : content;
    }
}
