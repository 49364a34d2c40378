package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.brake.Brake;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Keeps a Cluster's finalizer, execution namespace, automatic taints and status. It never waits on the member. */
public final class ClusterController implements Controller {
    private static final int WORKERS = 8;

    private final Clusters clusters;
    private final Works works;
    private final Templates templates;
    private final Events events;
    private final InstantSource clock;

    private final MemberSettings settings;
    private final Observations observations;
    private final ClusterRemoval removal;
    private final WorkQueue<String> queue;

    public ClusterController(
            Clusters clusters,
            Works works,
            Brake brake,
            Templates templates,
            Events events,
            InstantSource clock,
            Dispatcher dispatcher,
            MemberSettings settings,
            Observations observations) {
        this.clusters = clusters;
        this.works = works;
        this.templates = templates;
        this.events = events;
        this.clock = clock;

        this.settings = settings;
        this.observations = observations;
        this.removal = new ClusterRemoval(clusters, works, brake, settings.drainTimeout(), clock);
        // With workers of its own, so that news of an outage is not stuck behind a backlog on the hub.
        this.queue = dispatcher.ownQueue("cluster", Names.HUB, WORKERS, this::reconcile);
    }

    @Override
    public void watch() {
        observations.onProbe(this::wake);
        works.onChange(change -> clusters.peek(Key.clusterScoped(change.latest().cluster()))
                .filter(cluster -> cluster.metadata().terminating())
                .ifPresent(cluster -> wake(cluster.name())));
        clusters.onChange(change -> {
            wake(change.latest().name());
            if (change.affects(cluster -> cluster.metadata().annotation(Annotations.MEMBER_UID))) {
                change.versions().forEach(version -> twinsOf(version).forEach(twin -> wake(twin.name())));
            }
        });
        templates.onChange(Kinds.NAMESPACE, change -> {
            String cluster = Names.clusterOf(change.latest().name());
            if (!cluster.isEmpty()) {
                wake(cluster);
            } else if (change.latest().name().equals("kube-system")) {
                clusters.cached().forEach(each -> wake(each.name()));
            }
        });
    }

    private void wake(String cluster) {
        queue.add(cluster, Lane.USER);
    }

    private void reconcile(String name, Run run) {
        Cluster cluster = clusters.find(Key.clusterScoped(name)).orElse(null);
        if (cluster == null) {
            return;
        }
        Key executionNamespace = Key.clusterScoped(Names.executionNamespace(name));
        Store<Unstructured> namespaces = templates.store(Kinds.NAMESPACE.gvk());
        ClusterStatus status = observations
                .of(name)
                .filter(seen -> cluster.pushed())
                .map(seen -> seen.applyTo(cluster.status().withAgent(""), settings, clock.instant()))
                .map(next -> isOurKind() ? next : next.withRoom(cluster.status().room()))
                .orElse(cluster.status());
        if (cluster.metadata().terminating()) {
            // Its health still matters: Works are released at once in a cluster that is down.
            remove(
                    clusters.updateStatus(cluster, cluster.withStatus(status), run),
                    namespaces,
                    executionNamespace,
                    run);
            return;
        }
        // Taints first, so that whoever sees the cluster Ready can schedule on it.
        Cluster tainted = clusters.update(
                cluster,
                new Cluster(
                        withOurName(cluster, identified(cluster)).withFinalizer(Finalizers.CLUSTER),
                        cluster.spec().withTaints(taints(cluster, status, Timestamps.now(clock))),
                        cluster.status()),
                run);
        if (!tainted.spec().taints().equals(cluster.spec().taints())) {
            events.normal(
                    Subject.of(Kinds.CLUSTER, cluster),
                    "TaintClusterSucceed",
                    "its taints are now " + tainted.spec().taints());
        }
        if (namespaces.find(executionNamespace).isEmpty()) {
            requireFinalizer(tainted);
            namespaces.create(
                    Json.object()
                            .set(
                                    "metadata",
                                    Json.tree(Meta.named(executionNamespace).withLabel(Labels.SYSTEM, "true"))),
                    run);
            events.normal(
                    Subject.of(Kinds.CLUSTER, cluster),
                    "CreateExecutionSpaceSucceed",
                    "created the namespace " + executionNamespace);
        }
        clusters.updateStatus(tainted, tainted.withStatus(status), run);
    }

    /** Nothing else removes the namespace. After a restore, the cache may show a finalizer that the hub has lost. */
    private void requireFinalizer(Cluster cluster) {
        if (clusters.live(cluster.key())
                .map(Cluster::metadata)
                .filter(live -> !live.terminating() && live.finalizers().contains(Finalizers.CLUSTER))
                .isEmpty()) {
            throw new NotReadyException("the cache is out of date about the cluster " + cluster.name());
        }
    }

    /** An agent may not read what identifies the hub. Karmada's agent has no use for it. */
    private Meta withOurName(Cluster cluster, Meta metadata) {
        return templates
                .peek(ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped("kube-system")))
                .filter(namespace -> !cluster.hasForeignAgent())
                .map(namespace ->
                        cluster.custody().withHub(namespace.metadata().uid()).writtenOn(metadata))
                .orElse(metadata);
    }

    /** Another server of the kind drops our fields, so writing them would never end. */
    private boolean isOurKind() {
        return templates.peek(Clusters.API).filter(Clusters::isAggregated).isEmpty();
    }

    private List<Cluster> twinsOf(Cluster cluster) {
        return clusters.ofMember(cluster.metadata().annotation(Annotations.MEMBER_UID));
    }

    private Meta identified(Cluster cluster) {
        // An agent sees no Cluster but its own, so it must be told of a twin.
        Meta metadata = cluster.metadata()
                .withAnnotation(
                        Annotations.DUPLICATE_OF,
                        cluster.pushed()
                                ? ""
                                : Identity.seniorOf(cluster, twinsOf(cluster)).orElse(""));
        return cluster.pushed() && metadata.annotation(Annotations.MEMBER_UID).isEmpty()
                ? metadata.withAnnotation(
                        Annotations.MEMBER_UID,
                        observations
                                .of(cluster.name())
                                .map(Observation::identity)
                                .orElse(""))
                : metadata;
    }

    /** The cluster's taints, with the automatic ones following Ready and each NoExecute taint dated. */
    static List<Taint> taints(Cluster cluster, ClusterStatus status, Instant now) {
        var taints = new ArrayList<Taint>();
        cluster.spec()
                .taints()
                .forEach(taint -> taints.add(
                        taint.effect().equals(Taint.NO_EXECUTE) && taint.timeAdded() == null
                                ? new Taint(taint.key(), taint.value(), taint.effect(), now)
                                : taint));
        var notReady = new Taint(Taint.NOT_READY, "", Taint.NO_SCHEDULE, now);
        var unreachable = new Taint(Taint.UNREACHABLE, "", Taint.NO_SCHEDULE, now);
        Condition.find(status.conditions(), ClusterStatus.READY).ifPresent(ready -> {
            List<Taint> due = ready.holds()
                    ? List.of()
                    : List.of(ready.status().equals(Condition.UNKNOWN) ? unreachable : notReady);
            taints.removeIf(taint -> (taint.sameAs(notReady) || taint.sameAs(unreachable))
                    && due.stream().noneMatch(taint::sameAs));
            due.stream()
                    .filter(taint -> taints.stream().noneMatch(taint::sameAs))
                    .forEach(taints::add);
        });
        return taints;
    }

    private void remove(Cluster cluster, Store<Unstructured> namespaces, Key executionNamespace, Run run) {
        if (!cluster.metadata().finalizers().contains(Finalizers.CLUSTER)) {
            return;
        }
        Optional<Unstructured> namespace = namespaces.live(executionNamespace);
        if (namespace.isEmpty()) {
            clusters.update(
                    cluster, cluster.withMetadata(cluster.metadata().withoutFinalizer(Finalizers.CLUSTER)), run);
            events.normal(
                    Subject.of(Kinds.CLUSTER, cluster),
                    "RemoveExecutionSpaceSucceed",
                    "removed the namespace " + executionNamespace);
        } else if (!namespace.get().metadata().terminating()
                && removal.isDrained(cluster, run)
                && removal.isReadyToClose(cluster, run)) {
            namespaces.delete(namespace.get(), run);
        }
    }
}
