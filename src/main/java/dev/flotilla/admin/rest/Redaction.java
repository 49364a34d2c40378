package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Drift;
import dev.flotilla.plan.Difference;
import dev.flotilla.plan.Explanation;
import dev.flotilla.plan.Mistake;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Takes out of an answer what the caller could not read on the hub. Secret data is never in one to begin with. */
final class Redaction {
    private Redaction() {}

    static boolean mayRead(View view, Policy policy) {
        return view.may(Right.list(policy.type(), policy.key().namespace()));
    }

    static boolean mayReadOverride(View view, Key override) {
        return view.may(
                Right.list(override.namespaced() ? Kinds.OVERRIDE : Kinds.CLUSTER_OVERRIDE, override.namespace()));
    }

    /** The winning policy and the clusters with a copy stay, since the template and its binding name them. */
    static Explanation of(Explanation full, View view) {
        boolean seesFleet = view.may(Right.list(Kinds.CLUSTER, ""));
        return full.withPolicies(full.policies().stream()
                        .filter(verdict -> verdict.standing() == Explanation.Standing.WON
                                || view.may(Right.list(
                                        verdict.policy().namespaced() ? Kinds.POLICY : Kinds.CLUSTER_POLICY,
                                        verdict.policy().namespace())))
                        .toList())
                .withClusters(full.clusters().stream()
                        .filter(member -> seesFleet || member.copy() != null)
                        .map(member -> of(member, view))
                        .toList())
                .withMistakes(ofMistakes(full.mistakes(), view));
    }

    /** A changed field's values may come from an override, so they show only if every override in reach does. */
    static Difference of(Difference full, List<OverridePolicy> overrides, View view) {
        Set<String> hiddenIn = overrides.stream()
                .map(OverridePolicy::key)
                .filter(override -> !mayReadOverride(view, override))
                .map(Key::namespace)
                .collect(Collectors.toSet());
        return new Difference(
                full.effects().stream()
                        .filter(effect -> view.sees(effect.template()))
                        .map(effect -> hiddenIn.contains("")
                                        || hiddenIn.contains(effect.template().namespace())
                                ? withoutValues(effect)
                                : effect)
                        .toList(),
                full.brakes(),
                ofMistakes(full.mistakes(), view));
    }

    /** A guess at a cluster's name is for those who may list them. */
    static List<Mistake> ofMistakes(List<Mistake> all, View view) {
        return all.stream()
                .filter(mistake -> view.mayList(mistake.subject()))
                .map(mistake -> mistake.cluster().isEmpty() || view.may(Right.list(Kinds.CLUSTER, ""))
                        ? mistake
                        : new Mistake(mistake.severity(), mistake.subject(), mistake.message(), ""))
                .toList();
    }

    /** A drifted field's values come from a Work. */
    static List<Drift> ofDrift(List<Drift> fields, View view) {
        return fields.isEmpty() || view.may(Right.list(Kinds.WORK, ""))
                ? fields
                : fields.stream().map(Drift::withoutValues).toList();
    }

    static List<FieldChange> withoutValues(List<FieldChange> changes) {
        return changes.stream().map(FieldChange::withoutValues).toList();
    }

    private static Explanation.Member of(Explanation.Member member, View view) {
        Explanation.Copy copy = member.copy();
        return member.withCopy(copy == null ? null : copy.withDrift(ofDrift(copy.drift(), view)))
                .withOverrides(member.overrides().stream()
                        .map(effect -> mayReadOverride(view, effect.policy())
                                ? effect
                                : new Explanation.OverrideEffect(
                                        effect.kind(), effect.policy(), effect.rule(), withoutValues(effect.changes())))
                        .toList());
    }

    private static Difference.Effect withoutValues(Difference.Effect effect) {
        return new Difference.Effect(
                effect.template(),
                effect.policyBefore(),
                effect.policyAfter(),
                effect.problem(),
                effect.copies().stream()
                        .map(copy -> new Difference.CopyChange(
                                copy.cluster(),
                                copy.action(),
                                copy.replicasBefore(),
                                copy.replicasAfter(),
                                withoutValues(copy.fields())))
                        .toList(),
                effect.notes());
    }
}
