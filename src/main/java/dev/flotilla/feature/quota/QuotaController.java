package dev.flotilla.feature.quota;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Keeps each quota's Works and status up to date, and gives the scheduler its gate. */
public final class QuotaController {
    private final Hub hub;
    private final Store<Quota> quotas;
    private final Index<Quota, String, Key> quotasByNamespace;
    private final Index<Binding, String, Key> workloadsByNamespace;
    private final Index<Work, Key, Key> worksByQuota;
    private final WorkQueue<Key> queue;

    public QuotaController(Hub hub, Scheduler scheduler) {
        this.hub = hub;
        quotas = hub.store(Quota.class, Kinds.QUOTA);
        quotasByNamespace = quotas.index(quota -> List.of(quota.key().namespace()));
        workloadsByNamespace = hub.bindings()
                .index(binding ->
                        binding.spec().workload() ? List.of(binding.key().namespace()) : List.of());
        worksByQuota =
                hub.works().index(work -> QuotaWorks.quotaOf(work).stream().toList());
        queue = hub.dispatcher().queue("quota", this::reconcile);
        scheduler.add(new QuotaGate(namespace -> quotas.peek(quotasByNamespace.get(namespace)), this::workloadsIn));

        quotas.onChange(change -> {
            queue.add(change.latest().key(), change.lane());
            if (change.affects(Quota::spec)) {
                scheduler.retryUnplaced(change.latest().key().namespace()::equals);
            }
        });
        hub.bindings().onChange(change -> {
            String namespace = change.latest().key().namespace();
            if (quotasByNamespace.count(namespace) > 0 && change.affects(binding -> Accounting.usage(binding.spec()))) {
                queue.addAll(quotasByNamespace.get(namespace), change.lane());
                if (change.before() != null) {
                    scheduler.retryUnplaced(namespace::equals);
                }
            }
        });
        hub.works()
                .onChange(
                        change -> QuotaWorks.quotaOf(change.latest()).ifPresent(key -> queue.add(key, change.lane())));
        hub.clusters().onChange(change -> {
            if (change.before() == null) {
                queue.addAll(quotas.cached().stream().map(Quota::key).toList(), change.lane());
            }
        });
    }

    private List<Binding> workloadsIn(String namespace) {
        return hub.bindings().peek(workloadsByNamespace.get(namespace));
    }

    private List<Work> worksOf(Key quota) {
        return hub.works().peek(worksByQuota.get(quota));
    }

    private void reconcile(Key key) {
        Optional<Quota> quota =
                quotas.find(key).filter(found -> !found.metadata().terminating());
        List<String> assigned = quota.stream()
                .flatMap(found -> found.spec().staticAssignments().stream())
                .map(Quota.Assignment::clusterName)
                .toList();
        worksOf(key).stream()
                .filter(work -> !work.metadata().terminating() && !assigned.contains(work.cluster()))
                .forEach(hub.works()::delete);
        quota.ifPresent(found -> {
            report(found);
            assign(found);
        });
    }

    private void assign(Quota quota) {
        var subject = Events.Subject.of(Kinds.QUOTA, quota);
        List<String> overassigned = Accounting.overassigned(quota.spec());
        if (!overassigned.isEmpty()) {
            hub.events()
                    .warning(
                            subject,
                            "Overassigned",
                            "staticAssignments hand out more than spec.overall has of "
                                    + String.join(", ", overassigned));
        }
        var failures = new ArrayList<ApiException>();
        for (Quota.Assignment assignment : quota.spec().staticAssignments()) {
            try {
                if (write(quota, assignment)) {
                    hub.events().normal(subject, "SyncWorkSucceed", "limits sent to " + assignment.clusterName());
                }
            } catch (ApiException failure) {
                if (!failure.conflict()) {
                    hub.events()
                            .warning(subject, "SyncWorkFailed", assignment.clusterName() + ": " + failure.getMessage());
                }
                failures.add(failure);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** Returns whether anything was written. */
    private boolean write(Quota quota, Quota.Assignment assignment) {
        String cluster = assignment.clusterName();
        if (hub.clusters()
                .find(Key.clusterScoped(cluster))
                .filter(found -> !found.metadata().terminating())
                .isEmpty()) {
            return false;
        }
        Work existing = worksOf(quota.key()).stream()
                .filter(work -> work.cluster().equals(cluster))
                .findFirst()
                .orElse(null);
        if (existing == null) {
            hub.works()
                    .create(QuotaWorks.create(
                            quota,
                            assignment,
                            name -> hub.works()
                                    .find(new Key(Names.executionNamespace(cluster), name))
                                    .isPresent()));
            return true;
        }
        // A Work that is being deleted must go first; its deletion wakes the quota.
        return !existing.metadata().terminating()
                && !hub.works()
                        .update(existing, QuotaWorks.update(existing, assignment))
                        .equals(existing);
    }

    private void report(Quota quota) {
        List<Quota.ClusterUsage> members = worksOf(quota.key()).stream()
                .filter(work -> !work.metadata().terminating())
                .flatMap(work -> QuotaWorks.report(work).stream())
                .toList();
        Quota.Status before = quota.status();
        Quota.Status after = Accounting.status(quota, workloadsIn(quota.key().namespace()), members);
        quotas.updateStatus(quota, new Quota(quota.metadata(), quota.spec(), after));
        var subject = Events.Subject.of(Kinds.QUOTA, quota);
        if (!after.aggregatedStatus().equals(before.aggregatedStatus())) {
            hub.events()
                    .normal(subject, "AggregateStatusSucceed", "clusters that report their usage: " + members.size());
        }
        if (!after.overall().equals(before.overall()) || !after.overallUsed().equals(before.overallUsed())) {
            hub.events()
                    .normal(
                            subject,
                            "CollectOverallStatusSucceed",
                            "using " + after.overallUsed() + " of " + after.overall());
        }
    }
}
