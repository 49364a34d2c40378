package dev.flotilla.detector;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.detector.PolicyIndex.Match;
import dev.flotilla.detector.Verdict.Activation;
import dev.flotilla.detector.Verdict.Outcome;
import dev.flotilla.kube.client.Versions;
import dev.flotilla.scheduler.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides which policy claims a template and when it takes effect. */
public final class Detection {
    private static final int BY_NAME = 3;

    /**
     * What detection decided.
     *
     * @param template the template with the metadata that it must carry
     */
    public record Result(Verdict verdict, Activation activation, Unstructured template) {}

    private final Scope scope;
    private final PolicyIndex policies;
    private final Predicate<Key> overrideExists;

    public Detection(Scope scope, PolicyIndex policies, Predicate<Key> overrideExists) {
        this.scope = scope;
        this.policies = policies;
        this.overrideExists = overrideExists;
    }

    /** Pass the result to {@link BindingFactory#decide} for the binding that follows from it. */
    public Result decide(Unstructured template, @Nullable Binding binding) {
        Verdict verdict = verdict(template);
        Policy holder = verdict.holder();
        Meta metadata = template.metadata().withAnnotation(Annotations.DEFERRED_DIGEST, "");
        Activation activation = Activation.NONE;
        if (holder == null) {
            metadata = Claim.erase(metadata);
        } else if (!verdict.missingOverrides().isEmpty()) {
            metadata = template.metadata();
        } else {
            activation = !holder.lazy() || activatesLazily(template, binding, verdict, holder)
                    ? Activation.NOW
                    : Activation.DEFERRED;
            metadata = Claim.of(holder).mark(metadata);
            if (activation == Activation.DEFERRED && (binding == null || !binding.claimed())) {
                metadata = metadata.withAnnotation(Annotations.DEFERRED_DIGEST, template.digest());
            }
        }
        return new Result(
                verdict, activation, metadata.equals(template.metadata()) ? template : template.withMetadata(metadata));
    }

    /**
     * Nothing is decided for a template while a policy that cannot be read could change its claim.
     *
     * @throws RefusedException naming that policy
     */
    public void requireCertain(Unstructured template, List<Unreadable> setAside) {
        for (Unreadable odd : setAside) {
            boolean holds = Claim.on(template.metadata())
                    .filter(claim -> claim.policy().equals(odd.id().key()))
                    .isPresent();
            if (holds || (odd.maySelect(template.id()) && !isSettled(template))) {
                throw new RefusedException("ApplyPolicyFailed", odd.problem() + ", and may select it");
            }
        }
    }

    private boolean isSettled(Unstructured template) {
        return Set.of(Outcome.KEPT, Outcome.OUT_OF_SCOPE)
                .contains(verdict(template).outcome());
    }

    public Verdict verdict(Unstructured template) {
        if (!scope.includes(template)) {
            return new Verdict(Outcome.OUT_OF_SCOPE, null, List.of(), List.of());
        }
        List<Match> candidates = policies.ranked(template);
        if (candidates.isEmpty()) {
            return new Verdict(Outcome.NO_POLICY, null, candidates, List.of());
        }
        Optional<Policy> held = Claim.on(template.metadata())
                .flatMap(claim -> among(candidates, claim.policy()))
                .map(Match::policy);
        if (held.isEmpty()) {
            Policy best = candidates.get(0).policy();
            List<String> missing = missingOverrides(best);
            return missing.isEmpty()
                    ? new Verdict(Outcome.CLAIMED, best, candidates, missing)
                    : new Verdict(Outcome.AWAITS_OVERRIDES, null, candidates, missing);
        }
        Policy holder = held.get();
        return candidates.stream()
                .filter(match -> !template.metadata().terminating()
                        && preempts(match, holder)
                        && missingOverrides(match.policy()).isEmpty())
                .findFirst()
                .map(challenger -> new Verdict(Outcome.PREEMPTED, challenger.policy(), candidates, List.of()))
                .orElseGet(() -> new Verdict(Outcome.KEPT, holder, candidates, missingOverrides(holder)));
    }

    private static boolean preempts(Match challenger, Policy holder) {
        Policy policy = challenger.policy();
        if (policy.spec().preemption() != Policy.Preemption.ALWAYS || challenger.specificity() != BY_NAME) {
            return false;
        }
        boolean namespaced = policy.key().namespaced();
        return namespaced == holder.key().namespaced()
                ? policy.spec().priority() > holder.spec().priority()
                : namespaced;
    }

    private List<String> missingOverrides(Policy policy) {
        return policy.spec().dependentOverrides().stream()
                .filter(name -> !overrideExists.test(new Key(policy.key().namespace(), name)))
                .toList();
    }

    /** Everything that this reads is on the hub, so a restart activates nothing. */
    private static boolean activatesLazily(
            Unstructured template, @Nullable Binding binding, Verdict verdict, Policy holder) {
        Optional<Claim> placedBy = binding == null ? Optional.empty() : Claim.on(binding.metadata());
        if (binding != null && placedBy.isPresent()) {
            String placedDigest = binding.metadata().annotation(Annotations.TEMPLATE_DIGEST);
            boolean released =
                    among(verdict.candidates(), placedBy.get().policy()).isEmpty();
            return released || (!placedDigest.isEmpty() && !placedDigest.equals(template.digest()));
        }
        String deferredDigest = template.metadata().annotation(Annotations.DEFERRED_DIGEST);
        if (!deferredDigest.isEmpty()) {
            return !deferredDigest.equals(template.digest());
        }
        // A claim with no deferral on it was activated, and only its binding is missing.
        return Claim.on(template.metadata()).isPresent()
                || changedAfter(
                        template, among(verdict.candidates(), holder.key()).orElseThrow());
    }

    private static boolean changedAfter(Unstructured template, Match match) {
        Meta policy = match.policy().metadata();
        Instant templateCreated = template.metadata().creationTimestamp();
        Instant policyCreated = policy.creationTimestamp();
        if (policy.generation() == 1
                && templateCreated != null
                && policyCreated != null
                && templateCreated.isAfter(policyCreated)) {
            return true;
        }
        // Timestamps are too coarse for the rest. A template from a file has no version, and counts as new.
        long version = Versions.parse(template.metadata().resourceVersion());
        return version == 0 || (match.specVersion() > 0 && version > match.specVersion());
    }

    private static Optional<Match> among(List<Match> candidates, Key policy) {
        return candidates.stream()
                .filter(match -> match.policy().key().equals(policy))
                .findFirst();
    }
}
