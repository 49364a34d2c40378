package dev.flotilla.feature.failback;

import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Seen;
import dev.flotilla.matching.Shares;
import dev.flotilla.scheduler.Preference;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Decides how a move ends: the old shares make way, or it is undone. */
final class Arrival {
    private Arrival() {}

    static Step decide(Binding binding, Return move, Preference preference, List<Work> works, Instant now) {
        return next(binding, move, preference, works, now).withPurpose(move.purpose());
    }

    private static Step next(Binding binding, Return move, Preference preference, List<Work> works, Instant now) {
        Binding ended = Return.erasedFrom(binding);
        if (move.isOverruled(binding)) {
            return Step.idle(ended, null);
        }
        Placement placement = Objects.requireNonNull(binding.spec().placement());
        List<String> unfit = move.gaining().stream()
                .filter(name -> binding.spec().evictionFrom(name).isPresent()
                        || preference
                                .fleet()
                                .cluster(name)
                                .filter(cluster -> TaintHistory.isFit(cluster, placement))
                                .isEmpty())
                .toList();
        List<String> unhealthy = move.gaining().stream()
                .filter(name -> Homecoming.isIn(binding, name) && !serves(binding, name, works))
                .toList();
        boolean late = !move.deadline().isAfter(now);
        // An old copy may stay for reasons of its own, such as protection from deletion.
        if (hasMadeWay(binding, works) || (late && unfit.isEmpty() && unhealthy.isEmpty())) {
            return move.gaining().stream().anyMatch(name -> Homecoming.isIn(binding, name))
                    ? new Step(
                            move.purpose(),
                            Step.Kind.FINISH,
                            ended,
                            move.gaining(),
                            "",
                            (move.relief() ? "The replicas have moved to " : "It has returned to ") + move.destination()
                                    + ".",
                            null)
                    : undo(ended, move, preference, move.gaining(), "it was moved out again", now);
        }
        if (!unfit.isEmpty()) {
            return undo(ended, move, preference, unfit, "the cluster did not stay fit", now);
        }
        return late
                ? undo(ended, move, preference, unhealthy, "the replicas did not turn healthy in time", now)
                : Step.stay(binding, move.purpose().underWay, underWay(move), move.deadline());
    }

    static String underWay(Return move) {
        return (move.relief() ? "It is moving unschedulable replicas to " : "It is returning to ") + move.destination()
                + ", and has until " + move.deadline().truncatedTo(ChronoUnit.SECONDS) + " to turn healthy there.";
    }

    private static Step undo(
            Binding ended, Return move, Preference preference, List<String> failed, String cause, Instant now) {
        Absences absences = Absences.on(ended);
        for (String name : failed) {
            absences = absences.failed(name, now, cause);
        }
        absences = absences.withAway(
                Stream.concat(absences.away().stream(), move.gaining().stream()).toList());
        BindingSpec spec = ended.spec();
        List<TargetCluster> before = preference.fleet().surviving(move.from()).stream()
                .filter(target -> spec.evictionFrom(target.name()).isEmpty())
                .toList();
        Binding noted = absences.storedIn(ended);
        Binding restored = before.isEmpty() ? noted : Step.placed(noted, resized(before, spec), move.term());
        String message = "The " + move.purpose().verb + " to " + String.join(", ", failed) + " is undone, because "
                + cause + ".";
        return new Step(move.purpose(), Step.Kind.UNDO, restored, failed, "BackingOff", message, null);
    }

    /** Left to the scheduler, a change of scale would send replicas to the very cluster that has failed. */
    private static List<TargetCluster> resized(List<TargetCluster> targets, BindingSpec spec) {
        if (!spec.divided()
                || !Shares.counted(spec)
                || targets.stream().mapToLong(TargetCluster::replicas).sum() == spec.replicas()) {
            return targets;
        }
        var weights = new HashMap<String, Long>();
        targets.stream()
                .filter(target -> target.replicas() > 0)
                .forEach(target -> weights.put(target.name(), (long) target.replicas()));
        if (weights.isEmpty()) {
            return targets;
        }
        return new TreeMap<>(Shares.apportion(
                        spec.replicas(), weights, spec.resource().uid(), Set.of()))
                .entrySet().stream()
                        .filter(share -> share.getValue() > 0)
                        .map(share -> new TargetCluster(share.getKey(), share.getValue()))
                        .toList();
    }

    private static boolean serves(Binding binding, String cluster, List<Work> works) {
        List<Copy> others = Copy.of(
                works.stream().filter(work -> !work.carriesShareOf(binding)).toList());
        return works.stream()
                .filter(work -> work.cluster().equals(cluster) && work.carriesShareOf(binding))
                .flatMap(work -> Copy.of(work).stream())
                .anyMatch(copy -> copy.seen().canReplace(Seen.NOTHING)
                        && others.stream().allMatch(old -> copy.seen().canReplace(old.seen())));
    }

    /** Whether no cluster runs more than the binding gives it. */
    private static boolean hasMadeWay(Binding binding, List<Work> works) {
        BindingSpec spec = binding.spec();
        return works.stream()
                .filter(work -> !work.metadata().terminating())
                .allMatch(work -> spec.target(work.cluster())
                        .map(target -> work.share() <= target.replicas())
                        .orElseGet(() -> spec.deliveredTo().contains(work.cluster())));
    }
}
