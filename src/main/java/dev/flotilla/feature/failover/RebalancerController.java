package dev.flotilla.feature.failover;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.policy.Rebalancer;
import dev.flotilla.api.policy.Rebalancer.ObservedWorkload;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.scheduler.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;

/** Carries out WorkloadRebalancers: each listed workload is placed afresh, once. */
public final class RebalancerController implements Controller {
    private static final String SUCCESSFUL = "Successful";

    private final Bindings bindings;
    private final InstantSource clock;

    private final Scheduler scheduler;
    private final Store<Rebalancer> rebalancers;
    private final WorkQueue<Key> queue;

    public RebalancerController(
            Bindings bindings,
            InstantSource clock,
            ApiServer hub,
            InformerRegistry registry,
            Dispatcher dispatcher,
            Scheduler scheduler) {
        this.bindings = bindings;
        this.clock = clock;

        this.scheduler = scheduler;
        this.rebalancers = new Store<>(hub, registry, Rebalancer.class, Kinds.REBALANCER);
        this.queue = dispatcher.queue("rebalancer", this::reconcile);
    }

    @Override
    public void watch() {
        rebalancers.onChange(change -> queue.add(change.latest().key(), change.lane()));
    }

    private void reconcile(Key key, Run run) {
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
                    rebalancer,
                    new Rebalancer(rebalancer.metadata(), rebalancer.spec(), carryOut(rebalancer, run)),
                    run);
            return;
        }
        Integer timeToLive = rebalancer.spec().ttlSecondsAfterFinished();
        if (timeToLive != null) {
            Duration left = Duration.between(
                    clock.instant(), rebalancer.status().finishTime().plusSeconds(timeToLive));
            if (left.isNegative() || left.isZero()) {
                rebalancers.delete(rebalancer, run);
            } else {
                queue.addAfter(key, left, Lane.STATUS);
            }
        }
    }

    private Rebalancer.Status carryOut(Rebalancer rebalancer, Run run) {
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
                                        rebalancer.metadata().creationTimestamp(), () -> Timestamps.now(clock)),
                                run));
                finished = null;
            }
        }
        return new Rebalancer.Status(
                List.copyOf(results.values()),
                rebalancer.metadata().generation(),
                Objects.requireNonNullElseGet(finished, () -> Timestamps.now(clock)));
    }

    private ObservedWorkload reschedule(ObjectId workload, Instant askedAt, Run run) {
        Binding binding = bindings.of(workload)
                .flatMap(found -> bindings.status().view(found.key()))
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
                        binding.status().withLastScheduledTime(trigger.minusSeconds(1))),
                run);
        return new ObservedWorkload(workload, SUCCESSFUL, "");
    }
}
