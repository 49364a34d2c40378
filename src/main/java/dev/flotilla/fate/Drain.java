package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.work.Work;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides in which order copies leave a cluster that is drained, and when the drain of a removed one is over. */
public final class Drain {
    private static final Set<String> SCALED_KINDS =
            Set.of("Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "ReplicationController.");
    private static final Set<String> UNSCALED_KINDS = Set.of("DaemonSet.apps", "CronJob.batch", "Job.batch", "Pod.");

    /** Each stays in its namespace for as long as an earlier one does. */
    private enum Turn {
        WORKLOAD,
        /** It may be a database or a network rule. */
        CUSTOM_KIND,
        RUNS_NO_PODS
    }

    private Drain() {}

    /** False only for those of Kubernetes' own kinds that certainly do not. */
    public static boolean mayRunPods(Gvk kind) {
        boolean builtIn = !kind.group().contains(".") || kind.group().endsWith(".k8s.io");
        return !builtIn || isWorkload(kind);
    }

    /** Whether a copy must stay for as long as another does, which is in its namespace if it has one. */
    public static boolean outlasts(Copy copy, Copy other) {
        return other.bound() && turnOf(other).compareTo(turnOf(copy)) < 0;
    }

    /** Works in the order in which none loses what it needs if each is dropped in turn: workloads come last. */
    public static List<Work> workloadsLast(List<Work> works) {
        return works.stream()
                .sorted(Comparator.comparing((Work work) -> Copy.of(work).stream()
                                .map(Drain::turnOf)
                                .min(Comparator.naturalOrder())
                                .orElse(Turn.RUNS_NO_PODS))
                        .reversed())
                .toList();
    }

    /** Whether a copy ever waits for others. */
    static boolean goesLate(Copy copy) {
        return turnOf(copy) != Turn.WORKLOAD && !isWorkload(copy.object().gvk());
    }

    /** Whether all that is left of a cluster's Works is what cannot be moved, and what stays for its sake. */
    public static boolean isOver(List<Work> works) {
        List<Work> bound =
                works.stream().filter(work -> work.binding().isPresent()).toList();
        List<Copy> kept = Copy.of(bound.stream().filter(Drain::isKept).toList());
        Set<String> occupied = kept.stream()
                .filter(copy -> mayRunPods(copy.object().gvk()))
                .map(copy -> copy.object().namespace())
                .collect(Collectors.toSet());
        Predicate<Copy> excused = copy -> goesLate(copy)
                && (copy.object().key().namespaced()
                        ? occupied.contains(copy.object().namespace())
                        : !occupied.isEmpty() || (Containers.isContainer(copy.object()) && !kept.isEmpty()));
        return bound.stream()
                .allMatch(work -> !work.metadata().terminating()
                        && (isKept(work) || Copy.of(work).stream().allMatch(excused)));
    }

    /** One that stays at zero counts only once the member has been told. */
    private static boolean isKept(Work work) {
        String why = work.metadata().annotation(Annotations.KEPT);
        return !why.isEmpty() && (!why.equals(Fate.Reason.PARKED.label()) || work.upToDate());
    }

    private static boolean isWorkload(Gvk kind) {
        return SCALED_KINDS.contains(kind.groupKind()) || UNSCALED_KINDS.contains(kind.groupKind());
    }

    private static Turn turnOf(Copy copy) {
        Gvk kind = copy.object().gvk();
        if (copy.share() > 0 || UNSCALED_KINDS.contains(kind.groupKind())) {
            return Turn.WORKLOAD;
        }
        if (SCALED_KINDS.contains(kind.groupKind())) {
            return copy.share() == 0 ? Turn.RUNS_NO_PODS : Turn.WORKLOAD;
        }
        return mayRunPods(kind) ? Turn.CUSTOM_KIND : Turn.RUNS_NO_PODS;
    }
}
