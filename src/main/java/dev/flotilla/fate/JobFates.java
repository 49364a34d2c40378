package dev.flotilla.fate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.fate.Fate.Cause;
import dev.flotilla.fate.Fate.Reason;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A Job's copies do not replace one another, so its {@link JobRuns} overrule the order of a move. */
final class JobFates {
    private final Fates general;
    private final Situation.Facts facts;
    private final Map<String, Copy> copies;

    JobFates(Fates general, Situation.Facts facts, Map<String, Copy> copies) {
        this.general = general;
        this.facts = facts;
        this.copies = copies;
    }

    void overrule(Map<String, Fate> fates, Unstructured template, Binding bound, Optional<JobRuns> known) {
        if (!template.metadata().terminating() && JobLedger.on(template).isEmpty()) {
            fates.replaceAll((name, fate) -> new Fate.Hold(Reason.JOB_RUNS_UNKNOWN));
        }
        known.ifPresent(runs -> runs.steps()
                .forEach((name, step) ->
                        fates.computeIfPresent(name, (ignored, usual) -> of(name, step, usual, bound.spec(), runs))));
    }

    private Fate of(String name, JobRuns.Step step, Fate usual, BindingSpec spec, JobRuns runs) {
        Copy copy = copies.get(name);
        Cluster cluster = facts.cluster(name).orElse(null);
        if (step == JobRuns.Step.RECORD) {
            return new Fate.Hold(Reason.JOB_UNRECORDED);
        }
        if (cluster == null) {
            return usual;
        }
        boolean removed = cluster.metadata().terminating();
        boolean suspended = spec.dispatchSuspendedOn(name);
        if (suspended && !spec.deliveredTo().contains(name)) {
            return usual;
        }
        return switch (step) {
            case START, STAY ->
                step == JobRuns.Step.START && usual.isHeldFor(Reason.AWAITS_PURGE)
                        ? usual
                        : general.following(cluster, suspended ? new Fate.Hold(Reason.SUSPENDED) : new Fate.Write());
            case FINISH -> removed ? usual : general.following(cluster, new Fate.Hold(Reason.JOB_FINISHING));
            case STOP ->
                isUndeliverable(runs)
                        ? new Fate.Hold(Reason.AWAITS_REPLACEMENT)
                        : general.following(cluster, new Fate.Hold(Reason.JOB_STOPPING));
            case LEAVE -> ofEndedRun(Objects.requireNonNull(copy), usual, spec, removed);
            case AWAIT -> usual.isHeldFor(Reason.RENDER_FAILED) ? usual : new Fate.Hold(Reason.JOB_AWAITED);
            // A reader who may not see Works knows of a copy, but not of its run.
            case IDLE, RECORD ->
                copy != null && copy.job() == null && copy.seen().applied()
                        ? usual
                        : new Fate.Hold(Reason.JOB_NOT_NEEDED);
        };
    }

    /** Whether no Work can be rendered for any cluster that waits for a run's work. */
    private boolean isUndeliverable(JobRuns runs) {
        List<Cluster> waiting = runs.steps().entrySet().stream()
                .filter(each -> each.getValue() == JobRuns.Step.AWAIT)
                .flatMap(each -> general.staying(each.getKey()).stream())
                .toList();
        return !waiting.isEmpty()
                && waiting.stream()
                        .allMatch(cluster -> facts.renderFailure(cluster).isPresent());
    }

    private Fate ofEndedRun(Copy copy, Fate usual, BindingSpec spec, boolean removed) {
        Optional<EvictionTask> eviction = spec.evictionFrom(copy.cluster());
        if (removed) {
            return usual.leaves() || usual.isHeldFor(Reason.STRANDED)
                    ? usual
                    : general.leaving(copy, Cause.CLUSTER_REMOVED);
        }
        if (!copy.withdrawn()
                && eviction.filter(task -> Boolean.TRUE.equals(task.suppressDeletion()))
                        .isPresent()) {
            return new Fate.Hold(Reason.EVICTING);
        }
        if (spec.dispatchSuspendedOn(copy.cluster())) {
            return new Fate.Hold(Reason.SUSPENDED_DEPARTURE);
        }
        boolean placed = spec.deliveredTo().contains(copy.cluster());
        return general.leaving(
                copy, eviction.isPresent() ? Cause.EVICTED : placed ? Cause.JOB_RUN_OVER : Cause.UNSCHEDULED);
    }
}
