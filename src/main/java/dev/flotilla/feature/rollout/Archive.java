package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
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
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Keeps the revisions of templates on the hub. They belong to their template, and go with it. */
final class Archive {
    private static final int LONGEST_STEM = 200;

    /** @param entry without its number */
    record Taken(RolloutRecord.Entry entry, TemplateRevision.Content content) {}

    private final Rollouts rollouts;
    private final OverrideIndex overrides;
    private final Conversions conversions;
    private final Interpreter interpreter;

    Archive(Rollouts rollouts, OverrideIndex overrides, Conversions conversions, Interpreter interpreter) {
        this.rollouts = rollouts;
        this.overrides = overrides;
        this.conversions = conversions;
        this.interpreter = interpreter;
    }

    /** The revision that the template and its overrides make now. */
    Taken take(Unstructured template, Binding binding, Instant now) {
        List<Unstructured> versions = binding.versions().stream()
                .map(version -> conversions.at(template, version.apiVersion()))
                .toList();
        TemplateRevision.Content content =
                Contents.of(versions, overrides.revisionOf(template).overrides(), interpreter);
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
