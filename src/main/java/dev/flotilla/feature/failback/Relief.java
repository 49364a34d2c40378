package dev.flotilla.feature.failback;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Trouble;
import dev.flotilla.api.work.Work;
import dev.flotilla.matching.Shares;
import dev.flotilla.scheduler.Refuge;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when replicas leave a member that cannot schedule them. Its clock is the pods' own. */
final class Relief {
    static final String NO_ROOM = "NoRoom";

    /**
     * A copy with pods that have no node.
     *
     * @param movable by how many replicas it can shrink and keep every pod that runs
     */
    private record Jam(String cluster, int movable, Instant due) {}

    private final Binding binding;
    private final RebalancePolicy.Unschedulable rule;
    private final Instant now;
    private final Absences absences;

    private Relief(Binding binding, RebalancePolicy.Unschedulable rule, Instant now) {
        this.binding = binding;
        this.rule = rule;
        this.now = now;
        this.absences = Absences.on(binding);
    }

    /**
     * For a binding that {@link Homecoming#isMovable is movable}, and has no move under way.
     *
     * @param ready whether a cluster is up, so that what it last reported still holds
     * @param refuge asked only once replicas are due to move
     */
    static Step decide(
            Binding binding,
            Supplier<Refuge> refuge,
            RebalancePolicy.Unschedulable rule,
            List<Work> works,
            Predicate<String> ready,
            Instant now) {
        return new Relief(binding, rule, now).decide(refuge, works, ready).withPurpose(Purpose.RELIEF);
    }

    private Step decide(Supplier<Refuge> refuge, List<Work> works, Predicate<String> ready) {
        List<Jam> jams = works.stream()
                .filter(work -> ready.test(work.cluster()) && work.carriesShareOf(binding) && work.upToDate())
                .flatMap(work -> jamOf(work).stream())
                .toList();
        if (jams.isEmpty()) {
            return Step.idle(binding, null);
        }
        String trouble = jams.stream()
                .map(Jam::cluster)
                .collect(Collectors.joining(", ", "Replicas cannot be scheduled in ", ""));
        if (!binding.spec().divided() || !Shares.counted(binding.spec())) {
            return Step.stay(
                    binding, "Blocked", trouble + ", and stay there, because the workload is not divided.", null);
        }
        if (jams.stream().allMatch(jam -> jam.movable() == 0)) {
            return Step.stay(
                    binding,
                    "Blocked",
                    trouble + ", and stay there, because scaling down would stop pods that run.",
                    null);
        }
        var stuck = new TreeMap<String, Integer>();
        jams.stream()
                .filter(jam -> jam.movable() > 0 && !jam.due().isAfter(now))
                .forEach(jam -> stuck.put(jam.cluster(), jam.movable()));
        Instant next = jams.stream()
                .map(Jam::due)
                .filter(now::isBefore)
                .min(Comparator.naturalOrder())
                .orElse(null);
        if (stuck.isEmpty()) {
            return Step.stay(binding, "Waiting", trouble + ". They may move from " + next + ".", next);
        }
        if (!Homecoming.isAtRest(binding, works)) {
            return Step.stay(binding, "Waiting", trouble + ". They wait until its placement has settled.", next);
        }
        return start(refuge.get(), stuck, jams.stream().map(Jam::cluster).collect(Collectors.toSet()), trouble, next);
    }

    private Step start(
            Refuge refuge,
            SortedMap<String, Integer> stuck,
            Set<String> jammed,
            String trouble,
            @Nullable Instant next) {
        Placement placement = Objects.requireNonNull(binding.spec().placement());
        Predicate<Cluster> fit = cluster -> TaintHistory.isFit(cluster, placement)
                && !jammed.contains(cluster.name())
                && !binding.spec().dispatchSuspendedOn(cluster.name());
        List<TargetCluster> targets = refuge.sharesWithout(
                        stuck, fit.and(cluster -> retryIn(cluster.name()).isEmpty()))
                .orElse(null);
        if (targets == null) {
            Optional<Instant> retry = refuge.sharesWithout(stuck, fit).stream()
                    .flatMap(later -> Homecoming.gaining(binding, later).stream())
                    .flatMap(name -> retryIn(name).stream())
                    .min(Comparator.naturalOrder());
            return retry.map(time -> Step.stay(
                            binding,
                            "BackingOff",
                            trouble + ". The last move failed, and the next may start from "
                                    + time.truncatedTo(ChronoUnit.SECONDS) + ".",
                            time))
                    .orElseGet(() ->
                            Step.stay(binding, NO_ROOM, trouble + ", and no other cluster has room for them.", next));
        }
        Optional<String> obstacle = Homecoming.obstacle(binding, targets, refuge.data());
        if (obstacle.isPresent()) {
            return Step.stay(binding, "Blocked", trouble + ", and stay there, because " + obstacle.get() + ".", next);
        }
        // So that neither a failback nor the next relief sends them straight back.
        Absences noted = absences;
        for (String cluster : stuck.keySet()) {
            noted = noted.failed(cluster, now, "its replicas could not be scheduled");
        }
        List<String> gaining = Homecoming.gaining(binding, targets);
        Return move = Return.leaving(binding, gaining, now.plusSeconds(rule.timeoutSeconds()), Purpose.RELIEF);
        Binding moved = Step.placed(move.storedIn(noted.storedIn(binding)), targets, move.term());
        return new Step(
                Purpose.RELIEF,
                Step.Kind.START,
                moved,
                gaining,
                Purpose.RELIEF.underWay,
                Arrival.underWay(move),
                move.deadline());
    }

    private Optional<Jam> jamOf(Work work) {
        int ready = work.status().manifestStatuses().stream()
                .flatMap(report -> Stream.ofNullable(report.status()))
                .mapToInt(status -> status.tree().path("readyReplicas").asInt(0))
                .sum();
        // The date is in whole seconds, and the wait must pass in full. A rollout's surge is no part of the share.
        return work.troubles().stream()
                .filter(trouble -> trouble.reason().equals(Trouble.UNSCHEDULABLE))
                .findFirst()
                .flatMap(trouble -> Optional.ofNullable(trouble.since())
                        .map(since -> new Jam(
                                work.cluster(),
                                Math.max(0, Math.min(trouble.spare(), work.share() - ready)),
                                since.plusSeconds(rule.afterSeconds() + 1L))));
    }

    /** Empty unless a move to that cluster, or a copy there, has failed lately. */
    private Optional<Instant> retryIn(String cluster) {
        return absences.failureIn(cluster)
                .map(failure -> failure.retryAt(Duration.ofSeconds(rule.afterSeconds())))
                .filter(now::isBefore);
    }
}
