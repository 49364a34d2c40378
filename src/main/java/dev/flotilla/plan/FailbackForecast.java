package dev.flotilla.plan;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.feature.failback.Homecoming;
import dev.flotilla.matching.Precedence;
import dev.flotilla.scheduler.Fleet;
import dev.flotilla.scheduler.Placer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says which rebalance policy governs a planned template, and what it is about to do. */
final class FailbackForecast {
    private final Plan plan;
    private final Placer placer;
    private final Precedence<RebalancePolicy> policies;

    FailbackForecast(Plan plan, Placer placer) {
        this.plan = plan;
        this.placer = placer;
        this.policies = Precedence.among(plan.snapshot().rebalancePolicies());
    }

    /** The policy, and then how far a return has come. Empty if neither applies. */
    List<String> account(Outcome outcome) {
        Optional<String> state = Optional.ofNullable(outcome.binding())
                .flatMap(binding -> Condition.find(binding.status().conditions(), BindingStatus.RELIEVED)
                        .or(() -> Condition.find(binding.status().conditions(), BindingStatus.FAILED_BACK)))
                .map(condition -> condition.reason() + ": " + condition.message());
        Optional<String> policy = policyOf(outcome).map(found -> "governed by " + found);
        return Stream.concat(policy.stream(), state.or(() -> outlook(outcome)).stream())
                .toList();
    }

    /** What differs from an earlier plan. */
    List<String> changesSince(FailbackForecast earlier, Outcome outcome) {
        Optional<Outcome> old = earlier.plan.outcome(outcome.template().id());
        var notes = new ArrayList<String>();
        Optional<String> policy = policyOf(outcome).map(RebalancePolicy::toString);
        if (!policy.equals(old.flatMap(earlier::policyOf).map(RebalancePolicy::toString))) {
            notes.add(policyOf(outcome)
                    .map(found -> found + " governs its "
                            + (found.spec().failback() != null ? "failback" : "unschedulable replicas"))
                    .orElse("no rebalance policy governs it any more"));
        }
        outlook(outcome)
                .filter(coming -> !old.flatMap(earlier::outlook).equals(Optional.of(coming)))
                .ifPresent(notes::add);
        return notes;
    }

    private Optional<String> outlook(Outcome outcome) {
        Binding binding = outcome.binding();
        if (binding == null
                || policyOf(outcome)
                        .filter(policy -> policy.spec().failback() != null)
                        .isEmpty()) {
            return Optional.empty();
        }
        List<Binding> peers = binding.spec().workloadAffinityGroups() == null
                ? List.of()
                : plan.snapshot().bindings();
        Fleet fleet = plan.fleetFor(binding).withDataIn(plan.delivery(outcome).data());
        return Optional.of(Homecoming.outlook(binding, placer.preference(binding, fleet, peers)))
                .filter(text -> !text.isEmpty())
                .map(text -> "a failback " + text);
    }

    private Optional<RebalancePolicy> policyOf(Outcome outcome) {
        Unstructured template = outcome.template();
        return outcome.binding() == null || plan.snapshot().rebalancePolicies().isEmpty()
                ? Optional.empty()
                : policies.governing(template.id(), template.metadata().labels());
    }
}
