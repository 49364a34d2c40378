package dev.flotilla.plan;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.detector.Verdict;
import dev.flotilla.scheduler.Decision;
import dev.flotilla.scheduler.Filter;
import dev.flotilla.state.Cause;
import dev.flotilla.state.State;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** What only a full explanation can say: why a template is no workload, and which remedy is the closest. */
final class Advice {
    private Advice() {}

    /** For a template that has no binding, and so is not among the workloads. */
    static Cause ofUnbound(Outcome outcome, List<Explanation.PolicyVerdict> policies) {
        Verdict verdict = outcome.detected().verdict();
        if (outcome.skipped()) {
            return new Cause(State.SKIPPED, "its API or its namespace is not propagated", "");
        }
        if (!outcome.refusal().isEmpty()) {
            return new Cause(State.FAILING, outcome.refusal(), "Correct what the message names.");
        }
        if (!verdict.missingOverrides().isEmpty()) {
            return new Cause(
                    State.WAITING,
                    outcome.obstacle(),
                    "Create those overrides, or take them out of dependentOverrides.");
        }
        if (outcome.detected().activation() == Verdict.Activation.DEFERRED) {
            return new Cause(
                    State.WAITING,
                    outcome.obstacle(),
                    "Edit the template, or remove the policy's activationPreference.");
        }
        if (verdict.holder() != null) {
            return ofClaimed(outcome.template());
        }
        return new Cause(
                State.WAITING,
                "no policy selects it",
                policies.isEmpty()
                        ? "Create a policy with a selector for "
                                + outcome.template().gvk() + "."
                        : lookAt(policies.get(0)));
    }

    /** For one that a policy holds, as far as the template alone tells. */
    static Cause ofClaimed(Unstructured template) {
        return template.metadata().annotation(Annotations.DEFERRED_DIGEST).isEmpty()
                ? new Cause(
                        State.WAITING,
                        "its policy has not been applied to it yet",
                        "If this lasts, look at the template's events.")
                : new Cause(
                        State.WAITING,
                        "its policy is lazy, and waits for the template's next change",
                        "Edit the template.");
    }

    /** The same cause, with a closer remedy where one is known. */
    static Cause sharpened(
            Cause cause, Outcome outcome, List<Explanation.Member> members, List<Explanation.PolicyVerdict> policies) {
        Decision decision = outcome.decision();
        if (cause.state() == State.UNPLACED
                && decision != null
                && decision.reason().equals(Decision.NO_CLUSTER_FIT)) {
            // Filters run in order, so the cluster that failed the latest one came closest.
            return new Cause(
                    cause.state(),
                    cause.text(),
                    members.stream()
                            .map(Explanation.Member::filter)
                            .filter(Objects::nonNull)
                            .max(Comparator.naturalOrder())
                            .map(Advice::remedy)
                            .orElse(remedy(members.isEmpty() ? Filter.TERMINATING : Filter.AFFINITY)));
        }
        boolean nearlySelected = !policies.isEmpty() && policies.get(0).standing() == Explanation.Standing.NEAR_MISS;
        return cause.state() == State.WAITING && nearlySelected
                ? new Cause(cause.state(), cause.text(), lookAt(policies.get(0)))
                : cause;
    }

    private static String lookAt(Explanation.PolicyVerdict miss) {
        return "Create a policy that selects it, or look at " + miss.kind() + " " + miss.policy() + ": " + miss.reason()
                + ".";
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
}
