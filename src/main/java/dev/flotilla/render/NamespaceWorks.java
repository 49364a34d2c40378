package dev.flotilla.render;

import dev.flotilla.api.Cluster;
import dev.flotilla.api.Document;
import dev.flotilla.api.Key;
import dev.flotilla.api.Kinds;
import dev.flotilla.api.Manifest;
import dev.flotilla.api.Names;
import dev.flotilla.api.ObjectId;
import dev.flotilla.kube.ApiException;
import dev.flotilla.kube.Events.Subject;
import dev.flotilla.kube.Hub;
import dev.flotilla.kube.Lane;
import dev.flotilla.kube.WorkQueue;
import java.util.ArrayList;
import java.util.Optional;

/** Gives every member a Work for each hub Namespace. The Namespace owns them, so they go when it does. */
public final class NamespaceWorks {
    private final Hub hub;
    private final WorkRenderer renderer;
    private final WorkWriter writer;
    private final WorkQueue<ObjectId> queue;

    public NamespaceWorks(Hub hub, WorkRenderer renderer) {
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
                        .map(Document::id)
                        .toList(),
                lane);
    }

    private void reconcile(ObjectId id) {
        Optional<Document> namespace = hub.templates()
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

    private void write(Document namespace, Cluster cluster) {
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
