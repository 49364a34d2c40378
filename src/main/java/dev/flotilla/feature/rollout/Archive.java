package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.api.work.Binding;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import dev.flotilla.render.Revision;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the revisions of templates on the hub. They belong to their template, and go with it. */
final class Archive {
    private static final int LONGEST_STEM = 200;

    /** @param entry without its number */
    record Taken(RolloutRecord.Entry entry, TemplateRevision.Content content) {}

    private final Rollouts rollouts;
    private final OverrideIndex overrides;
    private final Conversions conversions;
    private final Interpreter interpreter;
    private final Map<String, Revision> baselines = new ConcurrentHashMap<>();

    Archive(Rollouts rollouts, OverrideIndex overrides, Conversions conversions, Interpreter interpreter) {
        this.rollouts = rollouts;
        this.overrides = overrides;
        this.conversions = conversions;
        this.interpreter = interpreter;
    }

    /**
     * Notes what a template is at the moment that a policy reaches it. Storing that takes a while, and an edit that follows
     * at once, as in one {@code kubectl apply}, would otherwise pass for the stable revision.
     */
    void noteBaseline(Unstructured template) {
        try {
            baselines.putIfAbsent(template.id().identity(), overrides.revisionOf(template));
        } catch (RenderException unreadable) {
            // No revision can be taken until that is mended.
        }
    }

    void forgetBaseline(ObjectId template) {
        baselines.remove(template.identity());
    }

    void forgetBaselines() {
        baselines.clear();
    }

    /** The first revision. The hub converts only what it holds now, so a kind with several versions starts from that. */
    Taken takeFirst(Unstructured template, Binding binding, Instant now) {
        return Optional.ofNullable(baselines.get(template.id().identity()))
                .filter(baseline ->
                        binding.versions().equals(List.of(baseline.template().gvk())))
                .filter(baseline -> baseline.template()
                        .metadata()
                        .uid()
                        .equals(template.metadata().uid()))
                .map(baseline -> take(baseline, binding, now))
                .orElseGet(() -> take(template, binding, now));
    }

    /** The revision that the template and its overrides make now. */
    Taken take(Unstructured template, Binding binding, Instant now) {
        return take(overrides.revisionOf(template), binding, now);
    }

    private Taken take(Revision revision, Binding binding, Instant now) {
        Unstructured template = revision.template();
        List<Unstructured> versions = binding.versions().stream()
                .map(version -> conversions.at(template, version.apiVersion()))
                .toList();
        TemplateRevision.Content content = Contents.of(versions, revision.overrides(), interpreter);
        String digest = Contents.digestOf(content);
        String stem = binding.name()
                .substring(0, Math.min(binding.name().length(), LONGEST_STEM))
                .replaceFirst("[.-]+$", "");
        String name = stem + "-"
                + Json.digest(Json.array().add(template.metadata().uid()).add(digest));
        List<ResourceSelector> dependencies =
                interpreter.dependencies(versions.get(0).tree());
        return new Taken(new RolloutRecord.Entry(0, name, digest, now, "", dependencies, List.of()), content);
    }

    /** Call it before the record is written, which must name nothing that is not there. */
    void store(Taken taken, RolloutRecord.State state, Unstructured template, Run run) {
        var key = new Key(
                RolloutRecord.namespaceOf(template.id()),
                state.revision(state.target()).orElseThrow().name());
        if (rollouts.revisions().find(key).isEmpty()) {
            rollouts.revisions().create(new TemplateRevision(ownedBy(template, Meta.named(key)), taken.content()), run);
        }
    }

    /** Deletes the template's revisions but those named, and adopts any that an earlier template has left. */
    void keepOnly(Set<String> names, Unstructured template, Run run) {
        for (TemplateRevision revision : rollouts.revisionsOf(template.id())) {
            if (names.contains(revision.name())) {
                rollouts.revisions().updateMetadata(revision, ownedBy(template, revision.metadata()), run);
            } else {
                rollouts.revisions().delete(revision, run);
            }
        }
    }

    static Meta ownedBy(Unstructured template, Meta metadata) {
        return metadata.withOwnerReferences(List.of(Meta.Owner.controller(template.gvk(), template.metadata())));
    }
}
