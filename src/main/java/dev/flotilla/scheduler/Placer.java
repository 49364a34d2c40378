package dev.flotilla.scheduler;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.Shares;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides whether a binding needs scheduling and, if so, where it goes. Deciding again on the result changes nothing. */
public final class Placer {
    private static final int MOST_PASSES = 5;

    private final boolean keepEmptyShares;

    /** With {@code keepEmptyShares}, a selected cluster whose share is zero stays in the binding. */
    public Placer(boolean keepEmptyShares) {
        this.keepEmptyShares = keepEmptyShares;
    }

    /**
     * Decides. A binding that is not {@link Binding#oursToSchedule() ours} comes back untouched.
     *
     * @param peers at least the bindings that share one of its {@link PeerGroups}
     */
    public Decision decide(Binding binding, Fleet fleet, Collection<Binding> peers, Instant now) {
        Placement placement = binding.spec().placement();
        if (placement == null || !binding.oursToSchedule()) {
            return new Decision(
                    binding, null, null, "", () -> new Account(whyNotOurs(binding), "", "", List.of(), List.of()));
        }
        Decision decision = new Pass(binding, placement, fleet, peers, now).decide();
        // Where a binding is affects how clusters rank, so a result that will be computed again is first let settle.
        Binding before = binding;
        for (int pass = 1; pass < MOST_PASSES && mayNotHaveSettled(before, decision, placement); pass++) {
            before = decision.binding().withStatus(decision.applyTo(before.status()));
            Decision next = new Pass(before, placement, fleet, peers, now).decide();
            if (next.binding().equals(before) && next.applyTo(before.status()).equals(before.status())) {
                break;
            }
            decision = next.over(binding);
        }
        return decision;
    }

    /** Whether free capacity has a say in where a binding goes. */
    public static boolean measures(Binding binding) {
        Placement placement = binding.spec().placement();
        return placement != null && binding.spec().workload() && Request.measures(binding, placement);
    }

    /** What its placement would make of a binding that is placed already. */
    public Preference preference(Binding binding, Fleet fleet, Collection<Binding> peers) {
        return new Preference(binding, fleet, peers, keepEmptyShares);
    }

    /** Where the replicas of a divided binding could go that their clusters cannot schedule. */
    public Refuge refuge(Binding binding, Fleet fleet, Collection<Binding> peers) {
        return new Refuge(binding, fleet, peers, keepEmptyShares);
    }

    private static boolean mayNotHaveSettled(Binding before, Decision decision, Placement placement) {
        List<TargetCluster> clusters = decision.binding().spec().clusters();
        return !clusters.equals(before.spec().clusters())
                && (clusters.isEmpty() || !placement.spreadConstraints().isEmpty());
    }

    private static String whyNotOurs(Binding binding) {
        if (binding.spec().placement() == null) {
            return "it has no placement of its own";
        }
        if (binding.metadata().terminating()) {
            return "it is being deleted";
        }
        return binding.spec().schedulingSuspended()
                ? "scheduling is suspended"
                : "it is left to the scheduler " + binding.spec().schedulerName();
    }

    /** One look at a binding. */
    private final class Pass {
        private final Binding binding;
        private final BindingStatus status;
        private final Placement placement;
        private final Fleet fleet;
        private final Collection<Binding> peers;
        private final Instant now;
        private final List<TargetCluster> surviving;
        private final List<Affinity> affinities;
        private final @Nullable Placement applied;
        private final boolean edited;
        private final Trigger trigger;
        private final Request request;

        Pass(Binding binding, Placement placement, Fleet fleet, Collection<Binding> peers, Instant now) {
            this.binding = binding;
            this.status = binding.status();
            this.placement = placement;
            this.fleet = fleet;
            this.peers = List.copyOf(peers);
            this.now = now.truncatedTo(ChronoUnit.SECONDS);
            List<TargetCluster> clusters = binding.spec().clusters();
            this.surviving = fleet.surviving(clusters);
            this.affinities = Affinity.of(placement, binding.spec().workload());
            this.applied = AppliedPlacement.of(binding).orElse(null);
            this.edited = applied == null
                    || AppliedPlacement.differs(applied, placement, status.schedulerObservingAffinityName());
            this.trigger = Trigger.of(binding, placement, edited, surviving.size() < clusters.size());
            this.request = new Request(binding, placement, surviving, trigger == Trigger.RESCHEDULE);
        }

        Decision decide() {
            int first = firstAffinity();
            if (trigger == Trigger.NONE) {
                Affinity inForce = affinities.get(first);
                return succeed(withClusters(surviving), inForce, () -> account(inForce, List.of(), surviving));
            }
            var failed = new ArrayList<Attempt>();
            for (int offset = 0; offset < affinities.size(); offset++) {
                var attempt = new Attempt(request, affinities.get((first + offset) % affinities.size()), fleet, peers);
                if (attempt.fits()) {
                    List<TargetCluster> targets = staysPut(attempt) ? surviving : attempt.targets(keepEmptyShares);
                    Affinity fitting = attempt.affinity();
                    List<Affinity> failedTerms = termsOf(failed);
                    return succeed(
                            recordPlacement(withClusters(targets)),
                            fitting,
                            () -> account(fitting, failedTerms, targets));
                }
                failed.add(attempt);
            }
            return fail(failed);
        }

        /**
         * Bounds choose among running copies when the placement is written, and not again whenever the fleet changes. Karmada
         * does choose regions again, which is followed only while no estimate of ours can tip the choice.
         */
        private boolean staysPut(Attempt attempt) {
            boolean byRegionAlone = !fleet.knowsNodes()
                    && Strategy.askedBy(placement) != Strategy.STATIC_WEIGHT
                    && Grouping.of(placement).stream()
                            .allMatch(grouping -> grouping.bounds().spreadByField() == Placement.SpreadField.REGION);
            return trigger == Trigger.FOLLOWS_FLEET
                    && !byRegionAlone
                    && attempt.leavesOut(surviving)
                    && binding.spec().gracefulEvictionTasks().isEmpty()
                    && attempt.admits(surviving)
                    && surviving.stream()
                            .allMatch(target -> !Shares.counted(binding.spec())
                                    || target.replicas() == binding.spec().replicas());
        }

        /** The term in force, which a reschedule forgets. */
        private int firstAffinity() {
            if (affinities.size() == 1 || trigger == Trigger.RESCHEDULE) {
                return 0;
            }
            int recorded =
                    affinities.stream().map(Affinity::name).toList().indexOf(status.schedulerObservingAffinityName());
            // The status is written after the spec, so it may be missing or describe an earlier result.
            boolean behind =
                    status.schedulerObservedGeneration() != binding.metadata().generation();
            boolean resultStands =
                    trigger == Trigger.NONE || trigger == Trigger.FOLLOWS_FLEET || trigger == Trigger.RETRY;
            boolean doubtful = recorded < 0
                    ? !edited
                    : behind && resultStands && !affinities.get(recorded).covers(surviving, fleet);
            for (int index = 0; doubtful && index < affinities.size(); index++) {
                if (affinities.get(index).covers(surviving, fleet)) {
                    return index;
                }
            }
            return Math.max(0, recorded);
        }

        private Decision succeed(Binding result, Affinity affinity, Supplier<Account> account) {
            Instant time = status.lastScheduledTime();
            if (time == null
                    || request.fresh()
                    || !result.equals(binding)
                    || !Condition.holds(status.conditions(), BindingStatus.SCHEDULED)) {
                // A request stamped by a clock that runs ahead of ours must still count as served.
                Instant asked = binding.spec().rescheduleTriggeredAt();
                time = asked != null && asked.isAfter(now) ? asked : now;
            }
            Condition scheduled =
                    Condition.of(BindingStatus.SCHEDULED, true, Decision.SUCCESS, "the binding is placed", now);
            return new Decision(result, scheduled, time, affinity.name(), account);
        }

        private Decision fail(List<Attempt> failed) {
            Attempt first = failed.get(0);
            Failure failure = Objects.requireNonNull(first.failure());
            // If the policy is as it was, its clusters have left it. If it was edited, that may be a typing error.
            List<TargetCluster> kept =
                    failure.reason().equals(Decision.NO_CLUSTER_FIT) && !edited && !first.admits(surviving)
                            ? List.of()
                            : surviving;
            List<Affinity> failedTerms = termsOf(failed);
            String term = first.affinity().name();
            String message = (term.isEmpty() ? "" : "no affinity term fits; under " + term + ", ")
                    + failure.message()
                    + (kept.isEmpty() ? "" : "; the running copies stay");
            return new Decision(
                    withClusters(kept),
                    Condition.of(BindingStatus.SCHEDULED, false, failure.reason(), message, now),
                    status.lastScheduledTime(),
                    status.schedulerObservingAffinityName(),
                    () -> account(failedTerms.get(0), failedTerms, kept));
        }

        private Binding withClusters(List<TargetCluster> chosen) {
            List<TargetCluster> targets = withComponents(chosen);
            return sameClusters(targets, binding.spec().clusters())
                    ? binding
                    : binding.withSpec(binding.spec().withClusters(targets));
        }

        private List<TargetCluster> withComponents(List<TargetCluster> targets) {
            return targets.stream()
                    .map(target -> target.running(binding.spec().components()))
                    .toList();
        }

        private Binding recordPlacement(Binding result) {
            return placement.equals(applied)
                    ? result
                    : result.withMetadata(
                            result.metadata().withAnnotation(Annotations.APPLIED_PLACEMENT, Json.text(placement)));
        }

        private static List<Affinity> termsOf(List<Attempt> attempts) {
            return attempts.stream().map(Attempt::affinity).toList();
        }

        /** Makes the attempts again: each is as large as the fleet, and a plan keeps every decision. */
        private Account account(Affinity affinity, List<Affinity> failed, List<TargetCluster> outcome) {
            var attempt = new Attempt(request, affinity, fleet, peers);
            List<String> failedTerms = failed.stream()
                    .filter(term -> !term.name().isEmpty())
                    .map(term -> new Attempt(request, term, fleet, peers))
                    .map(each -> each.affinity().name() + ": "
                            + Objects.requireNonNull(each.failure()).message())
                    .toList();
            boolean followed = attempt.failure() == null
                    && sameClusters(withComponents(attempt.targets(keepEmptyShares)), withComponents(outcome));
            return new Account(
                    trigger.description(),
                    request.strategy().title(),
                    attempt.affinity().name(),
                    failedTerms,
                    attempt.entries(outcome, followed));
        }
    }

    private static boolean sameClusters(List<TargetCluster> left, List<TargetCluster> right) {
        return left.equals(right) || (left.size() == right.size() && new HashSet<>(left).equals(new HashSet<>(right)));
    }
}
