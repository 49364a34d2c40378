package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.runtime.Run;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.springframework.util.function.SingletonSupplier;

/** One reconcile's Works of one template, each rendered when its fate is first asked for. */
final class Rendering {
    /** {@code source} is empty for a staged revision, which its number tells apart. */
    private record Ready(WorkWriter.Slot slot, Rendered rendered, String source) {}

    private final Unstructured template;
    private final Function<Cluster, Revision> revisions;
    private final WorkWriter writer;
    private final BiFunction<Revision, WorkRenderer.Target, Rendered> renderer;
    private final Map<String, Ready> byCluster = new HashMap<>();

    Rendering(
            Unstructured template,
            Function<Cluster, Revision> revisions,
            WorkWriter writer,
            BiFunction<Revision, WorkRenderer.Target, Rendered> renderer) {
        this.template = template;
        this.revisions = revisions;
        this.writer = writer;
        this.renderer = renderer;
    }

    /** Gives every cluster the same revision: the template and its overrides, as they are when the first asks. */
    static Function<Cluster, Revision> unstaged(Unstructured template, OverrideIndex overrides) {
        SingletonSupplier<Revision> present = SingletonSupplier.of(() -> overrides.revisionOf(template));
        return cluster -> present.obtain();
    }

    /** Renders, and says why that failed. */
    Optional<String> failure(Cluster cluster) {
        try {
            Revision content = revisions.apply(cluster);
            writer.slot(template, cluster.name())
                    // Karmada's agent repairs a deleted copy only from a Work of the usual name, so no successor is
                    // made.
                    .filter(slot -> !cluster.hasForeignAgent() || slot.existing() != null || slot.previous() == null)
                    .ifPresent(slot -> byCluster.put(
                            cluster.name(),
                            new Ready(
                                    slot,
                                    renderer.apply(content, slot.in(cluster)),
                                    content.number() > 0 ? "" : content.sourceFor(cluster))));
            return Optional.empty();
        } catch (RenderException failure) {
            return Optional.of(String.valueOf(failure.getMessage()));
        }
    }

    /** Whether a Work would pass from another template of the same name to this one. */
    boolean adoptsWork() {
        return byCluster.values().stream()
                .map(ready -> ready.slot().existing())
                .anyMatch(work -> work != null
                        && !work.templateUid().equals(template.metadata().uid()));
    }

    boolean createsWork() {
        return byCluster.values().stream().anyMatch(ready -> ready.slot().existing() == null);
    }

    /** How many Works are new, or differ in their spec. */
    int changes() {
        return (int) byCluster.values().stream()
                .filter(ready -> !ready.slot().hasSpecOf(ready.rendered().work()))
                .count();
    }

    /** Empty if it has not been rendered. */
    Optional<Work> work(String cluster) {
        return Optional.ofNullable(byCluster.get(cluster))
                .map(ready -> ready.rendered().work());
    }

    /** Leaves a copy that stays with one Work, as its fate has it. Empty if that needed no write, or must wait. */
    Optional<Rendered> write(String cluster, Fate fate, Run run) {
        Ready ready = byCluster.get(cluster);
        if (!fate.leaves()) {
            Optional.ofNullable(ready)
                    .map(Ready::slot)
                    .or(() -> writer.slot(template, cluster))
                    .ifPresent(slot -> writer.dropDuplicates(slot, run));
        }
        if (ready == null || !fate.isRendered()) {
            return Optional.empty();
        }
        Work work = ready.rendered().work();
        Work marked = work.withMetadata(work.metadata()
                .withAnnotation(Annotations.KEPT, fate.keptAs())
                .withAnnotation(Annotations.SOURCE, ready.source()));
        return writer.write(ready.slot(), marked, run) ? Optional.of(ready.rendered()) : Optional.empty();
    }
}
