package dev.flotilla.feature.failover;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.policy.Failover;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.PurgeMode;
import dev.flotilla.api.policy.Toleration;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.matching.Tolerations;
import dev.flotilla.member.Observations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when a workload begins to leave a cluster. Every clock is read off the hub's objects. */
public final class Evictions {
    static final String TAINT = "TaintUntolerated";
    static final String APPLICATION = EvictionTask.APPLICATION_FAILURE;

    /** After a start the clock goes on from the hub, but not before delivery has had time to see whether the copy recovered. */
    private static final Duration FIRST_LOOK = Duration.ofSeconds(30);

    /** An eviction that is or will be due, unless its cause goes away first. */
    record Cause(String cluster, String reason, String message, Instant dueAt) {}

    /**
     * What comes of evictions that are due.
     *
     * @param evicted the binding with their tasks begun
     * @param obstacle why they cannot start; empty if they can
     */
    public record Attempt(Binding evicted, String obstacle) {}

    private Evictions() {}

    /** Whether a taint of the cluster evicts the workload, now or once its toleration has run out. */
    public static boolean threatens(Binding binding, Cluster cluster) {
        return byTaint(binding, cluster).isPresent();
    }

    /** Leaves those clusters for their taints, as if every toleration had run out. */
    public static Attempt forTaints(
            Binding binding, List<Cluster> left, Instant now, Function<Binding, Optional<String>> obstacleTo) {
        return attempt(
                binding,
                left.stream()
                        .flatMap(cluster -> byTaint(binding, cluster).stream())
                        .toList(),
                now,
                obstacleTo);
    }

    /** @param obstacleTo why the scheduler could not place a binding */
    static Attempt attempt(
            Binding binding, List<Cause> due, Instant now, Function<Binding, Optional<String>> obstacleTo) {
        if (!binding.claimed() || binding.spec().schedulingSuspended()) {
            String why = binding.claimed() ? "scheduling is suspended." : "no policy holds the template.";
            return new Attempt(binding, Obstacles.toStarting(due, why));
        }
        // All at once, or the replicas of one failing cluster could be moved to the next.
        Binding evicted = binding;
        try {
            for (Cause cause : due) {
                evicted = begin(evicted, cause, now);
            }
        } catch (PreservedState.Missing missing) {
            return new Attempt(binding, Obstacles.toStarting(due, missing.getMessage() + "."));
        }
        return new Attempt(
                evicted,
                obstacleTo
                        .apply(evicted)
                        .map(why -> Obstacles.toStarting(due, "there is nowhere else for it to go: " + why))
                        .orElse(""));
    }

    static Optional<Cause> byTaint(Binding binding, Cluster cluster) {
        Placement placement = Objects.requireNonNullElse(binding.spec().placement(), Placement.ANYWHERE);
        return cluster.spec().taints().stream()
                .filter(taint -> taint.effect().equals(Taint.NO_EXECUTE))
                .flatMap(taint -> toleratedUntil(taint, placement)
                        .map(until ->
                                new Cause(cluster.name(), TAINT, "the taint " + taint + " is not tolerated", until))
                        .stream())
                .min(Comparator.comparing(Cause::dueAt));
    }

    /** Empty if the taint is tolerated for ever, or has no date to count from yet. */
    private static Optional<Instant> toleratedUntil(Taint taint, Placement placement) {
        Optional<Toleration> toleration = Tolerations.firstMatch(placement.clusterTolerations(), taint);
        if (toleration.isEmpty()) {
            return Optional.of(Instant.EPOCH);
        }
        Long seconds = toleration.get().tolerationSeconds();
        Instant added = taint.timeAdded();
        return seconds == null || added == null
                ? Optional.empty()
                : Optional.of(added.plusSeconds(Math.max(0, Math.min(seconds, Integer.MAX_VALUE))));
    }

    /**
     * Only time in which the cluster could be seen counts, and only under the present spec.
     *
     * @param contact empty while our probes fail, or its agent's
     */
    static Optional<Cause> byHealth(
            Binding binding, Cluster cluster, Optional<Observations.Contact> contact, Work work) {
        Failover.OfApplication policy = applicationPolicy(binding);
        Instant unhealthy = work.unhealthySince().orElse(null);
        boolean seen = cluster.ready() && contact.isPresent();
        if (policy == null || unhealthy == null || !seen || !work.upToDate() || !work.carriesShareOf(binding)) {
            return Optional.empty();
        }
        int seconds = policy.decisionConditions().tolerationSeconds();
        // The dates are in whole seconds, and the toleration must have passed in full.
        Duration toleration = Duration.ofSeconds(seconds + 1L);
        var earliest = new ArrayList<>(List.of(unhealthy.plus(toleration)));
        Condition.find(cluster.status().conditions(), ClusterStatus.READY)
                .map(Condition::lastTransitionTime)
                .ifPresent(returned -> earliest.add(returned.plus(toleration)));
        contact.ifPresent(unbroken -> earliest.add(unbroken.since()
                .plus(unbroken.first() ? Collections.min(List.of(toleration, FIRST_LOOK)) : toleration)));
        return Optional.of(new Cause(
                cluster.name(), APPLICATION, "unhealthy for more than " + seconds + " s", Collections.max(earliest)));
    }

    /**
     * Whether a copy that is evicted for its health would get its cluster back as the eviction ends. A graceful one
     * keeps the copy until then, so it would still be unhealthy, and be evicted again without end.
     *
     * @param place what the scheduler makes of a binding; empty if it cannot place it
     */
    static boolean isFutile(Binding binding, Cause cause, Instant now, Function<Binding, Optional<Binding>> place) {
        Failover.OfApplication policy = applicationPolicy(binding);
        if (!cause.reason().equals(APPLICATION)
                || policy == null
                || !policy.purgeMode().graceful()) {
            return false;
        }
        try {
            return place.apply(begin(binding, cause, now))
                    .map(evicted -> end(evicted, cause.cluster()))
                    .flatMap(place)
                    .flatMap(ended -> ended.spec().target(cause.cluster()))
                    .isPresent();
        } catch (PreservedState.Missing reportedByTheAttempt) {
            return false;
        }
    }

    static String describeFutile(List<Cause> futile) {
        return Obstacles.toStarting(futile, "its policy would place it there again at once.");
    }

    static Failover.@Nullable OfApplication applicationPolicy(Binding binding) {
        Failover failover = binding.spec().failover();
        return failover == null ? null : failover.application();
    }

    /**
     * The binding with the cluster moved from its targets to its eviction tasks.
     *
     * @throws PreservedState.Missing if the state that must be taken along has not been reported
     */
    static Binding begin(Binding binding, Cause cause, Instant now) {
        BindingSpec spec = binding.spec();
        Failover.OfApplication application = cause.reason().equals(APPLICATION) ? applicationPolicy(binding) : null;
        Failover.OfCluster ofCluster =
                spec.failover() == null ? null : spec.failover().cluster();
        PurgeMode mode = application != null
                ? application.purgeMode()
                : ofCluster != null ? ofCluster.purgeMode() : PurgeMode.GRACEFULLY;
        Failover.StatePreservation preservation = application != null
                ? application.statePreservation()
                : ofCluster != null ? ofCluster.statePreservation() : null;
        String producer = application == null
                ? "TaintManager"
                : (binding.key().namespaced() ? "" : "cluster-") + "resource-binding-application-failover-controller";
        int share = spec.target(cause.cluster()).map(TargetCluster::replicas).orElse(0);
        Map<String, String> state =
                preservation == null ? Map.of() : PreservedState.of(preservation, binding, cause.cluster());
        var task = new EvictionTask(
                cause.cluster(),
                mode,
                share > 0 ? share : null,
                cause.reason(),
                cause.message(),
                producer,
                application != null && mode.graceful() ? application.gracePeriodSeconds() : null,
                mode == PurgeMode.NEVER ? true : null,
                state,
                now,
                state.isEmpty()
                        ? List.of()
                        : spec.clusters().stream().map(TargetCluster::name).toList());
        return binding.withSpec(spec.withClusters(spec.clusters().stream()
                        .filter(target -> !target.name().equals(cause.cluster()))
                        .toList())
                .withGracefulEvictionTasks(Stream.concat(without(spec, cause.cluster()).stream(), Stream.of(task))
                        .toList()));
    }

    /** The binding with the task undone: its cluster is a target again. */
    static Binding cancel(Binding binding, EvictionTask task) {
        BindingSpec spec = binding.spec();
        var target = new TargetCluster(task.fromCluster(), Objects.requireNonNullElse(task.replicas(), 0));
        return binding.withSpec(spec.withGracefulEvictionTasks(without(spec, task.fromCluster()))
                .withClusters(
                        spec.target(target.name()).isPresent()
                                ? spec.clusters()
                                : Stream.concat(spec.clusters().stream(), Stream.of(target))
                                        .toList()));
    }

    /** The binding without its task for that cluster. */
    static Binding end(Binding binding, String cluster) {
        return binding.withSpec(binding.spec().withGracefulEvictionTasks(without(binding.spec(), cluster)));
    }

    private static List<EvictionTask> without(BindingSpec spec, String cluster) {
        return spec.gracefulEvictionTasks().stream()
                .filter(task -> !task.fromCluster().equals(cluster))
                .toList();
    }
}
