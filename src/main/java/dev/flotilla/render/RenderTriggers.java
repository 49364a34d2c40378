package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Containers;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.stream.Stream;

/** Finds the bindings whose Works each change concerns. */
final class RenderTriggers {
    private final Templates templates;
    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final Store<OverridePolicy> overrides;

    private final WorkQueue<Key> queue;
    private final Index<Work, String, Key> definitionsByKind;

    RenderTriggers(
            Templates templates,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Store<OverridePolicy> overrides,
            WorkQueue<Key> queue) {

        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.overrides = overrides;

        this.queue = queue;
        definitionsByKind = works.index(work -> work.manifests().stream()
                .filter(manifest -> Containers.isDefinition(manifest.id()))
                .map(manifest -> work.cluster() + " " + Containers.kindDefinedBy(manifest.tree()))
                .toList());
    }

    void watch() {
        bindings.onChange(change -> {
            if (!change.statusOnly()) {
                queue.add(change.latest().key(), change.lane());
            }
        });
        templates.onChange(change -> {
            if (!change.statusOnly()) {
                wakeHolders(change.latest().id(), change.lane());
            }
        });
        works.onChange(this::onWork);
        overrides.onChange(change -> {
            if (change.affects(
                    override -> List.of(override.spec(), override.metadata().terminating()))) {
                change.versions().forEach(override -> queue.addAll(selectedBy(override), change.lane()));
            }
        });
        clusters.onChange(this::onCluster);
    }

    private void wakeHolders(ObjectId template, Lane lane) {
        bindings.of(template).ifPresent(binding -> queue.add(binding.key(), lane));
        works.holding(template).forEach(work -> work.binding().ifPresent(binding -> queue.add(binding, lane)));
    }

    private void onWork(Change<Work> change) {
        Work work = change.latest();
        if (change.statusOnly()) {
            return;
        }
        // A new Work may be one whose reply was lost, but a second look at it can wait.
        Lane lane = change.before() == null ? Lane.BACKLOG : change.lane();
        Stream.concat(
                        work.binding().stream(),
                        work.manifests().stream()
                                .flatMap(manifest -> bindings.of(manifest.id()).stream())
                                .map(Binding::key))
                .filter(binding -> change.after() == null || !change.writtenBy(queue, binding))
                .forEach(binding -> queue.add(binding, lane));
        if (change.after() == null) {
            work.manifests().forEach(manifest -> wakeDefinition(manifest.id().gvk(), work.cluster(), change.lane()));
        }
    }

    /** A CRD that is no longer wanted in a cluster waits for the last object of its kind. */
    private void wakeDefinition(Gvk kind, String cluster, Lane lane) {
        works.peek(definitionsByKind.get(cluster + " " + kind.groupKind())).stream()
                .flatMap(definition -> definition.binding().stream())
                .filter(key -> bindings.peek(key)
                        .filter(binding -> binding.spec().holders().contains(cluster))
                        .isEmpty())
                .forEach(key -> queue.add(key, lane));
    }

    private void onCluster(Change<Cluster> change) {
        String name = change.latest().name();
        if (change.affects(RenderTriggers::seenByOverrides)) {
            queue.addAll(bindings.on(name).stream().map(Binding::key).toList(), change.lane());
        }
        if (change.affects(Cluster::ready)) {
            queue.addAll(
                    works.on(name).stream()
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
            return bindings.cached().stream()
                    .map(Binding::key)
                    .filter(key -> namespace.isEmpty() || key.namespace().equals(namespace))
                    .sorted()
                    .toList();
        }
        // Labels are left out, since an earlier override may be what gives a manifest the label.
        return selectors.stream()
                .map(ResourceSelector::withoutLabels)
                .flatMap(selector -> templates.candidates(selector, namespace).stream())
                .flatMap(template -> bindings.of(template.id()).stream())
                .map(Binding::key)
                .toList();
    }
}
