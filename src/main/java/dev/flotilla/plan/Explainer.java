package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.plan.Explanation.ApplyState;
import dev.flotilla.plan.Explanation.Member;
import dev.flotilla.render.AppliedOverride;
import dev.flotilla.scheduler.Account;
import dev.flotilla.scheduler.Decision;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives one template's {@link Explanation}. It reports the decisions that the stages make, and makes none. */
public final class Explainer {
    private final Planner planner;

    public Explainer(Planner planner) {
        this.planner = planner;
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
        return explain(planner.plan(snapshot.withTemplates(needed), now), template);
    }

    /** Explains one template of a whole plan, which is needed where the other bindings do not exist yet. */
    public Optional<Explanation> explain(Plan plan, ObjectId template) {
        return plan.outcome(template).map(outcome -> explain(plan, outcome));
    }

    private Explanation explain(Plan plan, Outcome outcome) {
        Unstructured template = outcome.template();
        Binding binding = outcome.binding();
        Decision decision = outcome.decision();
        // Under an objection, what was decided is not what the binding says.
        Account account = decision == null || !outcome.objection().isEmpty() ? null : decision.account();
        var entries = new HashMap<String, Account.Entry>();
        if (account != null) {
            account.clusters().forEach(entry -> entries.put(entry.cluster(), entry));
        }
        Delivery delivery = plan.delivery(outcome);
        List<Member> members = plan.fleet().clusters().stream()
                .map(Cluster::name)
                .map(name -> member(plan, delivery, entries.getOrDefault(name, unscheduled(outcome, name))))
                .toList();
        List<Explanation.PolicyVerdict> policies = PolicyVerdicts.of(
                outcome.detected().verdict(), template, plan.snapshot().policies());
        Diagnosis diagnosis = Diagnosis.of(plan, delivery, members, policies);
        return new Explanation(
                template.id(),
                diagnosis.state(),
                diagnosis.summary(),
                diagnosis.next(),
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

    private static Member member(Plan plan, Delivery delivery, Account.Entry scheduled) {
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
                copy(plan, outcome, cluster, holds),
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

    private static Explanation.@Nullable Copy copy(Plan plan, Outcome outcome, String cluster, boolean wanted) {
        Optional<Work> work = plan.storedWork(outcome, cluster);
        if (work.isPresent()) {
            return copy(work.get(), wanted);
        }
        if (!wanted) {
            return null;
        }
        // A reader who may not see Works still has the binding's summary of them.
        List<MemberStatus> reported = outcome.binding() == null
                ? List.of()
                : outcome.binding().status().aggregatedStatus();
        return reported.stream()
                .filter(status -> status.clusterName().equals(cluster))
                .findFirst()
                .map(status -> new Explanation.Copy(
                        status.applied()
                                ? ApplyState.APPLIED
                                : status.appliedMessage().isEmpty() ? ApplyState.PENDING : ApplyState.FAILED,
                        Objects.requireNonNullElse(status.health(), Health.UNKNOWN),
                        status.appliedMessage()))
                .orElse(new Explanation.Copy(ApplyState.PENDING, Health.UNKNOWN, ""));
    }

    private static Explanation.Copy copy(Work work, boolean wanted) {
        Health health = work.status().manifestStatuses().stream()
                .map(Work.ManifestStatus::health)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(Health.UNKNOWN);
        if (work.spec().suspendDispatching() && !work.metadata().terminating()) {
            return new Explanation.Copy(ApplyState.SUSPENDED, health, "");
        }
        if (work.metadata().terminating() || !wanted) {
            return new Explanation.Copy(ApplyState.DELETING, health, "");
        }
        Optional<Condition> applied = Condition.find(work.status().conditions(), Work.APPLIED);
        if (applied.isPresent() && !applied.get().holds()) {
            return new Explanation.Copy(ApplyState.FAILED, health, applied.get().message());
        }
        return new Explanation.Copy(
                work.upToDate() ? ApplyState.APPLIED : ApplyState.PENDING, health, "", work.drift());
    }

    private List<Explanation.Answerer> answerers(Gvk kind) {
        return Stream.of(Operation.values())
                .flatMap(operation -> planner.interpreter().source(kind, operation).stream()
                        .map(source -> new Explanation.Answerer(operation.wireName(), source.origin(), source.name())))
                .toList();
    }
}
