package dev.flotilla.fate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.fate.Fate.Cause;
import dev.flotilla.fate.Fate.Reason;
import dev.flotilla.fate.Fate.Spared;
import dev.flotilla.matching.Shares;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Decides the {@link Fate} of every copy of one object. */
public final class Fates {

    private final Situation situation;
    private final Situation.Facts facts;
    private final @Nullable Binding binding;
    private final Map<String, Copy> copies = new HashMap<>();
    private final NavigableMap<String, Fate> fates = new TreeMap<>();
    private final boolean writesLand;
    private final Optional<JobRuns> runs;
    private @Nullable Boolean replaced;

    private Fates(Situation situation, Optional<JobRuns> runs, boolean writesLand) {
        this.runs = runs;
        this.situation = situation;
        this.facts = situation.facts();
        Binding given = situation.binding();
        this.binding = given == null || given.metadata().terminating() ? null : given;
        this.writesLand = writesLand;
        situation
                .copies()
                .forEach(copy -> copies.merge(copy.cluster(), copy, (one, other) -> one.withdrawn() ? other : one));
    }

    /** What is to be done now, for each cluster that has a copy or is to get one. */
    public static NavigableMap<String, Fate> now(Situation situation) {
        return now(
                situation,
                JobRuns.now(situation.template(), situation.binding(), situation.copies(), situation.facts()::cluster));
    }

    /** The same, for a caller that has that situation's {@link JobRuns#now} already. */
    public static NavigableMap<String, Fate> now(Situation situation, Optional<JobRuns> runs) {
        return new Fates(situation, runs, false).decide();
    }

    /** What it comes to, once all that can be written has been and has turned healthy. */
    public static NavigableMap<String, Fate> settled(Situation situation) {
        Optional<JobRuns> runs = JobRuns.settled(
                situation.template(), situation.binding(), situation.copies(), situation.facts()::cluster);
        return new Fates(situation, runs, true).decide();
    }

    /**
     * The last word, which only the member can give.
     *
     * @param occupied whether deleting the object would delete anything there but our withdrawn copies
     */
    public static Fate inMember(Fate fate, ObjectNode object, BooleanSupplier occupied) {
        if (!(fate instanceof Fate.Delete delete)) {
            return fate;
        }
        if (!delete.cause().isAskedFor() && Disks.goWith(object)) {
            return new Fate.Release(delete.cause(), Spared.HOLDS_DATA);
        }
        return occupied.getAsBoolean() ? new Fate.Release(delete.cause(), Spared.IN_USE) : fate;
    }

    /** Whether a copy is to be left behind when it goes. Its Work must say so, for when the binding has gone. */
    public static boolean preserves(@Nullable Binding binding, Copy copy) {
        if (binding == null) {
            return copy.preserved();
        }
        // A dependency's binding forgets a workload that has left, whose preserved copy may still need it.
        return Boolean.TRUE.equals(binding.spec().preserveResourcesOnDeletion())
                || (binding.spec().placement() == null && copy.preserved());
    }

    private NavigableMap<String, Fate> decide() {
        Move move = binding == null || copies.isEmpty() ? null : new Move(binding, copies, facts, this::lands);
        if (binding != null) {
            decideWanted(binding.spec());
        }
        for (String name : situation.everywhere()) {
            staying(name).ifPresent(cluster -> fates.computeIfAbsent(name, ignored -> written(cluster)));
        }
        if (move != null) {
            putInOrder(move);
        }
        var unwanted = new HashMap<String, Fate>();
        copies.values().stream()
                .filter(copy -> !fates.containsKey(copy.cluster()))
                .forEach(copy -> unwanted.put(
                        copy.cluster(),
                        binding == null || move == null || !copy.bound()
                                ? ofUnbound(copy)
                                : ofUnwanted(copy, binding, move)));
        fates.putAll(unwanted);
        Unstructured template = situation.template();
        if (binding != null && template != null && JobRuns.isJob(template.gvk())) {
            new JobFates(this, facts, copies).overrule(fates, template, binding, runs);
        }
        return fates;
    }

    private void decideWanted(BindingSpec spec) {
        for (String name : spec.deliveredTo()) {
            staying(name)
                    .ifPresent(cluster -> fates.put(
                            name,
                            following(
                                    cluster,
                                    spec.dispatchSuspendedOn(name)
                                            ? new Fate.Hold(Reason.SUSPENDED)
                                            : new Fate.Write())));
        }
        for (EvictionTask task : spec.gracefulEvictionTasks()) {
            if (task.keepsCopy() && staying(task.fromCluster()).isPresent()) {
                fates.putIfAbsent(task.fromCluster(), new Fate.Hold(Reason.EVICTING));
            }
        }
    }

    /** A fate under which the Work follows the template, unless something keeps it from that. */
    Fate following(Cluster cluster, Fate fate) {
        Unstructured template = situation.template();
        if (template == null || binding == null || !binding.follows(template)) {
            return new Fate.Hold(Reason.OUTDATED_BINDING);
        }
        Fate written = written(cluster);
        return written instanceof Fate.Write ? fate : written;
    }

    private Fate written(Cluster cluster) {
        return facts.renderFailure(cluster)
                .<Fate>map(why -> new Fate.Hold(Reason.RENDER_FAILED, why))
                .orElse(new Fate.Write());
    }

    /** Holds the shares that grow for a copy that must stop first, and those that shrink for the ones that grow. */
    private void putInOrder(Move move) {
        move.stillRunning(copy ->
                        writesLand && canStop(copy) && move.growing().stream().allMatch(this::lands))
                .ifPresent(old -> {
                    boolean reachable =
                            facts.cluster(old.cluster()).filter(Cluster::ready).isPresent();
                    var hold = new Fate.Hold(
                            Reason.AWAITS_PURGE,
                            "the one in " + old.cluster()
                                    + (reachable
                                            ? ""
                                            : ", which cannot be reached; if it runs nothing, remove that Cluster or give it the taint "
                                                    + Taint.OUT_OF_SERVICE));
                    move.growing()
                            .forEach(name ->
                                    fates.computeIfPresent(name, (ignored, fate) -> fate.isRendered() ? hold : fate));
                });
        for (Copy copy : copies.values()) {
            List<String> awaited = fates.get(copy.cluster()) instanceof Fate.Write && move.shrinks(copy)
                    ? move.awaitedBy(copy)
                    : List.of();
            if (!awaited.isEmpty()) {
                fates.put(copy.cluster(), Fate.Hold.awaiting(awaited));
            }
        }
    }

    private boolean lands(String cluster) {
        return writesLand && fates.get(cluster) instanceof Fate.Write;
    }

    private boolean canStop(Copy copy) {
        return binding != null
                && !binding.spec().dispatchSuspendedOn(copy.cluster())
                && !isProtected()
                && facts.cluster(copy.cluster())
                        .filter(cluster ->
                                cluster.ready() || cluster.status().conditions().isEmpty())
                        .isPresent();
    }

    /** Whether every cluster that is to have the object has been given its share, or waits only for its turn. */
    private boolean isReplaced(BindingSpec spec) {
        if (replaced == null) {
            Map<String, Integer> shares = spec.shares();
            replaced = spec.deliveredTo().stream().filter(fates::containsKey).allMatch(name -> {
                Copy copy = copies.get(name);
                Fate fate = Objects.requireNonNull(fates.get(name));
                return (writesLand && fate.isRendered())
                        || (fate.isHeldFor(Reason.AWAITS_PURGE) && !spec.dispatchSuspendedOn(name))
                        || (copy != null && !copy.withdrawn() && copy.share() >= shares.getOrDefault(name, 0));
            });
        }
        return replaced;
    }

    private Fate ofUnwanted(Copy copy, Binding bound, Move move) {
        BindingSpec spec = bound.spec();
        Cluster cluster = facts.cluster(copy.cluster()).orElse(null);
        if (cluster == null) {
            return leaving(copy, Cause.CLUSTER_REMOVED);
        }
        boolean removed = cluster.metadata().terminating();
        Optional<Fate> stranded = removed ? stranded(copy, cluster, bound, move) : Optional.empty();
        if (stranded.isPresent()) {
            return stranded.get();
        }
        if (spec.dispatchSuspendedOn(copy.cluster())) {
            return new Fate.Hold(Reason.SUSPENDED_DEPARTURE);
        }
        boolean evicted = spec.evictionFrom(copy.cluster()).isPresent();
        Fate end = leaving(copy, removed ? Cause.CLUSTER_REMOVED : evicted ? Cause.EVICTED : Cause.UNSCHEDULED);
        // Deleting its Work is how a person overrules a wait.
        if (copy.withdrawn() || !(end.leaves() || (end.isRendered() && !move.isAtZero(copy)))) {
            return end;
        }
        if (!evicted || removed) {
            List<String> awaited = removed ? move.awaitedByRemoved(copy) : move.awaitedBy(copy);
            if (!awaited.isEmpty() || !isReplaced(spec)) {
                return Fate.Hold.awaiting(awaited);
            }
        }
        return end.leaves() && surroundsWorkload(copy, cluster, spec, move)
                ? following(cluster, new Fate.Hold(Reason.SURROUNDS))
                : end;
    }

    private boolean surroundsWorkload(Copy copy, Cluster cluster, BindingSpec spec, Move move) {
        return cluster.draining()
                && spec.placement() != null
                && !Shares.counted(spec)
                && Drain.goesLate(copy)
                && !move.stopsFirst(copy)
                && facts.beside(copy).anyMatch(other -> Drain.outlasts(copy, other));
    }

    /** The fate of a copy in a cluster that is being removed, unless a drain can take it. */
    private Optional<Fate> stranded(Copy copy, Cluster cluster, Binding bound, Move move) {
        BindingSpec spec = bound.spec();
        boolean movable = cluster.ready()
                && !(copy.withdrawn() && facts.isAbandoned(cluster))
                && !spec.dispatchSuspendedOn(cluster.name())
                && (spec.placement() == null || (bound.claimed() && bound.oursToSchedule()));
        if (movable && spec.target(cluster.name()).isPresent()) {
            return Optional.of(staysBehind(copy, Reason.AWAITS_REPLACEMENT));
        }
        if (!movable || (spec.placement() != null && !move.isComplete())) {
            return Optional.of(staysBehind(copy, Reason.STRANDED));
        }
        return Optional.of(staysBehind(copy, Reason.NEEDED))
                .filter(ignored -> spec.deliveredTo().contains(cluster.name()));
    }

    private Fate staysBehind(Copy copy, Reason meanwhile) {
        if (!copy.withdrawn()) {
            return new Fate.Hold(meanwhile);
        }
        return new Fate.Release(
                Cause.CLUSTER_REMOVED, preserves(situation.binding(), copy) ? Spared.PRESERVED : Spared.STRANDED);
    }

    /** A binding that was deleted by accident is made again, and adopts the copies. */
    private Fate ofUnbound(Copy copy) {
        Optional<Cluster> cluster = facts.cluster(copy.cluster());
        boolean removed = staying(copy.cluster()).isEmpty();
        if (cluster.isEmpty() || (removed && !copy.bound())) {
            return leaving(copy, Cause.CLUSTER_REMOVED);
        }
        if (!copy.bound()) {
            return copy.withdrawn() ? leaving(copy, Cause.WORK_DELETED) : new Fate.Hold(Reason.NOT_TAKEN_BACK);
        }
        Unstructured template = situation.template();
        if (template == null || template.metadata().terminating()) {
            return leaving(copy, Cause.TEMPLATE_DELETED);
        }
        // A lazy policy that still waits for the template's next change makes none.
        boolean governed = Claim.on(template.metadata()).isPresent()
                && !template.metadata().annotation(Annotations.DEFERRED_DIGEST).equals(template.digest());
        if (!governed && !facts.isDependency()) {
            return leaving(copy, Cause.BINDING_DELETED);
        }
        return removed ? staysBehind(copy, Reason.AWAITS_BINDING) : new Fate.Hold(Reason.AWAITS_BINDING);
    }

    Fate leaving(Copy copy, Cause cause) {
        if (preserves(situation.binding(), copy)) {
            return new Fate.Release(cause, Spared.PRESERVED);
        }
        Optional<Fate> spared = cause.isAskedFor() && !isProtected() ? Optional.empty() : spared(copy, cause);
        if (spared.isPresent()) {
            return spared.get();
        }
        List<Copy> inside = Containers.isContainer(copy.object()) ? facts.inside(copy) : List.of();
        if (inside.isEmpty()) {
            return new Fate.Delete(cause, binding != null && Move.stopsFirst(binding.spec(), copy));
        }
        // Those that are leaving may yet be left in place. A Namespace's Work cannot wait for the others once its
        // owner is gone.
        boolean waits = cause == Cause.CLUSTER_REMOVED
                || !copy.object().gvk().equals(Kinds.NAMESPACE.gvk())
                || (binding != null && !copy.withdrawn())
                || inside.stream().anyMatch(other -> other.withdrawn() || facts.awaitsBudget(other));
        return waits
                ? new Fate.Hold(Reason.IN_USE, inside.size() + " of them")
                : new Fate.Release(cause, Spared.IN_USE);
    }

    /** What must not go stays managed for as long as it has a binding and a Work. */
    private Optional<Fate> spared(Copy copy, Cause cause) {
        Optional<Cluster> managedIn =
                facts.cluster(copy.cluster()).filter(ignored -> binding != null && !copy.withdrawn());
        if (isProtected()) {
            return Optional.of(
                    managedIn.isPresent()
                            ? new Fate.Hold(Reason.PROTECTED)
                            : new Fate.Release(cause, Spared.PROTECTED));
        }
        if (Disks.isBound(copy.object(), copy.seen())) {
            return Optional.of(
                    managedIn.isPresent()
                            ? new Fate.Hold(Reason.HOLDS_DATA)
                            : new Fate.Release(cause, Spared.HOLDS_DATA));
        }
        Unstructured template = situation.template();
        return managedIn
                .filter(ignored -> template != null && Disks.makesClaims(template.tree()))
                .map(cluster -> following(cluster, new Fate.Hold(Reason.PARKED)));
    }

    private boolean isProtected() {
        Unstructured template = situation.template();
        return template != null
                && !template.metadata().terminating()
                && template.metadata().label(Labels.DELETION_PROTECTED).equals("Always");
    }

    Optional<Cluster> staying(String name) {
        return facts.cluster(name).filter(cluster -> !cluster.metadata().terminating());
    }
}
