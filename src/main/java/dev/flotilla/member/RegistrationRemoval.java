package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes a push-mode member from the hub. A second run finishes an interrupted one. */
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

    /** Deletes the Cluster. A member that is given also loses the account and the rights that joining made. */
    public Outcome unjoin(Duration patience, boolean force, @Nullable ApiServer member) throws InterruptedException {
        Optional<Cluster> cluster = hub.get(Kinds.CLUSTER, key).map(object -> Json.read(object, Cluster.class));
        Outcome outcome = Outcome.NOT_REGISTERED;
        if (cluster.isPresent()) {
            check(cluster.get(), member);
            outcome = remove(cluster.get().metadata().uid(), patience, force);
        }
        // Only now: the control plane needs these rights to take its objects back.
        if (member != null) {
            cleanUp(member);
        }
        return outcome;
    }

    private void check(Cluster cluster, @Nullable ApiServer member) {
        if (!cluster.pushed()) {
            throw refusal("it is in pull mode, so its agent would register it again");
        }
        String id = cluster.spec().id();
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
            throw refusal("it is still being removed after " + patience.toSeconds()
                    + " s. Run this again to wait longer, or with --force to leave its objects on the member");
        }
        if (!RegistrationWait.until(FORCED_PATIENCE, () -> abandon(uid))) {
            throw refusal("it is held by the finalizers "
                    + lingering(uid)
                            .map(cluster -> cluster.at("/metadata/finalizers").toString())
                            .orElse("[]"));
        }
        return Outcome.FORCED;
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

    private void cleanUp(ApiServer member) {
        member.delete(RegistrationObjects.ROLE_BINDING, objects.role(), "");
        member.delete(RegistrationObjects.ROLE, objects.role(), "");
        member.delete(RegistrationObjects.ACCOUNT, objects.account(), "");
        member.delete(Kinds.SECRET, objects.account(), "");
        // Another hub may have registered the same member under another name.
        List<String> ours = List.of("default", RegistrationObjects.IMPERSONATOR.name());
        boolean shared = Stream.of(RegistrationObjects.ACCOUNT, Kinds.SECRET)
                .flatMap(type -> member.list(type, Names.CLUSTER_NAMESPACE).stream())
                .anyMatch(object -> !ours.contains(ObjectId.of(object).name()));
        member.get(Kinds.NAMESPACE, RegistrationObjects.NAMESPACE)
                .map(namespace -> Json.read(namespace.path("metadata"), Meta.class))
                .filter(namespace -> !shared
                        && !namespace.terminating()
                        && namespace.labels().containsKey(Labels.SYSTEM))
                .ifPresent(namespace -> member.delete(Kinds.NAMESPACE, namespace.key(), namespace.uid()));
    }

    private IllegalStateException refusal(String why) {
        return new IllegalStateException("cannot unjoin " + key + ": " + why);
    }
}
