package dev.flotilla.feature.quota;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Brake;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Keeps each quota's Works and status up to date. */
public final class QuotaController implements Controller {
    private final Bindings bindings;
    private final Works works;
    private final Brake brake;
    private final Clusters clusters;
    private final Scheduler scheduler;
    private final Events events;

    private final Quotas quotas;
    private final Index<Work, Key, Key> worksByQuota;
    private final WorkQueue<Key> queue;

    public QuotaController(
            Bindings bindings,
            Works works,
            Brake brake,
            Clusters clusters,
            Scheduler scheduler,
            Events events,
            Dispatcher dispatcher,
            Quotas quotas) {
        this.bindings = bindings;
        this.works = works;
        this.brake = brake;
        this.clusters = clusters;
        this.scheduler = scheduler;
        this.events = events;

        this.quotas = quotas;
        worksByQuota = works.index(work -> QuotaWorks.quotaOf(work).stream().toList());
        queue = dispatcher.queue("quota", this::reconcile);
    }

    @Override
    public void watch() {

        quotas.onChange(change -> {
            queue.add(change.latest().key(), change.lane());
            if (change.affects(Quota::spec)) {
                scheduler.retryUnplaced(change.latest().key().namespace()::equals);
            }
        });
        bindings.onChange(change -> {
            String namespace = change.latest().key().namespace();
            if (!quotas.keysIn(namespace).isEmpty() && change.affects(Binding::spec)) {
                queue.addAll(quotas.keysIn(namespace), change.lane());
                if (change.before() != null) {
                    scheduler.retryUnplaced(namespace::equals);
                }
            }
        });
        works.onChange(change -> {
            QuotaWorks.quotaOf(change.latest()).ifPresent(key -> queue.add(key, change.lane()));
            // An override changes what a Work takes, and not its binding.
            change.latest()
                    .binding()
                    .map(Key::namespace)
                    .filter(namespace ->
                            !change.statusOnly() && !quotas.keysIn(namespace).isEmpty())
                    .ifPresent(namespace -> {
                        queue.addAll(quotas.keysIn(namespace), change.lane().atMost(Lane.STATUS));
                        scheduler.retryUnplaced(namespace::equals);
                    });
        });
        clusters.onChange(change -> {
            if (change.affects(cluster -> Optional.ofNullable(cluster.status().nodeSummary()))
                    || change.before() == null) {
                queue.addAll(quotas.cached().stream().map(Quota::key).toList(), change.lane());
            }
        });
    }

    private List<Work> worksOf(Key quota) {
        return works.peek(worksByQuota.get(quota));
    }

    private void reconcile(Key key, Run run) {
        Optional<Quota> quota =
                quotas.find(key).filter(found -> !found.metadata().terminating());
        List<String> assigned = quota.stream()
                .flatMap(found -> found.spec().staticAssignments().stream())
                .map(Quota.Assignment::clusterName)
                .toList();
        worksOf(key).stream()
                .filter(work -> !work.metadata().terminating() && !assigned.contains(work.cluster()))
                .map(work -> brake.ask(work, Fate.Cause.UNSCHEDULED, run))
                .filter(work -> !Marks.isHeld(work))
                .forEach(work -> works.delete(work, run));
        quota.ifPresent(found -> {
            report(found, run);
            assign(found, run);
        });
    }

    private void assign(Quota quota, Run run) {
        var subject = Events.Subject.of(Kinds.QUOTA, quota);
        List<String> overassigned = Accounting.overassigned(quota.spec());
        if (!overassigned.isEmpty()) {
            events.warning(
                    subject,
                    "Overassigned",
                    "staticAssignments hand out more than spec.overall has of " + String.join(", ", overassigned));
        }
        var failures = new ArrayList<ApiException>();
        for (Quota.Assignment assignment : quota.spec().staticAssignments()) {
            try {
                if (write(quota, assignment, run)) {
                    events.normal(subject, "SyncWorkSucceed", "limits sent to " + assignment.clusterName());
                }
            } catch (ApiException failure) {
                if (!failure.conflict()) {
                    events.warning(subject, "SyncWorkFailed", assignment.clusterName() + ": " + failure.getMessage());
                }
                failures.add(failure);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** Returns whether anything was written. */
    private boolean write(Quota quota, Quota.Assignment assignment, Run run) {
        String cluster = assignment.clusterName();
        if (clusters.staying(cluster).isEmpty()) {
            return false;
        }
        Work existing = worksOf(quota.key()).stream()
                .filter(work -> work.cluster().equals(cluster))
                .findFirst()
                .orElse(null);
        if (existing == null) {
            works.create(
                    QuotaWorks.create(
                            quota,
                            assignment,
                            name -> works.find(new Key(Names.executionNamespace(cluster), name))
                                    .isPresent()),
                    run);
            return true;
        }
        // A Work that is being deleted must go first; its deletion wakes the quota.
        return !existing.metadata().terminating()
                && !works.update(
                                existing,
                                QuotaWorks.update(existing.withMetadata(Marks.erased(existing.metadata())), assignment),
                                run)
                        .equals(existing);
    }

    private void report(Quota quota, Run run) {
        List<Quota.ClusterUsage> members = worksOf(quota.key()).stream()
                .filter(work -> !work.metadata().terminating())
                .flatMap(work -> QuotaWorks.report(work).stream())
                .toList();
        Quota.Status before = quota.status();
        Quota.Status after = Accounting.status(quota, quotas.takenIn(quota.key().namespace()), members);
        quotas.updateStatus(quota, new Quota(quota.metadata(), quota.spec(), after), run);
        var subject = Events.Subject.of(Kinds.QUOTA, quota);
        if (!after.aggregatedStatus().equals(before.aggregatedStatus())) {
            events.normal(subject, "AggregateStatusSucceed", "clusters that report their usage: " + members.size());
        }
        if (!after.overall().equals(before.overall()) || !after.overallUsed().equals(before.overallUsed())) {
            events.normal(
                    subject, "CollectOverallStatusSucceed", "using " + after.overallUsed() + " of " + after.overall());
        }
    }
}
