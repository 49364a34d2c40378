package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.Observations;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the templates whose rollout each change concerns. One that is not staged costs a look into two indexes. */
final class RolloutTriggers {
    private final Rollouts rollouts;
    private final Templates templates;
    private final WorkQueue<ObjectId> queue;

    /** A ConfigMap or Secret is as healthy as the workloads beside it. */
    private final Index<RolloutRecord, String, Key> configurationUnderWay;

    RolloutTriggers(Rollouts rollouts, Templates templates, WorkQueue<ObjectId> queue) {
        this.rollouts = rollouts;
        this.templates = templates;
        this.queue = queue;
        configurationUnderWay = rollouts.records()
                .index(record -> record.spec().phase().underWay()
                                && Stages.followsDependants(
                                        record.spec().template().gvk())
                        ? List.of(record.key().namespace())
                        : List.of());
    }

    void watch(
            Bindings bindings,
            Works works,
            Clusters clusters,
            Observations observations,
            Store<OverridePolicy> overrides,
            Store<RolloutRequest> requests) {
        rollouts.policies().onTemplates((concerned, lane) -> concerned.forEach(template -> wake(template, lane)));
        rollouts.records().onChange(change -> {
            if (!change.writtenBy(queue)) {
                wake(change.latest().spec().template(), change.lane());
            }
        });
        rollouts.revisions().onChange(change -> {
            if (!change.writtenBy(queue)) {
                wake(change.latest().spec().template(), Lane.BACKLOG);
            }
        });
        requests.onChange(change -> rollouts.records()
                .peek(change.latest().recordKey())
                .ifPresent(record -> wake(record.spec().template(), change.lane())));
        templates.onChange(change -> {
            if (!change.statusOnly() && rollouts.concerns(change.latest())) {
                wake(change.latest().id(), change.lane());
            }
        });
        bindings.onChange(change -> {
            Binding binding = change.latest();
            boolean reported = Condition.find(binding.status().conditions(), BindingStatus.ROLLED_OUT)
                    .isPresent();
            if (!bindings.status().wrote(change)
                    && (reported
                            || templates
                                    .peek(binding.templateId())
                                    .filter(rollouts::concerns)
                                    .isPresent())) {
                wake(binding.templateId(), change.lane());
            }
        });
        overrides.onChange(change -> {
            Key override = change.latest().key();
            wakeAll(
                    record -> !override.namespaced()
                            || override.namespace().equals(record.key().namespace()),
                    change.lane());
        });
        works.onChange(change -> onWork(change.latest(), change.statusOnly()));
        works.status().onSubmit(work -> onWork(work, true));
        clusters.onChange(change -> {
            if (change.affects(cluster -> List.of(
                    cluster.ready(),
                    cluster.spec(),
                    cluster.metadata().labels(),
                    cluster.metadata().terminating()))) {
                wakeAllIn(change.latest().name(), bindings, works, change.lane());
            }
        });
        observations.onContactChange(cluster -> wakeAllIn(cluster, bindings, works, Lane.STATUS));
    }

    /** A report may be all that the next stage waits for, so it goes first. */
    private void onWork(Work work, boolean statusOnly) {
        if (!rollouts.hasRecords()) {
            return;
        }
        for (Manifest manifest : work.manifests()) {
            Stream.concat(
                            rollouts
                                    .recordOf(manifest.id())
                                    .filter(record ->
                                            !statusOnly || record.spec().phase().underWay())
                                    .stream(),
                            rollouts
                                    .records()
                                    .peek(configurationUnderWay.get(
                                            manifest.id().namespace()))
                                    .stream())
                    .forEach(record -> wake(
                            record.spec().template(), record.spec().phase().underWay() ? Lane.ROLLOUT : Lane.BACKLOG));
        }
    }

    private void wakeAll(Predicate<RolloutRecord> concerned, Lane lane) {
        queue.addAll(
                rollouts.records().cached().stream()
                        .filter(concerned)
                        .map(record -> keyOf(record.spec().template()))
                        .sorted()
                        .toList(),
                lane);
    }

    /** A rollout looks only at the clusters that have its template, or are to get it. */
    private void wakeAllIn(String cluster, Bindings bindings, Works works, Lane lane) {
        if (!rollouts.hasRecords()) {
            return;
        }
        Stream<ObjectId> held = works.on(cluster).stream()
                .flatMap(work -> work.manifests().stream())
                .map(Manifest::id);
        queue.addAll(
                Stream.concat(bindings.on(cluster).stream().map(Binding::templateId), held)
                        .filter(template -> rollouts.recordOf(template).isPresent())
                        .map(RolloutTriggers::keyOf)
                        .distinct()
                        .sorted()
                        .toList(),
                lane);
    }

    private void wake(ObjectId template, Lane lane) {
        queue.add(keyOf(template), lane);
    }

    /** Without the version, so that one template never has two keys. */
    private static ObjectId keyOf(ObjectId template) {
        String group = template.gvk().group();
        return ObjectId.of(new Gvk(group.isEmpty() ? "" : group + "/", template.kind()), template.key());
    }
}
