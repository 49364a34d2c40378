package dev.flotilla.plan;

import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.Health;
import dev.flotilla.detector.Verdict;
import dev.flotilla.fate.Fate;
import dev.flotilla.plan.Explanation.ApplyState;
import dev.flotilla.plan.Explanation.Member;
import dev.flotilla.plan.Explanation.State;
import dev.flotilla.scheduler.Decision;
import dev.flotilla.scheduler.Filter;
import dev.flotilla.scheduler.Scheduling;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The first thing along a template's path that is stuck, and what to do about it. */
record Diagnosis(State state, String summary, String next) {
    private static final String BRAKE_ADVICE = "Take the change back, or let it go with flotilla deletions approve.";
    private static final Map<String, String> WAITS = Map.of(
            Fate.Reason.IN_USE.name(), "Move those copies too, or let it stay there.",
            Fate.Reason.SURROUNDS.name(), "Move the workloads of its namespace, or let it stay there.",
            Fate.Reason.AWAITS_HEALTH.name(), "Make the new copies healthy, or take the change back.",
            Fate.Reason.AWAITS_PURGE.name(), "Restore that cluster, or declare it out of service.",
            Fate.Reason.JOB_FINISHING.name(), "Let it finish, or delete its Work to move what is left of it.",
            Fate.Reason.JOB_STOPPING.name(), "Restore that cluster, or delete its Work to go by its last report.",
            Fate.Reason.JOB_RUNS_UNKNOWN.name(), "Restore that annotation, or remove it and let lost work run again.",
            Fate.Reason.BRAKED.name(), BRAKE_ADVICE,
            Fate.Reason.PROTECTED.name(), "Take the template's deletion-protected label off to let it go.");

    static Diagnosis of(Plan plan, Delivery delivery, List<Member> members, List<Explanation.PolicyVerdict> policies) {
        Outcome outcome = delivery.outcome();
        return beforePlacement(outcome, policies)
                .or(() -> ofQuota(plan, outcome))
                .or(() -> ofScheduling(outcome, members))
                .or(() -> ofRollout(outcome))
                .or(() -> ofSize(plan, outcome))
                .or(() -> ofBrake(outcome))
                .or(() -> members.stream()
                        .flatMap(member -> ofMember(plan, member).stream())
                        .min(Comparator.comparing(Diagnosis::state)))
                .orElseGet(() -> new Diagnosis(
                        State.SETTLED,
                        delivery.holders().isEmpty() ? "it needs no copy at present" : "every copy is applied",
                        ""));
    }

    private static Optional<Diagnosis> beforePlacement(Outcome outcome, List<Explanation.PolicyVerdict> policies) {
        Verdict verdict = outcome.detected().verdict();
        if (outcome.skipped()) {
            return stuck(State.SKIPPED, "its API or its namespace is not propagated", "");
        }
        if (!outcome.refusal().isEmpty()) {
            return stuck(
                    State.FAILING,
                    outcome.refusal(),
                    "Correct what the message names. Existing copies stay as they are.");
        }
        if (!verdict.missingOverrides().isEmpty()) {
            return stuck(
                    State.WAITING,
                    outcome.obstacle(),
                    "Create those overrides, or take them out of dependentOverrides.");
        }
        if (outcome.governed()) {
            return Optional.empty();
        }
        if (verdict.holder() != null) {
            return stuck(
                    State.WAITING,
                    outcome.obstacle(),
                    "Edit the template, or remove the policy's activationPreference.");
        }
        return stuck(
                State.WAITING,
                outcome.obstacle(),
                policies.isEmpty()
                        ? "Create a policy with a selector for "
                                + outcome.template().gvk() + "."
                        : "Create a policy that selects it, or look at "
                                + policies.get(0).kind() + " " + policies.get(0).policy() + ": "
                                + policies.get(0).reason() + ".");
    }

    /** A reader who may not see Works still has the binding's word. */
    private static Optional<Diagnosis> ofBrake(Outcome outcome) {
        return Optional.ofNullable(outcome.binding())
                .flatMap(binding -> Condition.find(binding.status().conditions(), BindingStatus.MOVE_WAITING))
                .filter(waiting -> waiting.reason().equals(BindingStatus.DELETION_HELD))
                .map(waiting -> new Diagnosis(State.PROGRESSING, waiting.message(), BRAKE_ADVICE));
    }

    /** A reader who may not list quotas still has the live scheduler's word. */
    private static Optional<Diagnosis> ofQuota(Plan plan, Outcome outcome) {
        Stream<String> recorded = recorded(plan, outcome, BindingStatus.SCHEDULED).stream()
                .filter(scheduled ->
                        plan.snapshot().quotas().isEmpty() && scheduled.reason().equals(Scheduling.QUOTA_EXCEEDED))
                .map(Condition::message);
        return Stream.concat(Stream.of(outcome.objection()), recorded)
                .filter(objection -> !objection.isEmpty())
                .findFirst()
                .map(objection -> new Diagnosis(
                        State.UNPLACED,
                        Scheduling.QUOTA_EXCEEDED + ": " + objection,
                        "Raise the namespace's FederatedResourceQuota, or ask for less."));
    }

    /** Only the hub knows how much it can store. */
    private static Optional<Diagnosis> ofSize(Plan plan, Outcome outcome) {
        return recorded(plan, outcome, BindingStatus.WORK_TOO_LARGE)
                .map(tooLarge -> new Diagnosis(
                        State.FAILING, tooLarge.message(), "Make the template or its overrides smaller."));
    }

    /** A condition of the binding as the hub has it. */
    private static Optional<Condition> recorded(Plan plan, Outcome outcome, String type) {
        return plan.snapshot().bindings().stream()
                .filter(binding ->
                        binding.templateId().equals(outcome.template().id()))
                .findFirst()
                .flatMap(binding -> Condition.find(binding.status().conditions(), type));
    }

    private static Optional<Diagnosis> ofScheduling(Outcome outcome, List<Member> members) {
        Decision decision = outcome.decision();
        Binding binding = outcome.binding();
        if (binding != null
                && binding.claimed()
                && !binding.oursToSchedule()
                && binding.spec().clusters().isEmpty()) {
            return binding.spec().schedulingSuspended()
                    ? stuck(
                            State.UNPLACED,
                            "scheduling is suspended",
                            "Remove spec.suspension.scheduling from the binding.")
                    : stuck(
                            State.UNPLACED,
                            "it is left to the scheduler " + binding.spec().schedulerName(),
                            "Check that this scheduler is running.");
        }
        if (decision == null || decision.placed()) {
            return Optional.empty();
        }
        String next = switch (decision.reason()) {
            case Decision.UNSCHEDULABLE -> "Lower the replicas or their requests, widen the affinity, or add capacity.";
            case Decision.SCHEDULER_ERROR -> "Loosen the spread constraints, or make more clusters eligible.";
            // Filters run in order, so the cluster that failed the latest one came closest.
            default ->
                members.stream()
                        .map(Member::filter)
                        .filter(Objects::nonNull)
                        .max(Comparator.naturalOrder())
                        .map(Diagnosis::remedy)
                        .orElse(members.isEmpty() ? "Join a cluster." : remedy(Filter.AFFINITY));
        };
        return stuck(State.UNPLACED, outcome.obstacle(), next);
    }

    private static Optional<Diagnosis> ofRollout(Outcome outcome) {
        return Optional.ofNullable(outcome.binding())
                .flatMap(binding -> Condition.find(binding.status().conditions(), BindingStatus.ROLLED_OUT))
                .filter(rolledOut -> !rolledOut.holds())
                .map(rolledOut -> switch (rolledOut.reason()) {
                    case "RolledBack", "Halted" ->
                        new Diagnosis(
                                State.FAILING,
                                rolledOut.message(),
                                "Correct the template, or run flotilla rollout undo or retry.");
                    case "AwaitingApproval" ->
                        new Diagnosis(State.PROGRESSING, rolledOut.message(), "Run flotilla rollout approve.");
                    case "Paused" ->
                        new Diagnosis(State.PROGRESSING, rolledOut.message(), "Run flotilla rollout resume.");
                    default -> new Diagnosis(State.PROGRESSING, rolledOut.message(), "");
                });
    }

    private static String remedy(Filter filter) {
        return switch (filter) {
            case TERMINATING -> "Join a cluster.";
            case AFFINITY -> "Correct the policy's cluster affinity, or the clusters' labels.";
            case SPREAD_FIELD -> "Give the clusters the fields that the spread constraints name.";
            case EVICTING -> "Make another cluster eligible, so that the eviction has somewhere to go.";
            case API -> "Install the kind's API in a member, for instance by propagating its CustomResourceDefinition.";
            case TAINT -> "Remove the taint or its cause, or add a clusterToleration for it.";
            case WORKLOAD_AFFINITY -> "Let the policies of the affinity group have a cluster in common.";
            case WORKLOAD_ANTI_AFFINITY ->
                "Make another cluster eligible: each holds a member of the anti-affinity group.";
        };
    }

    private static Optional<Diagnosis> ofMember(Plan plan, Member member) {
        String name = member.name();
        if (!member.problem().isEmpty()) {
            return stuck(
                    State.FAILING,
                    "held back in " + name + ": " + member.problem(),
                    "Correct that rule, or narrow what it selects.");
        }
        Explanation.Copy copy = member.copy();
        if (copy == null) {
            return Optional.empty();
        }
        if (copy.state() == ApplyState.FAILED) {
            return stuck(
                    State.FAILING,
                    name + " refuses the copy: " + copy.message(),
                    "Remove the cause in " + name + " or in the template. It is tried again by itself.");
        }
        Optional<Condition> down = plan.fleet()
                .cluster(name)
                .flatMap(cluster -> Condition.find(cluster.status().conditions(), ClusterStatus.READY))
                .filter(ready -> !ready.holds());
        if (down.isPresent()) {
            return stuck(
                    State.PROGRESSING,
                    name + " is not ready: " + down.get().message(),
                    "Restore " + name + ", or drain it.");
        }
        EvictionTask eviction = member.eviction();
        if (eviction != null) {
            return stuck(
                    State.PROGRESSING,
                    "it is being evicted from " + name + " (" + eviction.reason() + ")",
                    Boolean.TRUE.equals(eviction.suppressDeletion())
                            ? "Set suppressDeletion to false on the binding's eviction task to let the old copy go."
                            : "Wait for the replacement to become healthy.");
        }
        Explanation.CopyFate fate = member.fate();

        if (fate != null && WAITS.containsKey(fate.reason())) {
            return stuck(
                    State.PROGRESSING,
                    "the copy in " + name + " " + fate.message(),
                    Objects.requireNonNull(WAITS.get(fate.reason())));
        }
        if (!copy.drift().isEmpty()) {
            return stuck(
                    State.PROGRESSING,
                    "the copy in " + name + " has drifted in "
                            + copy.drift().get(0).subject() + (copy.drift().size() > 1 ? " and more" : ""),
                    "Undo that in " + name + ", put it in the template, or let a DriftPolicy ignore it.");
        }
        return switch (copy.state()) {
            case SUSPENDED ->
                stuck(
                        State.PROGRESSING,
                        "dispatch to " + name + " is suspended",
                        "Remove the suspension from the policy.");
            case DELETING -> stuck(State.PROGRESSING, "the copy in " + name + " is being removed", "");
            case PENDING -> stuck(State.PROGRESSING, "the copy in " + name + " is not applied yet", "");
            case APPLIED, FAILED ->
                copy.health() == Health.UNHEALTHY
                        ? stuck(
                                State.PROGRESSING,
                                "the copy in " + name + " is not healthy",
                                "Look at the object and its events in " + name + ".")
                        : Optional.empty();
        };
    }

    private static Optional<Diagnosis> stuck(State state, String summary, String next) {
        return Optional.of(new Diagnosis(state, summary, next));
    }
}
