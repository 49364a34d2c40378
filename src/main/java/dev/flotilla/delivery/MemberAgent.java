package dev.flotilla.delivery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.Access;
import dev.flotilla.member.HealthProbe;
import dev.flotilla.member.Inventory;
import dev.flotilla.member.MemberConnection;
import dev.flotilla.member.MemberSettings;
import dev.flotilla.recovery.Custodian;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * All that runs for one member: its connection and probe, its informers, and the delivery of its Works, on workers of
 * its own. Of the hub it needs its Works and its Cluster, and nothing else.
 */
public final class MemberAgent {
    /** A member that is down is probed more often, so that its return is noticed at once. */
    private static final Duration PROBE_WHILE_DOWN = Duration.ofSeconds(2);

    /** Time for a member to establish a CRD that it was just given. */
    private static final Duration NEW_API_DELAY = Duration.ofSeconds(1);

    /** Joins the Works of one list into one look at their kinds. */
    private static final Duration WARM_UP_DELAY = Duration.ofMillis(100);

    /**
     * What differs between the ways in which a member is reached.
     *
     * @param credentials throws {@link IllegalArgumentException} naming what is missing
     */
    public record Mode(Function<Cluster, Access> credentials, Clearance clearance) {}

    private final String name;
    private final Mode mode;
    private final Works works;
    private final Clusters clusters;
    private final WorkApplier applier;
    private final WorkFinalizer finalizer;
    private final MemberSettings settings;
    private final HealthProbe probe;
    private final Runnable onConnected;
    private final WorkQueue<Key> queue;
    private final Custodian custodian;
    private final Job probing;
    private final Job warmUp;

    /** Jobs that finished and were deleted before their Work could record it. */
    private final Map<Key, Unstructured> vanishedJobs = new ConcurrentHashMap<>();

    MemberAgent(
            String name,
            Mode mode,
            Works works,
            Clusters clusters,
            WorkApplier applier,
            WorkFinalizer finalizer,
            MemberSettings settings,
            Dispatcher dispatcher,
            InstantSource clock,
            Function<HealthProbe.Listener, HealthProbe> probes,
            Runnable onConnected) {
        this.onConnected = onConnected;
        this.name = name;
        this.mode = mode;
        this.works = works;
        this.clusters = clusters;
        this.applier = applier;
        this.finalizer = finalizer;
        this.settings = settings;
        queue = dispatcher.ownQueue("delivery", name, settings.workers(), this::reconcile);
        probing = dispatcher.standbyJob("probe", name, this::probe);
        warmUp = dispatcher.standbyJob("warm-up", name, this::warmUp);
        probe = probes.apply(new ProbeListener());
        custodian = new Custodian(
                name,
                clusters,
                works,
                clock,
                dispatcher,
                () -> connection().map(MemberConnection::server),
                member -> new Inventory(member).deliveredAs(name),
                this::wakeAll);
    }

    /** For when its credentials may have changed. */
    public void probeSoon() {
        probing.soon();
    }

    public void wake(Work work, Lane lane) {
        queue.add(work.key(), lane);
    }

    Optional<MemberConnection> connection() {
        return probe.connection();
    }

    void wakeAll() {
        wakeAll(work -> true, Lane.USER);
    }

    /** Checks every copy of a kind again. */
    void wakeAll(Gvk kind, Lane lane) {
        wakeAll(
                work -> work.manifests().stream()
                        .anyMatch(manifest -> manifest.id().gvk().groupKind().equals(kind.groupKind())),
                lane);
    }

    /** Has the Works that are not settled overtake those that only need a check. */
    void catchUp() {
        hurryUnsettled(works.on(name));
    }

    void beginTerm() {
        catchUp();
        custodian.beginTerm();
    }

    /** For when the hub may have gone back in time, or a recovery been accepted. */
    void checkCustody() {
        custodian.checkSoon();
    }

    void warmUpSoon() {
        warmUp.after(WARM_UP_DELAY);
    }

    void apisWillChange() {
        probing.after(NEW_API_DELAY);
    }

    void close() {
        queue.close();
        custodian.close();
        probing.close();
        warmUp.close();
        probe.close();
    }

    private void wakeAll(Predicate<Work> concerned, Lane lane) {
        List<Work> woken = works.on(name).stream().filter(concerned).toList();
        hurryUnsettled(woken);
        queue.addAll(woken.stream().map(Work::key).toList(), lane);
        warmUp.soon();
    }

    /** Ill health is looked at early too, since it may have passed, and failover counts from it. */
    private void hurryUnsettled(List<Work> candidates) {
        candidates.stream()
                .filter(work -> work.metadata().terminating()
                        || !work.upToDate()
                        || work.unhealthySince().isPresent())
                .forEach(work -> wake(work, Lane.CATCH_UP));
    }

    private void probe() {
        boolean healthy = clusters.named(name)
                .filter(cluster -> probe.probe(cluster, mode.credentials()))
                .isPresent();
        probing.after(
                healthy
                        ? settings.probeInterval()
                        : Collections.min(List.of(settings.probeInterval(), PROBE_WHILE_DOWN)));
    }

    /** Starts the informers that the Works need, without waiting for the lease or for their turn. */
    private void warmUp() {
        var seen = new HashSet<Gvk>();
        clusters.peek(Key.clusterScoped(name))
                .ifPresent(cluster -> probe.connection()
                        .ifPresent(member -> works.on(name).stream()
                                .flatMap(work -> work.manifests().stream())
                                .filter(manifest -> seen.add(manifest.id().gvk()))
                                .forEach(manifest -> copiesOf(member, cluster, manifest.id()))));
    }

    private void reconcile(Key key, Run run) {
        Work work = works.status().view(key).orElse(null);
        Cluster cluster = clusters.named(name).orElse(null);
        if (work == null || cluster == null) {
            vanishedJobs.remove(key);
            applier.forget(key);
            return;
        }
        // Otherwise the cluster's return wakes this Work.
        Optional<MemberConnection> member = probe.connection().filter(ignored -> cluster.ready());
        if (work.metadata().terminating()) {
            finalizer.finish(work, cluster, mode.clearance(), member.map(MemberConnection::server), custodian, run);
            return;
        }
        works.updateMetadata(
                work,
                work.metadata().withLabel(Labels.WORK_ID, work.permanentId()).withFinalizer(Finalizers.WORK),
                run);
        member.ifPresent(connected -> applier.apply(
                work, id -> copiesOf(connected, cluster, id), connected.pods(), custodian, vanishedJobs.get(key), run));
    }

    private Optional<MemberConnection.Copies> copiesOf(MemberConnection member, Cluster cluster, ObjectId id) {
        return cluster.typeOf(id)
                .map(type -> member.copies(type, informer -> {
                    informer.onChange(this::onCopy);
                    // This wakes the Works without a copy too.
                    informer.onSync(() -> wakeAll(type.gvk(), Lane.USER));
                }));
    }

    private void onCopy(Change<Unstructured> change) {
        Unstructured copy = change.latest();
        boolean vanishedJob = change.after() == null
                && copy.gvk().equals(Kinds.JOB.gvk())
                && MemberObjects.isFinishedJob(copy.gvk(), copy.tree().path("status"));
        for (Work work : works.holding(copy.id(), name)) {
            if (!change.writtenBy(queue, work.key())) {
                if (vanishedJob) {
                    vanishedJobs.put(work.key(), copy);
                }
                wake(work, laneOf(change, work));
            }
        }
    }

    /** A staged copy's report may be all that the next stage waits for, and taking it in needs no request. */
    private static Lane laneOf(Change<Unstructured> change, Work work) {
        if (!change.statusOnly()) {
            return change.lane();
        }
        return work.revision() > 0 ? Lane.ROLLOUT : change.lane().atMost(Lane.STATUS);
    }

    private final class ProbeListener implements HealthProbe.Listener {
        @Override
        public void onConnected() {
            checkCustody();
            wakeAll();
            onConnected.run();
        }

        @Override
        public void probeAfter(Duration delay) {
            if (delay.isZero()) {
                probing.soon();
            } else {
                probing.after(delay);
            }
        }

        @Override
        public void onTrouble(Key workload) {
            works.in(name, workload.namespace()).stream()
                    .filter(work -> work.manifests().stream()
                            .anyMatch(manifest -> manifest.id().key().equals(workload)))
                    .forEach(work -> wake(work, Lane.STATUS));
        }

        @Override
        public void onPodsListed() {
            Predicate<Manifest> troubled = manifest -> probe.connection()
                    .flatMap(MemberConnection::pods)
                    .filter(pods -> !pods.mayTrouble(manifest.id().key()))
                    .isEmpty();
            works.on(name).stream()
                    .filter(work -> !work.troubles().isEmpty()
                            || work.manifests().stream().anyMatch(troubled))
                    .forEach(work -> wake(work, Lane.STATUS));
        }
    }
}
