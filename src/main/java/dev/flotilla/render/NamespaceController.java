package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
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
import dev.flotilla.kube.cache.Index;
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
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
    private final WorkQueue<NamespaceIn> queue;

    /** Under {@code true}, the Namespaces that go to every cluster. The hub also has one for each cluster's Works. */
    private final Index<Unstructured, Boolean, ObjectId> everywhere;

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
        this.everywhere =
                templates.index(object -> object.gvk().equals(Kinds.NAMESPACE.gvk()) && scope.propagatesByItself(object)
                        ? List.of(true)
                        : List.of());
    }

    @Override
    public void watch() {
        namespaceWorks.onNewBudget(this::wakeAll);
        namespaceWorks.watchContents(queue);
        templates.onChange(Kinds.NAMESPACE, change -> {
            // One by one, so that in a wide fleet they do not fall behind the workloads that need them.
            copiesOf(change.latest()).forEach(copy -> queue.add(copy, change.lane()));
            String cluster = Names.clusterOf(change.latest().name());
            if (change.before() == null && !cluster.isEmpty()) {
                wakeAllIn(cluster, change.lane());
            }
        });
        clusters.onChange(change -> {
            if (ClusterEdit.changesContent(change, overrides)) {
                wakeAllIn(change.latest().name(), change.lane());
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
                        .flatMap(id -> templates.peek(id).stream())
                        .flatMap(this::copiesOf)
                        .toList(),
                lane));
        works.onChange(change -> change.latest().manifests().stream()
                .map(Manifest::id)
                .filter(id -> id.gvk().equals(Kinds.NAMESPACE.gvk()) && !change.statusOnly())
                .forEach(id -> queue.add(new NamespaceIn(id, change.latest().cluster()), change.lane())));
    }

    /** Those that it has, and those that it should have. */
    private Stream<NamespaceIn> copiesOf(Unstructured namespace) {
        Stream<String> wanted =
                scope.propagatesByItself(namespace) ? clusters.cached().stream().map(Cluster::name) : Stream.empty();
        return Stream.concat(wanted, works.holding(namespace.id()).stream().map(Work::cluster))
                .distinct()
                .sorted()
                .map(cluster -> new NamespaceIn(namespace.id(), cluster));
    }

    private void wakeAll(Lane lane) {
        queue.addAll(
                templates.cached(Kinds.NAMESPACE.gvk()).stream()
                        .flatMap(this::copiesOf)
                        .toList(),
                lane);
    }

    private void wakeAllIn(String cluster, Lane lane) {
        Stream<ObjectId> wanted = everywhere.get(true).stream();
        Stream<ObjectId> held = works.in(cluster, "").stream()
                .flatMap(work -> work.manifests().stream())
                .map(Manifest::id)
                .filter(id -> id.gvk().equals(Kinds.NAMESPACE.gvk()));
        queue.addAll(
                Stream.concat(wanted, held)
                        .distinct()
                        .map(id -> new NamespaceIn(id, cluster))
                        .toList(),
                lane);
    }

    private void reconcile(NamespaceIn copy, Run run) {
        Optional<Unstructured> cached = templates.find(copy.namespace());
        namespaceWorks.settle(copy.namespace(), copy.cluster(), cached.orElse(null), run);
        // A policy that selects the Namespace takes its Work over.
        boolean bound = works.holding(copy.namespace(), copy.cluster()).stream()
                .anyMatch(work -> work.binding().isPresent() && !work.metadata().terminating());
        cached.filter(found -> !found.metadata().terminating() && scope.propagatesByItself(found))
                .filter(found -> !bound && canTakeWorks(copy.cluster()))
                .ifPresent(namespace -> write(namespace, copy.cluster(), run));
    }

    private void write(Unstructured namespace, String cluster, Run run) {
        var rendering = new Rendering(
                namespace,
                Rendering.unstaged(namespace, overrideIndex),
                writer,
                (revision, where) -> namespaceWorks.guarded(
                        renderer.renderNamespace(revision, where).under(driftPolicies.of(namespace))));
        Fate fate = Fates.now(new Situation(
                        namespace, null, List.of(cluster), List.of(), situations.facts(namespace, rendering::failure)))
                .get(cluster);
        if (fate instanceof Fate.Hold hold) {
            events.warning(Subject.of(namespace), "ApplyOverridePolicyFailed", cluster + ": " + hold.detail());
            throw new RenderException(hold.detail());
        }
        if (fate != null) {
            rendering.write(cluster, fate, run);
        }
    }

    private boolean canTakeWorks(String cluster) {
        return clusters.unreadable().stream().noneMatch(odd -> odd.id().name().equals(cluster))
                && templates
                        .find(ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(Names.executionNamespace(cluster))))
                        .isPresent();
    }
}
