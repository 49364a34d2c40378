package dev.flotilla.crd;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.crd.Shell.Column;

/** The kinds of staged rollouts. */
final class RolloutShells {
    static final Shell RECORD = Shell.of(
                    Kinds.ROLLOUT_RECORD, RolloutRecord.class, "Where one template's staged rollout stands.")
            .withLean(true)
            .showing(
                    Column.text("PHASE", ".spec.phase"),
                    Column.text("STAGE", ".spec.stage"),
                    new Column("STABLE", "integer", ".spec.stable"),
                    new Column("TARGET", "integer", ".spec.target"),
                    Column.age("AGE"));
    static final Shell REVISION = Shell.of(
                    Kinds.TEMPLATE_REVISION, TemplateRevision.class, "A template and its overrides, as they once were.")
            .withLean(true);
    static final Shell REQUEST = Shell.of(
            Kinds.ROLLOUT_REQUEST, RolloutRequest.class, "Approves, pauses, resumes, aborts or retries a rollout.");

    private RolloutShells() {}

    static Shell policy(ResourceType type) {
        return Shell.of(type, RolloutPolicy.class, "Has changes to templates reach their clusters stage by stage.")
                .showing(Column.text("ON-FAILURE", ".spec.onFailure"), Column.age("AGE"));
    }
}
