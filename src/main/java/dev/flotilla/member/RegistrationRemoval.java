package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.brake.HeldDeletions;
import dev.flotilla.enrolment.Revocation;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.recovery.Receipts;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes a member from the hub. A second run finishes an interrupted one. */
public final class RegistrationRemoval {
    /** How the Cluster came to be gone. */
    public enum Outcome {
        REMOVED,
        /** Its finalizers were stripped, so delivered objects may remain on the member. */
        FORCED,
        NOT_REGISTERED
    }

    private static final Duration FORCED_PATIENCE = Duration.ofSeconds(15);

    private final ApiServer hub;
    private final Key key;
    private final RegistrationObjects objects;

    public RegistrationRemoval(ApiServer hub, String name) {
        this.hub = hub;
        key = Key.clusterScoped(name);
        objects = new RegistrationObjects(name);
    }

    /**
     * Deletes the Cluster, which drains it, and waits until it is gone.
     *
     * @param member if it is given, it must be that Cluster's
     */
    public Outcome unjoin(Duration patience, boolean force, @Nullable ApiServer member) throws InterruptedException {
        Optional<Cluster> cluster = hub.get(Kinds.CLUSTER, key).map(object -> Json.read(object, Cluster.class));
        Outcome outcome = Outcome.NOT_REGISTERED;
        if (cluster.isPresent()) {
            check(cluster.get(), member);
            outcome = remove(cluster.get().metadata().uid(), patience, force);
        }
        // Last, since an agent needs its rights for the drain.
        new Revocation(hub).revokeAll(key.name());
        return outcome;
    }

    /** Whether the hub has the Cluster, in pull mode. */
    public boolean isPulled() {
        return hub.get(Kinds.CLUSTER, key)
                .filter(cluster -> !Json.read(cluster, Cluster.class).pushed())
                .isPresent();
    }

    /** Deletes the account and the rights that joining made. The control plane needs them until the Cluster is gone. */
    public void revoke(ApiServer member) {
        forgetHub(member);
        madeByJoining(member).forEach((type, made) -> member.delete(type, made, ""));
        member.delete(RegistrationObjects.ROLE, objects.role(), "");
    }

    /**
     * The same through that very account, which can make only one deletion: the rest follows by garbage collection.
     * Returns false if joining did not make it.
     */
    public boolean revokeItself(ApiServer member) {
        Meta role = member.get(RegistrationObjects.ROLE, objects.role())
                .map(found -> Unstructured.of(found).metadata())
                .orElse(null);
        if (role == null) {
            return false;
        }
        forgetHub(member);
        ObjectNode owned = Json.object();
        owned.putObject("metadata")
                .putArray("ownerReferences")
                .add(Json.tree(new Meta.Owner(
                        RegistrationObjects.ROLE.gvk().apiVersion(),
                        RegistrationObjects.ROLE.gvk().kind(),
                        role.name(),
                        role.uid(),
                        false,
                        false)));
        madeByJoining(member)
                .forEach((type, made) -> member.get(type, made).ifPresent(found -> member.patch(type, made, owned)));
        member.delete(RegistrationObjects.ROLE, objects.role(), role.uid());
        return true;
    }

    /** Only while no other Cluster of this hub stands for the member. */
    private void forgetHub(ApiServer member) {
        String id = RegistrationObjects.idOf(member);
        if (hub.list(Kinds.CLUSTER, "").stream()
                .noneMatch(other -> RegistrationObjects.idOf(Json.read(other, Cluster.class))
                        .equals(id))) {
            RegistrationObjects.identityOf(hub).ifPresent(uid -> Receipts.forget(member, uid));
        }
    }

    private void check(Cluster cluster, @Nullable ApiServer member) {
        String id = RegistrationObjects.idOf(cluster);
        if (member != null && !id.isEmpty() && !id.equals(RegistrationObjects.idOf(member))) {
            throw refusal("--cluster-kubeconfig leads to a different cluster");
        }
    }

    private Outcome remove(String uid, Duration patience, boolean force) throws InterruptedException {
        hub.delete(Kinds.CLUSTER, key, uid);
        if (RegistrationWait.until(patience, () -> lingering(uid).isEmpty())) {
            return Outcome.REMOVED;
        }
        if (!force) {
            throw refusal("it is still being drained after " + patience.toSeconds() + " s" + aboutHeldCopies()
                    + ". Run this again to wait longer, or with --force to leave its objects on the member");
        }
        if (!RegistrationWait.until(FORCED_PATIENCE, () -> abandon(uid))) {
            throw refusal("it is held by the finalizers "
                    + lingering(uid)
                            .map(cluster -> cluster.at("/metadata/finalizers").toString())
                            .orElse("[]"));
        }
        return Outcome.FORCED;
    }

    private String aboutHeldCopies() {
        int held = new HeldDeletions(hub)
                .list(new HeldDeletions.Filter("", key.name()))
                .size();
        return held == 0
                ? ""
                : ", and a deletion budget holds " + held + " copies until flotilla deletions approve --cluster " + key;
    }

    /** The Cluster goes last, so that an interrupted run can be repeated. Returns whether it is gone. */
    private boolean abandon(String uid) {
        Optional<ObjectNode> cluster = lingering(uid);
        if (cluster.isEmpty()) {
            return true;
        }
        String namespace = Names.executionNamespace(key.name());
        try {
            hub.delete(Kinds.NAMESPACE, Key.clusterScoped(namespace), "");
            hub.list(Kinds.WORK, namespace).forEach(work -> release(Kinds.WORK, work, Finalizers.WORK));
            release(Kinds.CLUSTER, cluster.get(), Finalizers.CLUSTER);
        } catch (ApiException failure) {
            if (!failure.conflict() && !failure.notFound()) {
                throw failure;
            }
        }
        return lingering(uid).isEmpty();
    }

    private void release(ResourceType type, ObjectNode object, String finalizer) {
        Meta metadata = Json.read(object.path("metadata"), Meta.class);
        if (metadata.finalizers().contains(finalizer)) {
            ObjectNode patch = Json.object();
            ArrayNode kept = patch.putObject("metadata")
                    .put("resourceVersion", metadata.resourceVersion())
                    .putArray("finalizers");
            metadata.withoutFinalizer(finalizer).finalizers().forEach(kept::add);
            hub.patch(type, metadata.key(), patch);
        }
    }

    private Optional<ObjectNode> lingering(String uid) {
        return hub.get(Kinds.CLUSTER, key)
                .filter(cluster -> cluster.at("/metadata/uid").asString("").equals(uid));
    }

    /** All but the role. The namespace counts only if it holds nothing else, such as another hub's registration. */
    private Map<ResourceType, Key> madeByJoining(ApiServer member) {
        var made = new LinkedHashMap<ResourceType, Key>();
        made.put(RegistrationObjects.ROLE_BINDING, objects.role());
        made.put(RegistrationObjects.ACCOUNT, objects.account());
        made.put(Kinds.SECRET, objects.account());
        Set<String> ours = Set.of(objects.account().name(), RegistrationObjects.IMPERSONATOR.name());
        member.get(Kinds.NAMESPACE, RegistrationObjects.NAMESPACE)
                .map(namespace -> Unstructured.of(namespace).metadata())
                .filter(namespace ->
                        !namespace.terminating() && namespace.labels().containsKey(Labels.SYSTEM))
                .filter(namespace ->
                        !new Inventory(member).isOccupied(namespace.name(), id -> ours.contains(id.name())))
                .ifPresent(namespace -> made.put(Kinds.NAMESPACE, namespace.key()));
        return made;
    }

    private IllegalStateException refusal(String why) {
        return new IllegalStateException("cannot unjoin " + key + ": " + why);
    }
}
