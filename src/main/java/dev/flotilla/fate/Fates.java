package dev.flotilla.fate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.fate.Fate.Cause;
import dev.flotilla.fate.Fate.Reason;
import dev.flotilla.fate.Fate.Spared;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Decides the {@link Fate} of every copy of one object. */
public final class Fates {
    private final Situation situation;
    private final Situation.Facts facts;
    private final @Nullable Binding binding;
    private final Map<String, Copy> copies = new HashMap<>();
    private final NavigableMap<String, Fate> fates = new TreeMap<>();
    private final boolean writesLand;

    private Fates(Situation situation, boolean writesLand) {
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
        return new Fates(situation, false).decide();
    }

    /** What it comes to, once all that can be written has been. */
    public static NavigableMap<String, Fate> settled(Situation situation) {
        return new Fates(situation, true).decide();
    }

    /**
     * The last word, which only the member can give.
     *
     * @param occupied whether deleting the copy would delete anything there but our withdrawn copies
     */
    public static Fate inMember(Fate fate, BooleanSupplier occupied) {
        return fate instanceof Fate.Delete delete && occupied.getAsBoolean()
                ? new Fate.Release(delete.cause(), Spared.IN_USE)
                : fate;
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
        if (binding != null) {
            decideWanted(binding);
        }
        for (String name : situation.everywhere()) {
            staying(name).ifPresent(cluster -> fates.computeIfAbsent(name, ignored -> written(cluster)));
        }
        List<Copy> unwanted = copies.values().stream()
                .filter(copy -> !fates.containsKey(copy.cluster()))
                .toList();
        boolean replaced = binding == null || unwanted.isEmpty() || isReplaced(binding);
        unwanted.forEach(copy -> fates.put(copy.cluster(), ofUnwanted(copy, replaced)));
        return fates;
    }

    private void decideWanted(Binding bound) {
        BindingSpec spec = bound.spec();
        SortedSet<String> wanted = spec.deliveredTo();
        Unstructured template = situation.template();
        Optional<Fate> ofAll = template == null || !bound.follows(template)
                ? Optional.of(new Fate.Hold(Reason.OUTDATED_BINDING))
                : awaitedPurge(spec, wanted)
                        .map(cluster -> new Fate.Hold(Reason.AWAITS_PURGE, "the one in " + cluster));
        for (String name : wanted) {
            staying(name).ifPresent(cluster -> {
                Fate fate = ofAll.orElseGet(() -> written(cluster));
                boolean suspended = fate instanceof Fate.Write && spec.dispatchSuspendedOn(name);
                fates.put(name, suspended ? new Fate.Hold(Reason.SUSPENDED) : fate);
            });
        }
        for (EvictionTask task : spec.gracefulEvictionTasks()) {
            if (task.keepsCopy() && staying(task.fromCluster()).isPresent()) {
                fates.putIfAbsent(task.fromCluster(), new Fate.Hold(Reason.EVICTING));
            }
        }
    }

    private Fate written(Cluster cluster) {
        return facts.renderFailure(cluster)
                .<Fate>map(why -> new Fate.Hold(Reason.RENDER_FAILED, why))
                .orElse(new Fate.Write());
    }

    private Optional<String> awaitedPurge(BindingSpec spec, Set<String> wanted) {
        return spec.gracefulEvictionTasks().stream()
                .filter(task -> !task.keepsCopy())
                .map(EvictionTask::fromCluster)
                .filter(name -> copies.containsKey(name) && !wanted.contains(name))
                // A CRD or a Namespace runs nothing, and may be held for what it holds.
                .filter(name -> !Containers.isContainer(spec.resource().id()))
                .filter(name -> !writesLand || spec.dispatchSuspendedOn(name))
                // Waiting for a cluster that is down would keep the workload down with it.
                .filter(name -> facts.cluster(name).filter(Cluster::ready).isPresent())
                .findFirst();
    }

    /** Whether every cluster that is to have the object has been given its share. */
    private boolean isReplaced(Binding bound) {
        Map<String, Integer> shares = bound.spec().shares();
        return bound.spec().deliveredTo().stream().filter(fates::containsKey).allMatch(name -> {
            Copy copy = copies.get(name);
            return (writesLand && Objects.requireNonNull(fates.get(name)).isRendered())
                    || (copy != null && !copy.withdrawn() && copy.share() == shares.getOrDefault(name, 0));
        });
    }

    private Fate ofUnwanted(Copy copy, boolean replaced) {
        if (staying(copy.cluster()).isEmpty()) {
            return leaving(copy, Cause.CLUSTER_REMOVED);
        }
        if (!copy.bound()) {
            return copy.withdrawn() ? leaving(copy, Cause.WORK_DELETED) : new Fate.Hold(Reason.NOT_TAKEN_BACK);
        }
        if (binding == null) {
            return ofUnbound(copy);
        }
        if (binding.spec().dispatchSuspendedOn(copy.cluster())) {
            return new Fate.Hold(Reason.SUSPENDED_DEPARTURE);
        }
        if (binding.spec().evictionFrom(copy.cluster()).isPresent()) {
            return leaving(copy, Cause.EVICTED);
        }
        // Deleting its Work is how a person overrules the wait.
        return replaced || copy.withdrawn()
                ? leaving(copy, Cause.UNSCHEDULED)
                : new Fate.Hold(Reason.AWAITS_REPLACEMENT);
    }

    /** A binding that was deleted by accident is made again, and adopts the copies. */
    private Fate ofUnbound(Copy copy) {
        Unstructured template = situation.template();
        if (template == null || template.metadata().terminating()) {
            return leaving(copy, Cause.TEMPLATE_DELETED);
        }
        // A lazy policy that still waits for the template's next change makes none.
        boolean governed = Claim.on(template.metadata()).isPresent()
                && !template.metadata().annotation(Annotations.DEFERRED_DIGEST).equals(template.digest());
        return governed || facts.isDependency()
                ? new Fate.Hold(Reason.AWAITS_BINDING)
                : leaving(copy, Cause.BINDING_DELETED);
    }

    private Fate leaving(Copy copy, Cause cause) {
        if (preserves(situation.binding(), copy)) {
            return new Fate.Release(cause, Spared.PRESERVED);
        }
        List<Copy> inside = Containers.isContainer(copy.object()) ? facts.inside(copy) : List.of();
        if (inside.isEmpty()) {
            return new Fate.Delete(cause);
        }
        // Those that are leaving may yet be left in place. A Namespace's Work cannot wait for the others: its owner is
        // gone.
        boolean waits = cause == Cause.CLUSTER_REMOVED
                || !copy.object().gvk().equals(Kinds.NAMESPACE.gvk())
                || inside.stream().anyMatch(Copy::withdrawn);
        return waits
                ? new Fate.Hold(Reason.IN_USE, inside.size() + " of them")
                : new Fate.Release(cause, Spared.IN_USE);
    }

    private Optional<Cluster> staying(String name) {
        return facts.cluster(name).filter(cluster -> !cluster.metadata().terminating());
    }
}
