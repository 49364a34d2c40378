package dev.flotilla.delivery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Containers;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.recovery.Custodian;
import dev.flotilla.recovery.Verdict;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Finishes a deleted Work. This is the only place where a member's object is deleted or released. */
public final class WorkFinalizer {
    private static final Duration POD_CHECK = Duration.ofSeconds(1);

    private final Works works;
    private final Events events;
    private final Map<Fate.Spared, Counter> leftBehind = new EnumMap<>(Fate.Spared.class);

    public WorkFinalizer(Works works, Events events, MeterRegistry meters) {
        for (Fate.Spared why : Fate.Spared.values()) {
            leftBehind.put(why, meters.counter("flotilla.left.behind", "reason", why.label()));
        }
        this.works = works;
        this.events = events;
    }

    /** @param member empty while it cannot be used; its return wakes the Work */
    void finish(
            Work work, Cluster cluster, Clearance clearance, Optional<ApiServer> member, Custodian custodian, Run run) {
        if (work.metadata().finalizers().contains(Finalizers.WORK)
                && (works.hasSuccessor(work) || isDealtWith(work, cluster, clearance, member, custodian))) {
            works.letGo(work, run);
        }
    }

    private boolean isDealtWith(
            Work work, Cluster cluster, Clearance clearance, Optional<ApiServer> member, Custodian custodian) {
        List<Manifest> containersLast = work.manifests().stream()
                .sorted(Comparator.comparing(manifest -> Containers.isContainer(manifest.id())))
                .toList();
        for (Manifest manifest : containersLast) {
            // Read before the hub is asked: whoever takes the copy over after that changes its version.
            Optional<Found> found =
                    member.flatMap(server -> reporting(work, () -> find(work, cluster, server, manifest.id())));
            // Also before the hub is asked, or an agent would ask anew for as long as the hold lasts.
            member.filter(server -> found.isPresent())
                    .ifPresent(server -> requireNotHeld(custodian.verdict(server), manifest));
            Fate fate = clearance
                    .fateOf(work, manifest, cluster, found.map(Found::object).orElse(null))
                    .orElse(null);
            if (fate == null) {
                continue;
            }
            if (!fate.leaves()) {
                throw new NotReadyException("the copy in " + cluster.name() + " " + fate.describe());
            }
            if (member.isEmpty()) {
                return false;
            }
            if (found.isPresent()) {
                requireNotHeld(custodian.fresh(member.get()), manifest);
                custodian.noteWrite();
            }
            Fate outcome = found.map(copy -> reporting(work, () -> remove(work, cluster, member.get(), copy, fate)))
                    .orElse(fate);
            if (outcome instanceof Fate.Delete delete && delete.first() && Occupants.anyPodOf(member.get(), manifest)) {
                throw new NotReadyException("pods of " + manifest.id() + " still run in " + cluster.name(), POD_CHECK);
            }
        }
        return true;
    }

    private static void requireNotHeld(Verdict verdict, Manifest manifest) {
        if (verdict.held()) {
            throw new NotReadyException(Work.RECOVERY_WOULD + "remove " + manifest.id() + " from "
                    + verdict.cluster().name());
        }
    }

    private record Found(ResourceType type, Unstructured object) {}

    private static Optional<Found> find(Work work, Cluster cluster, ApiServer member, ObjectId id) {
        return cluster.typeOf(id)
                .or(() -> discover(member, id))
                .flatMap(type -> member.get(type, id.key()).map(tree -> new Found(type, Unstructured.of(tree))))
                .filter(found -> MemberObjects.isOurs(work, found.object())
                        && !found.object().metadata().terminating());
    }

    /** A kind that the Cluster's status lacks may only be unknown, so the member itself must say that it is absent. */
    private static Optional<ResourceType> discover(ApiServer member, ObjectId id) {
        Discovery discovery = Discovery.read(member);
        if (discovery.inDoubt(id.gvk().group())) {
            throw new NotReadyException("the member's API of " + id.gvk() + " is unavailable");
        }
        return Optional.ofNullable(discovery.preferred().get(id.gvk().groupKind()))
                .map(Discovery.Served::type);
    }

    private Fate remove(Work work, Cluster cluster, ApiServer member, Found copy, Fate decided) {
        Unstructured object = copy.object();
        Fate fate = Fates.inMember(
                decided,
                object.tree(),
                () -> Occupants.anyIn(member, object, work, !cluster.metadata().terminating()));
        if (fate instanceof Fate.Release release) {

            member.replace(
                    copy.type(),
                    object.withMetadata(MemberObjects.released(work, object.metadata(), release.spared()))
                            .tree());
            Objects.requireNonNull(leftBehind.get(release.spared())).increment();
            if (release.spared() != Fate.Spared.PRESERVED) {
                // The Work's namespace, which its events are in, goes with its cluster.
                events.warning(
                        cluster.metadata().terminating()
                                ? Events.Subject.of(Kinds.CLUSTER, cluster)
                                : Events.Subject.of(Kinds.WORK, work),
                        "LeftBehind",
                        object + " in " + work.cluster() + " " + fate.describe());
            }
        } else {
            member.delete(
                    copy.type(),
                    object.key(),
                    object.metadata().uid(),
                    object.metadata().resourceVersion());
        }
        return fate;
    }

    private <T> T reporting(Work work, Supplier<T> call) {
        try {
            return call.get();
        } catch (ApiException failure) {
            if (!failure.conflict()) {
                events.warning(
                        Events.Subject.of(Kinds.WORK, work),
                        "SyncFailed",
                        "cannot remove from " + work.cluster() + ": " + failure.getMessage());
            }
            throw failure;
        }
    }
}
