package dev.flotilla.fate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.matching.Shares;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The difference between a binding and its copies, and who must wait for whom while it is made up. */
final class Move {
    private final Binding binding;
    private final BindingSpec spec;
    private final Map<String, Copy> copies;
    private final Situation.Facts facts;
    private final Predicate<String> lands;
    private final Map<String, Integer> shares;
    private final SortedSet<String> growing = new TreeSet<>();

    /** @param lands whether to take a cluster's next write as made, and its copy as healthy */
    Move(Binding binding, Map<String, Copy> copies, Situation.Facts facts, Predicate<String> lands) {
        this.binding = binding;
        this.spec = binding.spec();
        this.copies = copies;
        this.facts = facts;
        this.lands = lands;
        this.shares = spec.shares();
        shares.keySet()
                .removeIf(name -> facts.cluster(name)
                        .filter(cluster -> !cluster.metadata().terminating())
                        .isEmpty());
        shares.forEach((name, share) -> {
            Copy copy = copies.get(name);
            boolean lacking = copy == null || copy.withdrawn() || (copy.share() >= 0 && copy.share() < share);
            if ((share > 0 || !Shares.counted(spec)) && lacking) {
                growing.add(name);
            }
        });
    }

    /** The clusters that have yet to be given a copy, or more replicas. */
    SortedSet<String> growing() {
        return growing;
    }

    /** Whether replicas of a cluster that keeps a share may be on their way elsewhere. */
    boolean shrinks(Copy copy) {
        return spec.divided()
                && !copy.withdrawn()
                && copy.share() > shares.getOrDefault(copy.cluster(), Integer.MAX_VALUE);
    }

    /** Whether the binding has room for all of it without the clusters that are being removed. */
    boolean isComplete() {
        if (Shares.counted(spec) && (spec.divided() || spec.replicas() == 0)) {
            return shares.values().stream().mapToLong(Integer::longValue).sum() == spec.replicas();
        }
        return !shares.isEmpty();
    }

    /** Whether a copy must stop before its replacement starts. */
    boolean stopsFirst(Copy copy) {
        return stopsFirst(spec, copy);
    }

    static boolean stopsFirst(BindingSpec spec, Copy copy) {
        return Drain.mayRunPods(copy.object().gvk())
                && spec.evictionFrom(copy.cluster())
                        .map(task -> !task.keepsCopy())
                        .orElse(spec.purgesDirectly());
    }

    /** A copy that must stop first, and is not known to have. */
    Optional<Copy> stillRunning(Predicate<Copy> aboutToStop) {
        Set<String> wanted = growing.isEmpty() ? Set.of() : spec.deliveredTo();
        return copies.values().stream()
                .filter(copy -> !growing.isEmpty() && stopsFirst(copy) && !growing.contains(copy.cluster()))
                .filter(copy -> !wanted.contains(copy.cluster()) || shrinks(copy) || isAtZero(copy))
                .filter(copy -> !(isAtZero(copy) && copy.seen().runsNothing()) && !aboutToStop.test(copy))
                .filter(copy -> facts.cluster(copy.cluster())
                        .filter(cluster -> !cluster.fenced())
                        .isPresent())
                .min(Comparator.comparing(Copy::cluster));
    }

    /** The clusters whose growth a healthy copy waits for. */
    List<String> awaitedBy(Copy old) {
        if (!serves(old) || stopsFirst(old)) {
            return List.of();
        }
        var grown = new TreeSet<>(growing);
        Optional.ofNullable(old.handover()).ifPresent(handover -> grown.addAll(handover.to()));
        grown.retainAll(shares.keySet());
        return unready(grown, old);
    }

    /** The same for a copy whose cluster is being removed: as in an eviction, all that remain count. */
    List<String> awaitedByRemoved(Copy old) {
        return stopsFirst(old) || isAtZero(old) ? List.of() : unready(new TreeSet<>(shares.keySet()), old);
    }

    boolean isAtZero(Copy copy) {
        return copy.share() == 0 && Shares.counted(spec);
    }

    private boolean serves(Copy copy) {
        return (copy.seen().healthy() || isFailback()) && !isAtZero(copy);
    }

    private List<String> unready(SortedSet<String> clusters, Copy old) {
        boolean needsHealth = serves(old) && !hasRunOut(old.handover());
        return clusters.stream()
                .filter(name -> !name.equals(old.cluster()))
                .filter(name -> growing.contains(name) ? !lands.test(name) : !isReady(name, old, needsHealth))
                .toList();
    }

    private boolean isReady(String name, Copy old, boolean needsHealth) {
        Copy copy = copies.get(name);
        return copy == null
                || isAtZero(copy)
                || (facts.cluster(name).filter(Cluster::ready).isPresent()
                        && (needsHealth
                                ? copy.seen().canReplace(old.seen())
                                : copy.seen().applied()));
    }

    /** Nobody asked for such a move, so it may cost no ready replica. If it does not get there, it is undone. */
    private boolean isFailback() {
        return !binding.metadata().annotation(Annotations.RETURNING).isEmpty();
    }

    private boolean hasRunOut(@Nullable Handover handover) {
        return handover != null
                && !isFailback()
                && binding.writtenGracePeriod()
                        .filter(limit -> !handover.since().plus(limit).isAfter(facts.now()))
                        .isPresent();
    }
}
