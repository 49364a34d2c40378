package dev.flotilla.plan;

import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.detector.PolicyIndex;
import dev.flotilla.detector.Verdict;
import dev.flotilla.matching.LabelSelectors;
import dev.flotilla.matching.ResourceSelectors;
import dev.flotilla.plan.Explanation.PolicyVerdict;
import dev.flotilla.plan.Explanation.Standing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Says why a policy won a template, why others lost, and which ones were probably meant to select it. */
public final class PolicyVerdicts {
    private static final int MOST_NEAR_MISSES = 10;

    /** The one way in which a selector fails. {@code distance} orders them, likeliest mistake first. */
    private record Miss(Policy policy, int distance, String reason) {}

    private PolicyVerdicts() {}

    static List<PolicyVerdict> of(Verdict verdict, Unstructured template, List<Policy> policies) {
        var verdicts = new ArrayList<PolicyVerdict>();
        if (verdict.outcome() == Verdict.Outcome.NO_POLICY) {
            verdicts.addAll(nearMisses(template, policies));
        }
        List<PolicyIndex.Match> ranked = verdict.candidates();
        if (ranked.isEmpty()) {
            return verdicts;
        }
        PolicyIndex.Match winner = ranked.stream()
                .filter(match -> match.policy().equals(verdict.holder()))
                .findFirst()
                .orElse(ranked.get(0));
        verdicts.add(verdict(winner.policy(), Standing.WON, won(verdict, winner)));
        for (PolicyIndex.Match match : ranked) {
            if (!match.equals(winner)) {
                boolean better = ranked.indexOf(match) < ranked.indexOf(winner);
                verdicts.add(verdict(
                        match.policy(),
                        Standing.LOST,
                        better ? "it ranks higher, but a claim is kept unless it is preempted" : lost(match, winner)));
            }
        }
        return verdicts;
    }

    /** The policies that fail to select a template in one way only, the likeliest mistake first. */
    public static List<PolicyVerdict> nearMisses(Unstructured template, List<Policy> policies) {
        return policies.stream()
                .flatMap(policy -> policy.spec().resourceSelectors().stream()
                        .flatMap(selector -> miss(policy, selector, template).stream())
                        .min(Comparator.comparingInt(Miss::distance))
                        .stream())
                .sorted(Comparator.comparingInt(Miss::distance)
                        .thenComparing(miss -> miss.policy().key()))
                .limit(MOST_NEAR_MISSES)
                .map(miss -> verdict(miss.policy(), Standing.NEAR_MISS, miss.reason()))
                .toList();
    }

    private static PolicyVerdict verdict(Policy policy, Standing standing, String reason) {
        return new PolicyVerdict(policy.type().gvk().kind(), policy.key(), standing, reason);
    }

    private static String won(Verdict verdict, PolicyIndex.Match winner) {
        String how = "it selects the template " + selection(winner) + ", at priority "
                + winner.policy().spec().priority();
        if (!verdict.missingOverrides().isEmpty()) {
            return how + ", but waits for the overrides " + String.join(", ", verdict.missingOverrides());
        }
        return verdict.outcome() == Verdict.Outcome.PREEMPTED ? how + ", and preempts the earlier claim" : how;
    }

    private static String lost(PolicyIndex.Match loser, PolicyIndex.Match winner) {
        if (loser.policy().key().namespaced() != winner.policy().key().namespaced()) {
            return "any PropagationPolicy goes before a ClusterPropagationPolicy";
        }
        if (loser.policy().spec().priority() != winner.policy().spec().priority()) {
            return "its priority " + loser.policy().spec().priority() + " is lower";
        }
        return loser.specificity() != winner.specificity()
                ? "it selects " + selection(loser) + ", which is less specific"
                : "it ties, and its name comes later";
    }

    private static String selection(PolicyIndex.Match match) {
        return switch (match.specificity()) {
            case ResourceSelectors.BY_NAME -> "by name";
            case ResourceSelectors.BY_LABELS -> "by labels";
            default -> "by kind";
        };
    }

    private static Optional<Miss> miss(Policy policy, ResourceSelector selector, Unstructured template) {
        ObjectId id = template.id();
        // A policy of another namespace is somebody else's, however well it would fit.
        boolean foreign = policy.key().namespaced()
                && id.key().namespaced()
                && !policy.key().namespace().equals(id.namespace());
        if (foreign || !Spelling.meansKind(selector.kind(), id.kind())) {
            return Optional.empty();
        }
        var misses = new ArrayList<Miss>();
        if (policy.metadata().terminating()) {
            misses.add(new Miss(policy, 0, "it is being deleted"));
        }
        if (!selector.kind().equals(id.kind()) || !ResourceSelectors.namesApiOf(selector, id)) {
            misses.add(new Miss(policy, 0, "it selects " + selector.gvk() + ", and the template is " + id.gvk()));
        }
        String namespace = policy.key().namespaced() ? policy.key().namespace() : selector.namespace();
        if (!namespace.isEmpty() && !namespace.equals(id.namespace())) {
            misses.add(new Miss(
                    policy, selector.name().isEmpty() ? 4 : 1, "it selects only in the namespace " + namespace));
        }
        LabelSelector labels = selector.labelSelector();
        if (!selector.name().isEmpty() && !selector.name().equals(id.name())) {
            if (!Spelling.alike(selector.name(), id.name())) {
                return Optional.empty();
            }
            misses.add(new Miss(policy, 2, "it selects the name " + selector.name()));
        } else if (selector.name().isEmpty() && labels != null) {
            int terms = labels.matchLabels().size() + labels.matchExpressions().size();
            LabelSelectors.unmet(labels, template.metadata().labels())
                    .forEach(term -> misses.add(
                            new Miss(policy, terms > 1 ? 2 : 3, "the template's labels do not satisfy " + term)));
        }
        return misses.size() == 1 ? Optional.of(misses.get(0)) : Optional.empty();
    }
}
