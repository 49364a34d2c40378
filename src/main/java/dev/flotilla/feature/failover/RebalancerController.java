package dev.flotilla.feature.failover;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.Rebalancer;
import dev.flotilla.api.policy.Rebalancer.ObservedWorkload;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.scheduler.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;

/** Carries out WorkloadRebalancers: each listed workload is placed afresh, once. */
public final class RebalancerController {
    private static final String SUCCESSFUL = "Successful";

    private final Hub hub;
    private final Scheduler scheduler;
    private final Store<Rebalancer> rebalancers;
    private final WorkQueue<Key> queue;

    public RebalancerController(Hub hub, Scheduler scheduler) {
        this.hub = hub;
        this.scheduler = scheduler;
        this.rebalancers = hub.store(Rebalancer.class, Kinds.REBALANCER);
        this.queue = hub.dispatcher().queue("rebalancer", this::reconcile);
        rebalancers.onChange(change -> queue.add(change.latest().key(), change.lane()));
    }

    private void reconcile(Key key) {
        Rebalancer rebalancer = rebalancers
                .find(key)
                .filter(found -> !found.metadata().terminating())
                .orElse(null);
        if (rebalancer == null) {
            return;
        }
        if (rebalancer.status().observedGeneration() != rebalancer.metadata().generation()
                || rebalancer.status().finishTime() == null) {
            rebalancers.updateStatus(
                    rebalancer, new Rebalancer(rebalancer.metadata(), rebalancer.spec(), carryOut(rebalancer)));
            return;
        }
        Integer timeToLive = rebalancer.spec().ttlSecondsAfterFinished();
        if (timeToLive != null) {
            Duration left = Duration.between(
                    hub.clock().instant(), rebalancer.status().finishTime().plusSeconds(timeToLive));
            if (left.isNegative() || left.isZero()) {
                rebalancers.delete(rebalancer);
            } else {
                queue.addAfter(key, left, Lane.STATUS);
            }
        }
    }

    private Rebalancer.Status carryOut(Rebalancer rebalancer) {
        var results = new TreeMap<ObjectId, ObservedWorkload>();
        for (ObservedWorkload earlier : rebalancer.status().observedWorkloads()) {
            if (earlier.result().equals(SUCCESSFUL)
                    || (!earlier.result().isEmpty()
                            && rebalancer.spec().workloads().contains(earlier.workload()))) {
                results.put(earlier.workload(), earlier);
            }
        }
        Instant finished = rebalancer.status().finishTime();
        for (ObjectId workload : rebalancer.spec().workloads()) {
            if (!results.containsKey(workload)) {
                results.put(
                        workload,
                        reschedule(
                                workload,
                                Objects.requireNonNullElseGet(
                                        rebalancer.metadata().creationTimestamp(), hub::now)));
                finished = null;
            }
        }
        return new Rebalancer.Status(
                List.copyOf(results.values()),
                rebalancer.metadata().generation(),
                Objects.requireNonNullElseGet(finished, hub::now));
    }

    private ObservedWorkload reschedule(ObjectId workload, Instant askedAt) {
        Binding binding = hub.bindingOf(workload)
                .flatMap(found -> hub.bindingStatus().view(found.key()))
                .orElse(null);
        if (binding == null) {
            return new ObservedWorkload(workload, "Failed", "ReferencedBindingNotFound");
        }
        Instant trigger = Collections.max(
                List.of(askedAt, Objects.requireNonNullElse(binding.spec().rescheduleTriggeredAt(), askedAt)));
        // Decided as if last scheduled before the request, since one in the same second or later would otherwise mask
        // it.
        scheduler.write(
                binding,
                new Binding(
                        binding.metadata(),
                        binding.spec().withRescheduleTriggeredAt(trigger),
                        binding.status().withLastScheduledTime(trigger.minusSeconds(1))));
        return new ObservedWorkload(workload, SUCCESSFUL, "");
    }
}
