package dev.flotilla.state;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.api.work.WorkRefusal;
import dev.flotilla.detector.Verdict;
import dev.flotilla.feature.failover.Evictions;
import dev.flotilla.scheduler.Decision;
import dev.flotilla.scheduler.Scheduling;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what is amiss before delivery: with a workload's policy, its placement, its Works, its rollout and its moves. */
final class BindingCauses {
    static final String BRAKE_ADVICE = "Take the change back, or let it go with flotilla deletions approve.";

    private final Evidence evidence;
    private final Binding binding;
    private final BindingSpec spec;
    private final List<Cause> causes = new ArrayList<>();

    private BindingCauses(Evidence evidence) {
        this.evidence = evidence;
        binding = evidence.binding();
        spec = binding.spec();
    }

    static List<Cause> of(Evidence evidence) {
        var found = new BindingCauses(evidence);
        Unstructured template = evidence.template();
        if (template == null
                || template.metadata().terminating()
                || !evidence.binding().isFor(template.metadata().uid())) {
            found.add(State.PROGRESSING, "its template is deleted, and its copies are to follow", "");
        } else if (evidence.binding().metadata().terminating()) {
            found.add(State.PROGRESSING, "its binding is being deleted", "");
        } else {
            found.ofPolicy(template);
            found.ofScheduling();
            found.ofRollout();
            found.ofMoves();
        }
        return found.causes;
    }

    private void ofPolicy(Unstructured template) {
        Verdict verdict = evidence.verdict();
        Policy holder = verdict == null ? null : verdict.holder();
        Optional<Claim> claim = Claim.on(binding.metadata());
        boolean released = !binding.claimed() || (verdict != null && holder == null && claim.isPresent());
        Optional<Condition> refused = evidence.condition(BindingStatus.UPDATE_REFUSED);
        if (refused.isPresent()) {
            add(
                    State.FAILING,
                    "its binding cannot be updated, so its copies stay as they are: "
                            + refused.get().message(),
                    "Correct what the message names.");
        } else if (verdict != null && !verdict.missingOverrides().isEmpty()) {
            add(
                    State.WAITING,
                    "its policy waits for the overrides " + String.join(", ", verdict.missingOverrides()),
                    "Create those overrides, or take them out of dependentOverrides.");
        } else if (released && spec.requiredBy().isEmpty()) {
            ofReleased(template, holder);
        } else if (!binding.follows(template)) {
            add(State.PROGRESSING, "its latest change has not reached its binding yet", "");
        } else if (holder != null && !holder.lazy() && !follows(holder, claim)) {
            add(State.PROGRESSING, "its policy's latest change has not reached its binding yet", "");
        }
    }

    private void ofReleased(Unstructured template, @Nullable Policy holder) {
        if (!template.metadata().annotation(Annotations.DEFERRED_DIGEST).isEmpty()) {
            add(
                    State.WAITING,
                    "its policy is lazy, and waits for the template's next change",
                    "Edit the template, or remove the policy's activationPreference.");
        } else if (holder != null) {
            add(State.PROGRESSING, "its policy has not been applied to it yet", "");
        } else if (spec.placement() == null) {
            add(State.PROGRESSING, "no workload needs it any more", "");
        } else {
            add(
                    State.WAITING,
                    "no policy selects it any more, so edits go nowhere and its copies stay as they are",
                    "Create a policy that selects it, or delete it.");
        }
    }

    private boolean follows(Policy holder, Optional<Claim> claim) {
        return claim.filter(each -> each.policy().equals(holder.key())).isPresent()
                && holder.spec().placement().equals(spec.placement());
    }

    private void ofScheduling() {
        WorkRefusal.on(binding)
                .forEach(refusal -> add(
                        State.FAILING,
                        refusal.describe(this::hasCopyIn),
                        refusal.tooLarge()
                                ? "Make the template or its overrides smaller."
                                : "Correct what the message names, or narrow what it selects."));
        if (!binding.claimed() || spec.placement() == null) {
            return;
        }
        Optional<Condition> scheduled = evidence.condition(BindingStatus.SCHEDULED);
        if (!binding.oursToSchedule() && spec.clusters().isEmpty()) {
            if (spec.schedulingSuspended()) {
                add(State.UNPLACED, "scheduling is suspended", "Remove spec.suspension.scheduling from the binding.");
            } else {
                add(
                        State.UNPLACED,
                        "it is left to the scheduler " + spec.schedulerName(),
                        "Check that this scheduler is running.");
            }
        } else if (scheduled.isPresent() && !scheduled.get().holds()) {
            add(
                    State.UNPLACED,
                    scheduled.get().reason() + ": " + scheduled.get().message(),
                    remedyFor(scheduled.get().reason()));
        } else if (binding.oursToSchedule()
                && (scheduled.isEmpty()
                        || binding.status().schedulerObservedGeneration()
                                < binding.metadata().generation())) {
            add(State.PROGRESSING, "its binding has not been scheduled yet", "");
        }
    }

    private boolean hasCopyIn(String cluster) {
        List<Work> works = evidence.works();
        return works == null
                ? binding.status().aggregatedStatus().stream()
                        .anyMatch(report -> report.clusterName().equals(cluster))
                : works.stream().anyMatch(work -> work.cluster().equals(cluster));
    }

    private static String remedyFor(String reason) {
        return switch (reason) {
            case Scheduling.QUOTA_EXCEEDED -> "Raise the namespace's FederatedResourceQuota, or ask for less.";
            case Decision.UNSCHEDULABLE -> "Lower the replicas or their requests, widen the affinity, or add capacity.";
            case Decision.SCHEDULER_ERROR -> "Loosen the spread constraints, or make more clusters eligible.";
            default -> "Widen the placement, or make a cluster eligible.";
        };
    }

    private void ofRollout() {
        Condition rolledOut = evidence.condition(BindingStatus.ROLLED_OUT).orElse(null);
        if (rolledOut == null
                ? evidence.revision() > 0
                : rolledOut.holds()
                        && rolledOut.observedGeneration() < binding.metadata().generation()) {
            add(State.PROGRESSING, "its latest change has not reached its rollout yet", "");
        } else if (rolledOut != null && !rolledOut.holds()) {
            causes.add(
                    switch (rolledOut.reason()) {
                        case "RolledBack", "Halted" ->
                            Cause.quoting(
                                    State.FAILING,
                                    rolledOut,
                                    "Correct the template, or run flotilla rollout undo or retry.");
                        case "AwaitingApproval" ->
                            Cause.quoting(State.HELD, rolledOut, "Run flotilla rollout approve.");
                        case "Paused" -> Cause.quoting(State.HELD, rolledOut, "Run flotilla rollout resume.");
                        default -> Cause.quoting(State.PROGRESSING, rolledOut, "");
                    });
        }
    }

    private void ofMoves() {
        Optional<Condition> blocked = evidence.condition(BindingStatus.EVICTION_BLOCKED);
        blocked.map(condition -> Cause.quoting(State.HELD, condition, ""))
                .ifPresent(cause -> add(
                        State.HELD,
                        "its eviction is blocked: " + cause.text(),
                        "Let its policy use another cluster, or uncordon this one."));
        for (EvictionTask task : spec.gracefulEvictionTasks()) {
            String text = "it is being evicted from " + task.fromCluster() + " (" + task.reason() + ")";
            if (Boolean.TRUE.equals(task.suppressDeletion())) {
                add(
                        State.HELD,
                        text,
                        "Set suppressDeletion to false on the binding's eviction task to let the old copy go.");
            } else {
                add(State.PROGRESSING, text, "Wait for the replacement to become healthy.");
            }
        }
        for (TargetCluster target : blocked.isPresent() ? List.<TargetCluster>of() : spec.clusters()) {
            if (evidence.clusters()
                    .apply(target.name())
                    .filter(cluster -> cluster.metadata().terminating()
                            || (cluster.evicts() && Evictions.threatens(binding, cluster)))
                    .isPresent()) {
                add(State.PROGRESSING, "it is about to leave " + target.name(), "");
            }
        }
        evidence.condition(BindingStatus.MOVE_WAITING)
                .ifPresent(waiting -> causes.add(
                        switch (waiting.reason()) {
                            case BindingStatus.DELETION_HELD -> Cause.quoting(State.HELD, waiting, BRAKE_ADVICE);
                            case "JobRunsUnreadable" ->
                                Cause.quoting(
                                        State.HELD,
                                        waiting,
                                        "Restore that annotation, or remove it and let lost work run again.");
                            case "AwaitsPurge" ->
                                Cause.quoting(
                                        State.PROGRESSING,
                                        waiting,
                                        "If that cluster is down, restore it or declare it out of service.");
                            case "AwaitsJob" ->
                                Cause.quoting(
                                        State.PROGRESSING,
                                        waiting,
                                        "Let it finish, or delete its Work to move what is left of it.");
                            default ->
                                Cause.quoting(
                                        State.PROGRESSING,
                                        waiting,
                                        "Make the new copies healthy, or take the change back.");
                        }));
    }

    private void add(State state, String text, String next) {
        causes.add(new Cause(state, text, next));
    }
}
