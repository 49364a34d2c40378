package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.Containers;
import dev.flotilla.fate.Disks;
import dev.flotilla.fate.Handover;
import dev.flotilla.fate.JobRuns;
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

    private final Staging staging;
    private final WorkQueue<Key> queue;
    private final Index<Work, String, Key> definitionsByKind;

    /** Under {@code true}, the Works whose share waits for others, or may yet be replaced by them. */
    private final Index<Work, Boolean, Key> handingOver;

    /** The same, and those that are kept or that the brake holds, by their binding. */
    private final Index<Work, Key, Key> markedByBinding;

    RenderTriggers(
            Templates templates,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Store<OverridePolicy> overrides,
            Staging staging,
            WorkQueue<Key> queue) {
        this.staging = staging;

        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.overrides = overrides;

        this.queue = queue;
        handingOver =
                works.index(work -> Handover.on(work).isPresent() || Marks.isHeld(work) ? List.of(true) : List.of());
        markedByBinding = works.index(work -> work
                .binding()
                .filter(ignored -> Handover.on(work).isPresent()
                        || Marks.isHeld(work)
                        || !work.metadata().annotation(Annotations.KEPT).isEmpty())
                .stream()
                .toList());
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
            } else if (JobRuns.isJob(change.latest().gvk())) {
                wakeHolders(change.latest().id(), Lane.STATUS);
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

    void wakeBindingsOf(List<ObjectId> concerned, Lane lane) {
        queue.addAll(
                concerned.stream()
                        .flatMap(template -> bindings.of(template).stream())
                        .map(Binding::key)
                        .toList(),
                lane);
    }

    private void wakeHolders(ObjectId template, Lane lane) {
        bindings.of(template).ifPresent(binding -> queue.add(binding.key(), lane));
        works.holding(template).forEach(work -> work.binding().ifPresent(binding -> queue.add(binding, lane)));
    }

    private void onWork(Change<Work> change) {
        Work work = change.latest();
        if (change.statusOnly()) {
            boolean followsStatus = work.manifests().stream()
                    .map(manifest -> manifest.id().gvk())
                    .anyMatch(kind -> Disks.isClaimOrVolume(kind) || JobRuns.isJob(kind));
            work.binding()
                    .filter(binding -> followsStatus || dependsOnReports(binding, work))
                    .ifPresent(binding -> queue.add(binding, Lane.STATUS));
            return;
        }
        if (change.before() != null && (change.after() == null || change.affects(Work::share))) {
            wakeSurroundings(work, change.lane());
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

    private boolean dependsOnReports(Key key, Work reporting) {
        return markedByBinding.count(key) > 0
                || bindings.peek(key)
                        .filter(binding -> mayAwaitPurge(binding)
                                || !reporting.carriesShareOf(binding)
                                || (binding.spec().placement() != null
                                        && binding.spec()
                                                .target(reporting.cluster())
                                                .isEmpty()))
                        .isPresent();
    }

    private static boolean mayAwaitPurge(Binding binding) {
        return binding.spec().purgesDirectly()
                || !binding.spec().gracefulEvictionTasks().isEmpty();
    }

    /** What a drain takes last, and a Namespace that a policy has taken away, wait for the copies beside them. */
    private void wakeSurroundings(Work work, Lane lane) {
        String cluster = work.cluster();
        boolean draining = clusters.peek(Key.clusterScoped(cluster))
                .filter(Cluster::draining)
                .isPresent();
        for (Manifest manifest : work.manifests()) {
            String namespace = manifest.id().namespace();
            if (draining) {
                Stream.of(namespace, "").distinct().forEach(each -> wakeUnwanted(works.in(cluster, each), lane));
            } else {
                bindings.of(ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(namespace)))
                        .ifPresent(binding -> wakeUnwanted(works.of(binding.key()), lane));
            }
        }
    }

    private void wakeUnwanted(List<Work> candidates, Lane lane) {
        queue.addAll(
                candidates.stream()
                        .flatMap(work -> work
                                .binding()
                                .flatMap(bindings::peek)
                                .filter(binding ->
                                        binding.spec().target(work.cluster()).isEmpty())
                                .stream())
                        .map(Binding::key)
                        .toList(),
                lane);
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
        if (ClusterEdit.changesContent(change, overrides)) {
            queue.addAll(bindings.on(name).stream().map(Binding::key).toList(), change.lane());
        } else if (ClusterEdit.isDescribedAnew(change)) {
            // A staged revision has the overrides of its own time.
            queue.addAll(
                    bindings.on(name).stream()
                            .filter(staging::isStaged)
                            .map(Binding::key)
                            .toList(),
                    change.lane());
        }
        if (change.affects(cluster -> cluster.status().apiEnablements())) {
            queue.addAll(
                    bindings.on(name).stream()
                            .filter(binding -> binding.versions().size() > 1)
                            .map(Binding::key)
                            .toList(),
                    change.lane());
        }
        if (change.affects(cluster -> List.of(
                cluster.ready(),
                cluster.fenced(),
                cluster.draining(),
                cluster.metadata().terminating()))) {
            wakeUnwanted(works.on(name), change.lane());
            Stream<Key> purging = bindings.on(name).stream()
                    .filter(binding -> mayAwaitPurge(binding)
                            || JobRuns.isJob(binding.templateId().gvk())
                            || change.latest().metadata().terminating())
                    .map(Binding::key);
            Stream<Key> handing = works.peek(handingOver.get(true)).stream().flatMap(work -> work.binding().stream());
            queue.addAll(Stream.concat(purging, handing).toList(), change.lane());
        }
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
