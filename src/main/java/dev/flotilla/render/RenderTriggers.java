package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the bindings whose Works each change concerns. */
final class RenderTriggers {
    private final Hub hub;
    private final WorkQueue<Key> queue;
    private final Predicate<Work> beingCreated;

    RenderTriggers(Hub hub, WorkQueue<Key> queue, Predicate<Work> beingCreated) {
        this.beingCreated = beingCreated;
        this.hub = hub;
        this.queue = queue;
    }

    void install() {
        hub.bindings().onChange(change -> {
            if (!change.statusOnly()) {
                queue.add(change.latest().key(), change.lane());
            }
        });
        hub.templates().onChange(change -> {
            if (!change.statusOnly()) {
                wakeHolders(change.latest().id(), change.lane());
            }
        });
        hub.works().onChange(this::onWork);
        hub.overrides().onChange(change -> {
            if (change.affects(
                    override -> List.of(override.spec(), override.metadata().terminating()))) {
                change.versions().forEach(override -> queue.addAll(selectedBy(override), change.lane()));
            }
        });
        hub.clusters().onChange(this::onCluster);
    }

    private void wakeHolders(ObjectId template, Lane lane) {
        hub.bindingOf(template).ifPresent(binding -> queue.add(binding.key(), lane));
        hub.worksHolding(template).forEach(work -> work.binding().ifPresent(binding -> queue.add(binding, lane)));
    }

    private void onWork(Change<Work> change) {
        Work work = change.latest();
        if (change.statusOnly()) {
            return;
        }
        boolean isNew = change.before() == null;
        // A new Work may be one whose reply was lost, but a second look at it can wait.
        Lane lane = isNew ? Lane.BACKLOG : change.lane();
        boolean knownToItsBinding = isNew && beingCreated.test(work);
        Stream.concat(
                        work.binding().stream(),
                        work.manifests().stream()
                                .flatMap(manifest -> hub.bindingOf(manifest.id()).stream())
                                .map(Binding::key))
                .filter(binding -> !(knownToItsBinding && work.binding().equals(Optional.of(binding))))
                .forEach(binding -> queue.add(binding, lane));
    }

    private void onCluster(Change<Cluster> change) {
        String name = change.latest().name();
        if (change.affects(RenderTriggers::seenByOverrides)) {
            queue.addAll(hub.bindingsOn(name).stream().map(Binding::key).toList(), change.lane());
        }
        if (change.affects(Cluster::ready)) {
            queue.addAll(
                    hub.worksOn(name).stream()
                            .filter(work -> work.metadata().terminating())
                            .flatMap(work -> work.binding().stream())
                            .toList(),
                    change.lane());
        }
    }

    static List<Object> seenByOverrides(Cluster cluster) {
        return List.of(
                cluster.metadata().labels(),
                cluster.metadata().terminating(),
                cluster.spec().provider(),
                cluster.spec().region(),
                cluster.spec().allZones());
    }

    private List<Key> selectedBy(OverridePolicy override) {
        String namespace = override.key().namespace();
        List<ResourceSelector> selectors = override.spec().resourceSelectors();
        if (selectors.isEmpty()) {
            return hub.bindings().cached().stream()
                    .map(Binding::key)
                    .filter(key -> namespace.isEmpty() || key.namespace().equals(namespace))
                    .sorted()
                    .toList();
        }
        // Labels are left out, since an earlier override may be what gives a manifest the label.
        return selectors.stream()
                .map(selector -> new ResourceSelector(
                        selector.apiVersion(), selector.kind(), selector.namespace(), selector.name(), null))
                .flatMap(selector -> hub.templates().candidates(selector, namespace).stream())
                .flatMap(template -> hub.bindingOf(template.id()).stream())
                .map(Binding::key)
                .toList();
    }
}
