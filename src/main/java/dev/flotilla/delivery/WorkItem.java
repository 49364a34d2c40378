package dev.flotilla.delivery;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.drift.DriftRules;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** One manifest of a Work, for one run. */
final class WorkItem {
    private final Work work;
    private final int ordinal;
    private @Nullable DriftRules rules;

    WorkItem(Work work, int ordinal) {
        this.work = work;
        this.ordinal = ordinal;
    }

    Work work() {
        return work;
    }

    int ordinal() {
        return ordinal;
    }

    /** Throws as {@link DriftRules#on} does. */
    DriftRules rules() {
        if (rules == null) {
            rules = DriftRules.on(work);
        }
        return rules;
    }

    Manifest manifest() {
        return work.manifests().get(ordinal);
    }

    /** What the Work last reported of it. */
    Work.@Nullable ManifestStatus previous() {
        return work.status().manifestStatuses().stream()
                .filter(status -> status.identifier().ordinal() == ordinal
                        && status.identifier().name().equals(manifest().id().name()))
                .findFirst()
                .orElse(null);
    }

    String fingerprint(ObjectNode observed, Interpreter interpreter) {
        String retain = interpreter
                .source(manifest().id().gvk(), Operation.RETAIN)
                .map(Source::revision)
                .orElse("");
        return MemberObjects.fingerprint(observed, work.metadata().generation(), retain, rules());
    }

    boolean isFinishedJob(Work.@Nullable ManifestStatus report) {
        RawJson status = report == null ? null : report.status();
        Gvk kind = manifest().id().gvk();
        return status != null && kind.equals(Kinds.JOB.gvk()) && MemberObjects.isFinishedJob(kind, status.tree());
    }
}
