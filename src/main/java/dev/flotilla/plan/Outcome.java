package dev.flotilla.plan;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.detector.Detection;
import dev.flotilla.detector.Verdict;
import dev.flotilla.scheduler.Decision;
import dev.flotilla.scheduler.RefusedException;
import dev.flotilla.scheduler.Scheduling;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a hub would settle on for one template.
 *
 * @param detected its template carries the marks that the hub would give it
 * @param binding with its status; null if it has none
 * @param decision null unless Flotilla's scheduler places the binding
 * @param objection a quota's, for which it keeps the clusters that it had; empty if there is none
 * @param refusal why the binding cannot be written as the policy asks; empty if it can
 * @param blocked why an eviction could not start; empty unless a what-if has tried one in vain
 * @param everywhere whether it is a Namespace that goes to every cluster without a policy
 */
public record Outcome(
        Detection.Result detected,
        @Nullable Binding binding,
        @Nullable Decision decision,
        String objection,
        String refusal,
        String blocked,
        boolean everywhere) {
    public Unstructured template() {
        return detected.template();
    }

    /** The claiming policy, as "Kind namespace/name"; empty if there is none. */
    public String policy() {
        return Objects.toString(detected.verdict().holder(), "");
    }

    public boolean skipped() {
        return detected.verdict().outcome() == Verdict.Outcome.OUT_OF_SCOPE
                || (binding == null && !everywhere && template().gvk().equals(Kinds.NAMESPACE.gvk()));
    }

    /** Whether a policy, a workload that needs it or the rule for Namespaces stands behind its copies. */
    public boolean governed() {
        return everywhere
                || (binding != null
                        && (binding.claimed() || !binding.spec().requiredBy().isEmpty()));
    }

    /** Why it does not go where its policy asks, or has no policy; empty if all is well or it is skipped. */
    public String obstacle() {
        Verdict verdict = detected.verdict();
        if (!refusal.isEmpty()) {
            return refusal;
        }
        if (!verdict.missingOverrides().isEmpty()) {
            Policy waiting = Objects.requireNonNullElseGet(
                    verdict.holder(), () -> verdict.candidates().get(0).policy());
            return waiting + " waits for the overrides " + String.join(", ", verdict.missingOverrides());
        }
        if (!objection.isEmpty()) {
            return Scheduling.QUOTA_EXCEEDED + ": " + objection;
        }
        if (decision != null && !decision.placed()) {
            return decision.reason() + ": " + decision.message();
        }
        if (!blocked.isEmpty()) {
            return "its eviction is blocked. " + blocked;
        }
        if (governed()
                || skipped()
                || template().metadata().terminating()
                || (binding != null && binding.isFormerDependency())) {
            return "";
        }
        if (detected.activation() == Verdict.Activation.DEFERRED) {
            return "its policy is lazy, and waits for the template's next change";
        }
        boolean hasCopies = binding != null && !binding.spec().clusters().isEmpty();
        return "no policy selects it" + (hasCopies ? "; its copies stay as they are, and edits go nowhere" : "");
    }

    /** Its replicas in one cluster; zero if it has none there, or none to count. */
    public int share(String cluster) {
        return binding == null
                ? 0
                : binding.spec().target(cluster).map(TargetCluster::replicas).orElse(0);
    }

    Outcome with(@Nullable Binding changed) {
        return new Outcome(detected, changed, decision, objection, refusal, blocked, everywhere);
    }

    Outcome blockedBy(String why) {
        return new Outcome(detected, binding, decision, objection, refusal, why, everywhere);
    }

    Outcome refused(@Nullable Binding kept, RefusedException why) {
        return new Outcome(
                detected, kept, decision, objection, why.reason() + ": " + why.getMessage(), blocked, everywhere);
    }
}
