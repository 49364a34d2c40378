package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.ArrayList;
import java.util.Optional;

/** Gives every member a Work for each hub Namespace. The Namespace owns them, so they go when it does. */
public final class NamespaceController {
    private final Hub hub;
    private final WorkRenderer renderer;
    private final WorkWriter writer;
    private final WorkQueue<ObjectId> queue;

    public NamespaceController(Hub hub, WorkRenderer renderer) {
        this.hub = hub;
        this.renderer = renderer;
        this.writer = new WorkWriter(hub);
        this.queue = hub.dispatcher().queue("namespace", this::reconcile);
        hub.templates().onChange(Kinds.NAMESPACE, change -> {
            queue.add(change.latest().id(), change.lane());
            if (change.before() == null
                    && !Names.clusterOf(change.latest().name()).isEmpty()) {
                wakeAll(change.lane());
            }
        });
        hub.clusters().onChange(change -> {
            if (change.affects(RenderTriggers::seenByOverrides)) {
                wakeAll(change.lane());
            }
        });
        hub.overrides().onChange(change -> {
            if (!change.latest().key().namespaced()) {
                wakeAll(change.lane());
            }
        });
        hub.works()
                .onChange(change -> change.latest().manifests().stream()
                        .map(Manifest::id)
                        .filter(id -> id.gvk().equals(Kinds.NAMESPACE.gvk()) && !change.statusOnly())
                        .forEach(id -> queue.add(id, change.lane())));
    }

    private void wakeAll(Lane lane) {
        queue.addAll(
                hub.templates().cached(Kinds.NAMESPACE.gvk()).stream()
                        .map(Unstructured::id)
                        .toList(),
                lane);
    }

    private void reconcile(ObjectId id) {
        Optional<Unstructured> namespace = hub.templates()
                .find(id)
                .filter(found -> !found.metadata().terminating() && hub.scope().propagatesByItself(found));
        if (namespace.isEmpty()) {
            return;
        }
        var failures = new ArrayList<RuntimeException>();
        for (Cluster cluster : hub.clusters().all()) {
            try {
                write(namespace.get(), cluster);
            } catch (RenderException failure) {
                hub.events()
                        .warning(
                                Subject.of(namespace.get()),
                                "ApplyOverridePolicyFailed",
                                cluster.name() + ": " + failure.getMessage());
            } catch (ApiException failure) {
                failures.add(failure);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private void write(Unstructured namespace, Cluster cluster) {
        ObjectId executionNamespace =
                ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(Names.executionNamespace(cluster.name())));
        if (cluster.metadata().terminating()
                || hub.templates().find(executionNamespace).isEmpty()) {
            return;
        }
        writer.slot(namespace, cluster.name())
                // A policy that selects the Namespace takes its Work over.
                .filter(slot ->
                        slot.existing() == null || slot.existing().binding().isEmpty())
                .ifPresent(slot -> writer.write(
                        slot,
                        (slot.inheritedId().isEmpty()
                                        ? renderer.renderNamespace(namespace, cluster, slot.name())
                                        : renderer.renderNamespace(namespace, cluster, slot.name(), slot.inheritedId()))
                                .work()));
    }
}
