package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.Situation;
import dev.flotilla.fate.Situations;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Gives every member a Work for each hub Namespace. {@link NamespaceWorks} sees to their end. */
public final class NamespaceController implements Controller {
    private final Templates templates;
    private final Works works;
    private final Clusters clusters;
    private final Store<OverridePolicy> overrides;
    private final Situations situations;
    private final Scope scope;
    private final Events events;

    private final OverrideIndex overrideIndex;
    private final Governors<DriftPolicy> driftPolicies;
    private final WorkRenderer renderer;
    private final WorkWriter writer;
    private final NamespaceWorks namespaceWorks;
    private final WorkQueue<ObjectId> queue;

    public NamespaceController(
            Templates templates,
            Works works,
            Clusters clusters,
            Store<OverridePolicy> overrides,
            Situations situations,
            NamespaceWorks namespaceWorks,
            Scope scope,
            Events events,
            Interpreter interpreter,
            Dispatcher dispatcher,
            OverrideIndex overrideIndex,
            Governors<DriftPolicy> driftPolicies) {
        this.driftPolicies = driftPolicies;
        this.templates = templates;
        this.works = works;
        this.clusters = clusters;
        this.overrides = overrides;
        this.situations = situations;
        this.namespaceWorks = namespaceWorks;
        this.scope = scope;
        this.events = events;

        this.overrideIndex = overrideIndex;
        this.renderer = new WorkRenderer(interpreter, Conversions.OFFLINE);
        this.writer = new WorkWriter(works);
        this.queue = dispatcher.queue("namespace", this::reconcile);
    }

    @Override
    public void watch() {
        namespaceWorks.watch(queue);
        templates.onChange(Kinds.NAMESPACE, change -> {
            queue.add(change.latest().id(), change.lane());
            if (change.before() == null
                    && !Names.clusterOf(change.latest().name()).isEmpty()) {
                wakeAll(change.lane());
            }
        });
        clusters.onChange(change -> {
            if (ClusterEdit.changesContent(change, overrides)) {
                wakeAll(change.lane());
            }
        });
        overrides.onChange(change -> {
            if (!change.latest().key().namespaced()) {
                wakeAll(change.lane());
            }
        });
        driftPolicies.onTemplates((concerned, lane) -> queue.addAll(
                concerned.stream()
                        .filter(id -> id.gvk().equals(Kinds.NAMESPACE.gvk()))
                        .toList(),
                lane));
        works.onChange(change -> change.latest().manifests().stream()
                .map(Manifest::id)
                .filter(id -> id.gvk().equals(Kinds.NAMESPACE.gvk()) && !change.statusOnly())
                .forEach(id -> queue.add(id, change.lane())));
    }

    private void wakeAll(Lane lane) {
        queue.addAll(
                templates.cached(Kinds.NAMESPACE.gvk()).stream()
                        .map(Unstructured::id)
                        .toList(),
                lane);
    }

    private void reconcile(ObjectId id, Run run) {
        Optional<Unstructured> cached = templates.find(id);
        namespaceWorks.settle(id, cached.orElse(null), run);
        Unstructured namespace = cached.filter(
                        found -> !found.metadata().terminating() && scope.propagatesByItself(found))
                .orElse(null);
        if (namespace == null) {
            return;
        }
        // A policy that selects the Namespace takes its Work over.
        Set<String> bound = works.holding(id).stream()
                .filter(work -> work.binding().isPresent() && !work.metadata().terminating())
                .map(Work::cluster)
                .collect(Collectors.toSet());
        List<String> everywhere = clusters.readable().stream()
                .map(Cluster::name)
                .filter(name -> !bound.contains(name) && canTakeWorks(name))
                .toList();
        var rendering = new Rendering(
                namespace,
                Rendering.unstaged(namespace, overrideIndex),
                writer,
                (revision, where) -> namespaceWorks.guarded(
                        renderer.renderNamespace(revision, where).under(driftPolicies.of(namespace))));
        var failures = new ArrayList<RuntimeException>();
        Fates.now(new Situation(
                        namespace, null, everywhere, List.of(), situations.facts(namespace, rendering::failure)))
                .forEach((cluster, fate) -> {
                    if (fate instanceof Fate.Hold hold) {
                        events.warning(
                                Subject.of(namespace), "ApplyOverridePolicyFailed", cluster + ": " + hold.detail());
                        failures.add(new RenderException(hold.detail()));
                        return;
                    }
                    try {
                        rendering.write(cluster, fate, run);
                    } catch (ApiException failure) {
                        failures.add(failure);
                    }
                });
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private boolean canTakeWorks(String cluster) {
        return clusters.unreadable().stream().noneMatch(odd -> odd.id().name().equals(cluster))
                && templates
                        .find(ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(Names.executionNamespace(cluster))))
                        .isPresent();
    }
}
