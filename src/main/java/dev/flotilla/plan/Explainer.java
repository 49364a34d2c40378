package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.fate.Fate;
import dev.flotilla.feature.hpa.AutoscalerAccount;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.plan.Explanation.Member;
import dev.flotilla.render.AppliedOverride;
import dev.flotilla.scheduler.Account;
import dev.flotilla.scheduler.Decision;
import dev.flotilla.state.Assessment;
import dev.flotilla.state.Cause;
import dev.flotilla.state.CopyState;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives one template's {@link Explanation}. It reports the decisions that the stages make, and makes none. */
public final class Explainer {
    private final Planner planner;
    private final Sight sight;

    public Explainer(Planner planner) {
        this(planner, Sight.HUB);
    }

    Explainer(Planner planner, Sight sight) {
        this.planner = planner;
        this.sight = sight;
    }

    /**
     * Decides for this template alone, and takes the other bindings as they stand. The snapshot needs no more than the
     * clusters; the cluster-scoped policies and overrides and those of the template's namespace; the template, its
     * Works and the PriorityClasses; and its binding with its parents and its workload affinity peers. Near misses
     * name any policy in the snapshot, so leave out those that the reader may not see.
     *
     * @return empty if the snapshot has no such template
     */
    public Optional<Explanation> explain(Snapshot snapshot, ObjectId template, Instant now) {
        List<Unstructured> needed = snapshot.templates().stream()
                .filter(each -> each.id().equals(template) || each.gvk().equals(Kinds.PRIORITY_CLASS.gvk()))
                .toList();
        return explain(planner.plan(snapshot.withTemplates(needed), now), snapshot, template);
    }

    /** Explains one template of a whole plan, which is needed where the other bindings do not exist yet. */
    public Optional<Explanation> explain(Plan plan, ObjectId template) {
        return new Explainer(planner, Sight.FILES).explain(plan, plan.snapshot(), template);
    }

    /** @param around also holds the templates beside it that were not planned */
    Optional<Explanation> explain(Plan plan, Snapshot around, ObjectId template) {
        return plan.outcome(template).map(outcome -> explain(plan, outcome, around));
    }

    private Explanation explain(Plan plan, Outcome outcome, Snapshot around) {
        Unstructured template = outcome.template();
        List<Mistake> mistakes = new Mistakes(around.withBindings(plan.settled().bindings())).about(template);
        Binding binding = outcome.binding();
        Decision decision = outcome.decision();
        // Under an objection, what was decided is not what the binding says.
        Account account = decision == null || !outcome.objection().isEmpty() ? null : decision.account();
        var entries = new HashMap<String, Account.Entry>();
        if (account != null) {
            account.clusters().forEach(entry -> entries.put(entry.cluster(), entry));
        }
        Delivery delivery = plan.delivery(outcome);
        Optional<Assessment> assessment =
                sight.evidenceOf(plan, delivery, planner.interpreter()).map(Assessment::of);
        List<Member> members = plan.fleet().clusters().stream()
                .map(Cluster::name)
                .map(name -> member(
                        plan,
                        delivery,
                        entries.getOrDefault(name, unscheduled(outcome, name)),
                        assessment.flatMap(found -> found.copyIn(name))))
                .toList();
        List<Explanation.PolicyVerdict> policies = PolicyVerdicts.of(
                outcome.detected().verdict(), template, plan.snapshot().policies());
        List<Cause> causes = assessment
                .map(found -> found.causes().stream()
                        .map(cause -> Advice.sharpened(cause, outcome, members, policies))
                        .toList())
                .orElseGet(() -> List.of(Advice.ofUnbound(outcome, policies)));
        Cause first = causes.get(0);
        return new Explanation(
                template.id(),
                first.state(),
                first.text(),
                first.next(),
                causes,
                mistakes,
                outcome.policy(),
                policies,
                binding == null ? null : binding.key(),
                binding == null
                        ? List.of()
                        : binding.spec().requiredBy().stream()
                                .map(BindingSpec.Parent::key)
                                .toList(),
                decision == null || account == null
                        ? null
                        : new Explanation.Scheduling(
                                decision.placed(),
                                decision.reason(),
                                decision.message(),
                                account.trigger(),
                                account.strategy(),
                                account.affinityTerm(),
                                account.failedTerms()),
                members,
                answerers(binding == null ? template.gvk() : binding.versions().get(0)),
                planner.failbacks(plan).account(outcome),
                AutoscalerAccount.of(template.id(), around.templates()),
                plan.driftPolicyOf(outcome),
                plan.staged().explain(outcome, plan.fleet()));
    }

    /** What stands in for the scheduler's account where it decides nothing. */
    private static Account.Entry unscheduled(Outcome outcome, String cluster) {
        Binding binding = outcome.binding();
        return binding != null && binding.spec().target(cluster).isPresent()
                ? new Account.Entry(
                        cluster, Account.Verdict.CHOSEN, null, outcome.share(cluster), "the binding names it")
                : new Account.Entry(cluster, Account.Verdict.PASSED_OVER, null, 0, "nothing sends the template there");
    }

    private static Member member(Plan plan, Delivery delivery, Account.Entry scheduled, Optional<CopyState> copy) {
        String cluster = scheduled.cluster();
        Outcome outcome = delivery.outcome();
        Binding binding = outcome.binding();
        Fate fate = delivery.fates().get(cluster);
        boolean holds = fate != null && fate.hasCopy();
        Account.Entry entry =
                scheduled.verdict() == Account.Verdict.CHOSEN || !holds ? scheduled : carried(outcome, scheduled);
        List<Explanation.OverrideEffect> overrides = plan.render(delivery, cluster).stream()
                .flatMap(rendered -> rendered.overrides().stream())
                .map(Explainer::effect)
                .toList();
        String problem =
                fate instanceof Fate.Hold hold && hold.reason() == Fate.Reason.RENDER_FAILED ? hold.detail() : "";
        boolean startsEmpty = scheduled.verdict() == Account.Verdict.CHOSEN
                && !delivery.emptyDisks().isEmpty()
                && !delivery.data().contains(cluster);
        return new Member(
                cluster,
                entry.verdict(),
                entry.filter(),
                entry.replicas(),
                entry.detail() + (startsEmpty ? "; " + delivery.emptyDisks() : ""),
                overrides,
                problem,
                copy.map(Explanation.Copy::of).orElse(null),
                fate == null ? null : Explanation.CopyFate.of(fate),
                binding == null ? null : binding.spec().evictionFrom(cluster).orElse(null));
    }

    /** A cluster that holds a copy although the scheduler did not choose it. */
    private static Account.Entry carried(Outcome outcome, Account.Entry scheduled) {
        String cluster = scheduled.cluster();
        List<BindingSpec.Parent> parents =
                outcome.binding() == null ? List.of() : outcome.binding().spec().requiredBy();
        String needers = parents.stream()
                .filter(parent -> parent.clusters().stream()
                        .anyMatch(target -> target.name().equals(cluster)))
                .map(parent -> parent.key().toString())
                .collect(Collectors.joining(", "));
        if (needers.isEmpty() && !outcome.everywhere()) {
            return scheduled;
        }
        return new Account.Entry(
                cluster,
                Account.Verdict.CHOSEN,
                null,
                0,
                outcome.everywhere() ? "a Namespace goes to every cluster" : "it is a dependency of " + needers);
    }

    private static Explanation.OverrideEffect effect(AppliedOverride applied) {
        ResourceType type = applied.policy().namespaced() ? Kinds.OVERRIDE : Kinds.CLUSTER_OVERRIDE;
        return new Explanation.OverrideEffect(type.gvk().kind(), applied.policy(), applied.rule(), applied.changes());
    }

    private List<Explanation.Answerer> answerers(Gvk kind) {
        return Stream.of(Operation.values())
                .flatMap(operation -> planner.interpreter().source(kind, operation).stream()
                        .map(source -> new Explanation.Answerer(operation.wireName(), source.origin(), source.name())))
                .toList();
    }
}
