package dev.flotilla.gateway.grant;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Keeps each cluster's two grant Works in step with the hub's roles. */
public final class GrantController implements Controller {
    private final Grants grants;
    private final Clusters clusters;
    private final Works works;
    private final Templates templates;
    private final Events events;
    private final InstantSource clock;
    private final WorkQueue<String> queue;

    public GrantController(
            Grants grants,
            Clusters clusters,
            Works works,
            Templates templates,
            Events events,
            InstantSource clock,
            Dispatcher dispatcher) {
        this.grants = grants;
        this.clusters = clusters;
        this.works = works;
        this.templates = templates;
        this.events = events;
        this.clock = clock;
        queue = dispatcher.queue("impersonation", this::reconcile);
    }

    @Override
    public void watch() {
        grants.onChange(lane ->
                queue.addAll(clusters.cached().stream().map(Cluster::name).toList(), lane));
        clusters.onChange(change -> {
            if (change.affects(cluster -> cluster.spec().impersonatorSecretRef())) {
                queue.add(change.latest().name(), change.lane());
            }
        });
        templates.onChange(Kinds.NAMESPACE, change -> {
            String cluster = Names.clusterOf(change.latest().name());
            if (!cluster.isEmpty()) {
                queue.add(cluster, change.lane());
            }
        });
        works.onChange(change -> {
            if (!change.statusOnly() && change.latest().name().startsWith(GrantWorks.ROLE.name())) {
                queue.add(change.latest().cluster(), change.lane());
            }
        });
    }

    private void reconcile(String name, Run run) {
        Cluster cluster = clusters.named(name).orElse(null);
        if (cluster == null) {
            return;
        }
        ClusterSpec.SecretReference secret = cluster.spec().impersonatorSecretRef();
        Holders holders = secret == null ? Holders.NOBODY : grants.holders(name);
        Instant now = clock.instant();
        List<Visit> visits = works.find(GrantWorks.keyOf(GrantWorks.ROLE, name))
                .map(work -> holders.vouchedFor(Visit.on(work.metadata(), now)))
                .orElse(List.of());
        visits.forEach(visit -> run.repeatAfter(Duration.between(now, visit.until())));

        var subject = Events.Subject.of(Kinds.CLUSTER, cluster);
        try {
            boolean changed = write(cluster, GrantWorks.ROLE, GrantWorks.role(holders.with(visits)), visits, run);
            if (secret != null) {
                changed |= write(cluster, GrantWorks.BINDING, GrantWorks.binding(secret.namespace()), List.of(), run);
            }
            if (changed) {
                events.normal(subject, "SyncImpersonationConfigSucceed", "sent the impersonator account's rights");
            }
        } catch (ApiException failure) {
            if (!failure.conflict()) {
                events.warning(subject, "SyncImpersonationConfigFailed", failure.getMessage());
            }
            throw failure;
        }
    }

    /** Returns whether the member is to get anything new. */
    private boolean write(Cluster cluster, ObjectId object, ObjectNode fields, List<Visit> visits, Run run) {
        Work work = works.find(GrantWorks.keyOf(object, cluster.name())).orElse(null);
        if (work == null && takesNewWorks(cluster)) {
            works.create(GrantWorks.create(object, fields, cluster), run);
            return true;
        }
        if (work == null || work.metadata().terminating() || !GrantWorks.carries(work, object)) {
            return false;
        }
        Work wanted = GrantWorks.update(work, fields);
        works.update(work, wanted.withMetadata(Visit.keeping(visits, work.metadata())), run);
        return !wanted.equals(work);
    }

    private boolean takesNewWorks(Cluster cluster) {
        var namespace = ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(Names.executionNamespace(cluster.name())));
        return cluster.spec().impersonatorSecretRef() != null
                && !cluster.metadata().terminating()
                && templates
                        .find(namespace)
                        .filter(found -> !found.metadata().terminating())
                        .isPresent();
    }
}
