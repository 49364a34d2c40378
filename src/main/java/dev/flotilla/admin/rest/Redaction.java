package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ShownValues;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Drift;
import dev.flotilla.plan.Difference;
import dev.flotilla.plan.Explanation;
import dev.flotilla.render.FieldChange;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes out of an answer what the caller could not read on the hub. Secret data is never in one to begin with. */
final class Redaction {
    private Redaction() {}

    static boolean mayRead(View view, Policy policy) {
        return view.may(Right.list(policy.type(), policy.key().namespace()));
    }

    /** The winning policy and the clusters with a copy stay, since the template and its binding name them. */
    static Explanation of(Explanation full, View view) {
        boolean seesFleet = view.may(Right.list(Kinds.CLUSTER, ""));
        return new Explanation(
                full.template(),
                full.state(),
                full.summary(),
                full.next(),
                full.policy(),
                full.policies().stream()
                        .filter(verdict -> verdict.standing() == Explanation.Standing.WON
                                || view.may(Right.list(
                                        verdict.policy().namespaced() ? Kinds.POLICY : Kinds.CLUSTER_POLICY,
                                        verdict.policy().namespace())))
                        .toList(),
                full.binding(),
                full.requiredBy(),
                full.scheduling(),
                full.clusters().stream()
                        .filter(member -> seesFleet || member.copy() != null)
                        .map(member -> of(member, view))
                        .toList(),
                full.interpreters(),
                full.failback(),
                full.driftPolicy(),
                full.rollout());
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
                full.brakes());
    }

    private static Explanation.Member of(Explanation.Member member, View view) {
        return new Explanation.Member(
                member.name(),
                member.verdict(),
                member.filter(),
                member.replicas(),
                member.detail(),
                member.overrides().stream()
                        .map(effect -> mayReadOverride(view, effect.policy())
                                ? effect
                                : new Explanation.OverrideEffect(
                                        effect.kind(), effect.policy(), effect.rule(), withoutValues(effect.changes())))
                        .toList(),
                member.problem(),
                of(member.copy(), view),
                member.fate(),
                member.eviction());
    }

    /** A drifted field's values come from a Work. */
    private static Explanation.@Nullable Copy of(Explanation.@Nullable Copy copy, View view) {
        if (copy == null || copy.drift().isEmpty() || view.may(Right.list(Kinds.WORK, ""))) {
            return copy;
        }
        return new Explanation.Copy(
                copy.state(),
                copy.health(),
                copy.message(),
                copy.drift().stream()
                        .map(drift -> new Drift(
                                drift.path(),
                                drift.manager(),
                                ShownValues.hidden(drift.wanted()),
                                ShownValues.hidden(drift.found())))
                        .toList());
    }

    private static boolean mayReadOverride(View view, Key override) {
        return view.may(
                Right.list(override.namespaced() ? Kinds.OVERRIDE : Kinds.CLUSTER_OVERRIDE, override.namespace()));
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

    private static List<FieldChange> withoutValues(List<FieldChange> changes) {
        return changes.stream()
                .map(change -> new FieldChange(
                        change.operation(),
                        change.path(),
                        ShownValues.hidden(change.from()),
                        ShownValues.hidden(change.to())))
                .toList();
    }
}
