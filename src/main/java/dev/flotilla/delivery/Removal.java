package dev.flotilla.delivery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.member.Member;
import dev.flotilla.member.Members;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finishes a deleted Work. This is the only place where a member's object is deleted, and a deleted Work is not
 * reason enough: the hub itself must confirm, at this moment, that the copy is no longer wanted.
 */
final class Removal {
    /** On a member's Namespace: objects were left in it on purpose, so it must outlive the hub's. */
    static final String HOLDS_PRESERVED = "flotilla.dev/holds-preserved-objects";

    private final Hub hub;
    private final Members members;

    Removal(Hub hub, Members members) {
        this.hub = hub;
        this.members = members;
    }

    /** @param cluster null if the cache has none */
    void remove(Work work, @Nullable Cluster cluster) {
        if (work.metadata().finalizers().contains(Finalizers.WORK) && isDealtWith(work, cluster)) {
            hub.works().update(work, work.withMetadata(work.metadata().withoutFinalizer(Finalizers.WORK)));
        }
    }

    private boolean isDealtWith(Work work, @Nullable Cluster cluster) {
        if (cluster == null) {
            if (hub.clusters().live(Key.clusterScoped(work.cluster())).isPresent()) {
                throw new NotReadyException(
                        "the cluster " + work.cluster() + " is on the hub but not yet in the cache");
            }
            return true;
        }
        if (hasSuccessor(work)) {
            return true;
        }
        if (cluster.metadata().terminating()) {
            // Deleting the CRD deletes every Cluster, which nobody means as "empty the fleet".
            if (!cluster.ready() || isBeingDeleted(definitionOf(Kinds.CLUSTER))) {
                return true;
            }
        } else if (isStillWanted(work)) {
            // The Work stays as the record of the copy until a successor exists, unless none can be made before it
            // goes.
            if (isBeingDeleted(definitionOf(Kinds.WORK))
                    || (isBeingDeleted(namespaceId(work.key().namespace())) && stays(cluster))) {
                return true;
            }
            throw new NotReadyException("the copy in " + work.cluster() + " is still wanted");
        }
        Optional<Member> member = members.connected(cluster.name()).filter(ignored -> cluster.ready());
        if (member.isEmpty()) {
            return false;
        }
        try {
            work.manifests()
                    .forEach(manifest -> cluster.typeOf(manifest.id())
                            .or(() -> discover(member.get().server(), manifest.id()))
                            .ifPresent(
                                    type -> withdraw(work, cluster, member.get().server(), type, manifest.id())));
        } catch (ApiException failure) {
            if (!failure.conflict()) {
                hub.events()
                        .warning(
                                Subject.of(Kinds.WORK, work),
                                "SyncFailed",
                                "cannot remove from " + cluster.name() + ": " + failure.getMessage());
            }
            throw failure;
        }
        return true;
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

    /** Whether another Work answers for the same copy. Of two that are both being deleted, the later name does. */
    private boolean hasSuccessor(Work work) {
        return work.manifests().size() == 1
                && hub.worksHolding(work.manifests().get(0).id()).stream()
                        .filter(other -> other.cluster().equals(work.cluster())
                                && !other.name().equals(work.name())
                                && (other.permanentId().equals(work.permanentId()) || isFromSameTemplate(other, work)))
                        .flatMap(other -> hub.works().live(other.key()).stream())
                        .anyMatch(other ->
                                !other.metadata().terminating() || other.name().compareTo(work.name()) > 0);
    }

    private static boolean isFromSameTemplate(Work one, Work other) {
        return !one.templateUid().isEmpty() && one.templateUid().equals(other.templateUid());
    }

    private boolean isStillWanted(Work work) {
        if (work.manifests().size() != 1) {
            return false;
        }
        ObjectId id = work.manifests().get(0).id();
        String uid = work.templateUid();
        if (id.gvk().equals(Kinds.NAMESPACE.gvk())
                && hub.templates()
                        .live(id)
                        .filter(namespace -> namespace.metadata().uid().equals(uid)
                                && !namespace.metadata().terminating()
                                && hub.scope().propagatesByItself(namespace))
                        .isPresent()) {
            return true;
        }
        Optional<Key> key = work.binding()
                .map(recorded -> hub.bindingOf(id).map(Binding::key).orElse(recorded));
        if (key.isEmpty()) {
            return false;
        }
        Optional<Binding> binding = hub.bindings()
                .live(key.get())
                .filter(found -> !found.metadata().terminating()
                        && found.templateId().identity().equals(id.identity())
                        && found.spec().resource().uid().equals(uid));
        if (binding.isPresent()) {
            return binding.get().spec().holders().contains(work.cluster())
                    || binding.get().spec().dispatchSuspendedOn(work.cluster());
        }
        // A claimed template whose binding was deleted gets a new one, which may well choose this cluster again.
        return hub.templates().live(id).filter(work::isClaimedBy).isPresent();
    }

    private void withdraw(Work work, Cluster cluster, ApiServer member, ResourceType type, ObjectId id) {
        Unstructured observed = member.get(type, id.key())
                .map(Unstructured::of)
                .filter(found -> MemberObjects.isOurs(work, found))
                .orElse(null);
        if (observed == null || observed.metadata().terminating()) {
            return;
        }
        boolean isNamespace = type.equals(Kinds.NAMESPACE);
        if (work.spec().preserveResourcesOnDeletion() || (isNamespace && mustOutliveHub(observed, cluster, member))) {
            if (type.namespaced()) {
                markAsHoldingPreserved(member, id.namespace());
            }
            member.replace(
                    type,
                    observed.withMetadata(MemberObjects.released(observed.metadata()))
                            .tree());
        } else {
            member.delete(type, id.key(), observed.metadata().uid());
        }
    }

    /** Deleting a namespace deletes all that it holds, so the Works of its objects are dealt with first. */
    private boolean mustOutliveHub(Unstructured namespace, Cluster cluster, ApiServer member) {
        List<Work> inside = hub.worksOn(cluster.name()).stream()
                .filter(work -> work.manifests().stream()
                        .anyMatch(manifest -> manifest.id().namespace().equals(namespace.name())))
                .toList();
        if (inside.stream()
                .anyMatch(work ->
                        work.metadata().terminating() || cluster.metadata().terminating())) {
            throw new NotReadyException("objects in the namespace " + namespace.name() + " are still being removed");
        }
        // Read again, since one of those Works may have marked it just now.
        return !inside.isEmpty()
                || member.get(Kinds.NAMESPACE, namespace.key())
                        .filter(current -> current.at("/metadata/annotations").has(HOLDS_PRESERVED))
                        .isPresent();
    }

    private static void markAsHoldingPreserved(ApiServer member, String namespace) {
        Key key = Key.clusterScoped(namespace);
        member.get(Kinds.NAMESPACE, key)
                .map(Unstructured::of)
                .map(Unstructured::metadata)
                .filter(meta -> !meta.label(Labels.WORK_ID).isEmpty()
                        && meta.annotation(HOLDS_PRESERVED).isEmpty())
                .ifPresent(meta -> {
                    ObjectNode patch = Json.object();
                    patch.putObject("metadata").putObject("annotations").put(HOLDS_PRESERVED, "true");
                    member.patch(Kinds.NAMESPACE, key, patch);
                });
    }

    /** A Cluster's removal deletes its execution namespace too, and the cache may not show that removal yet. */
    private boolean stays(Cluster cluster) {
        return hub.clusters()
                .live(cluster.key())
                .filter(found -> !found.metadata().terminating())
                .isPresent();
    }

    private boolean isBeingDeleted(ObjectId id) {
        return hub.templates()
                .live(id)
                .filter(found -> found.metadata().terminating())
                .isPresent();
    }

    private static ObjectId definitionOf(ResourceType type) {
        return ObjectId.of(Kinds.CRD.gvk(), Key.clusterScoped(type.qualifiedName()));
    }

    private static ObjectId namespaceId(String name) {
        return ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(name));
    }
}
