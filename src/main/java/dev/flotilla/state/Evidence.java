package dev.flotilla.state;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.detector.Verdict;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that a workload's state follows from.
 *
 * @param template null if it is gone
 * @param verdict which policy selects the template now; null for a reader who cannot tell
 * @param works null for a reader who may not see them, and so goes by the binding's summary
 * @param sources what a Work for each cluster would be rendered from now, as {@link Work#source()} gives it
 * @param revision the one that a staged rollout is to end on; zero if it is not staged
 * @param healthRule whether an interpreter says what health means for its kind
 */
public record Evidence(
        Binding binding,
        @Nullable Unstructured template,
        @Nullable Verdict verdict,
        @Nullable List<Work> works,
        Function<String, Optional<Cluster>> clusters,
        Function<Cluster, String> sources,
        int revision,
        boolean healthRule,
        Instant now) {

    /** The sources of a template's Works. None matches while an override that may apply cannot be read. */
    public static Function<Cluster, String> sourcesOf(@Nullable Unstructured template, OverrideIndex overrides) {
        try {
            return template == null ? cluster -> "" : overrides.revisionOf(template)::sourceFor;
        } catch (RenderException unreadable) {
            return cluster -> "";
        }
    }

    Optional<Condition> condition(String type) {
        return Condition.find(binding.status().conditions(), type);
    }

    Gvk kind() {
        return binding.templateId().gvk();
    }
}
