package dev.flotilla.simulation;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Request;
import dev.flotilla.member.SelfRegistration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Kubernetes' own controllers on one server: the garbage collector, deleting namespaces and CRDs and, on a member, rollouts. */
final class Controllers {
    /** One write that a controller is about to make. */
    record Chore(String description, Runnable action) {}

    private final World world;
    private final ObjectStore store;
    private final MemoryServer server;
    private final boolean rollsOut;
    private List<Chore> chores = List.of();
    private long choresVersion;
    private boolean stalled;
    private boolean jammed;

    Controllers(World world, ObjectStore store, boolean rollsOut) {
        this.world = world;
        this.store = store;
        this.server = new MemoryServer(store);
        this.rollsOut = rollsOut;
    }

    List<Chore> chores() {
        boolean stalledNow = world.stalled.contains(store.name());
        if (choresVersion != store.version()
                || stalled != stalledNow
                || jammed != world.jammed.contains(store.name())) {
            stalled = stalledNow;
            jammed = world.jammed.contains(store.name());
            choresVersion = store.version();
            chores = findChores();
        }
        return chores;
    }

    void forget() {
        choresVersion = -1;
    }

    private List<Chore> findChores() {
        var found = new ArrayList<Chore>();
        List<String> closing = store.all(Kinds.NAMESPACE).stream()
                .filter(Trees::terminating)
                .map(Trees::name)
                .toList();
        var empty = new ArrayList<>(closing);
        ObjectNode definition = store.find(Kinds.CRD, Manifests.DEFINITION);
        boolean undefining = definition != null && Trees.terminating(definition);
        for (ResourceType type : store.types()) {
            for (ObjectNode object : store.all(type)) {
                Key key = Trees.key(object);
                empty.remove(key.namespace());
                if (Trees.terminating(object)) {
                    continue;
                }
                if (closing.contains(key.namespace())
                        || hasLostItsOwners(object)
                        || (undefining && type.equals(Manifests.WIDGET))) {
                    found.add(chore("collects " + type.plural(), key, () -> server.delete(type, key, "")));
                } else if (rollsOut && !stalled && type.equals(Kinds.CLAIM) && !Intent.isBound(object)) {
                    ObjectNode bound = Json.object().set("status", Json.object().put("phase", "Bound"));
                    found.add(chore(
                            "binds",
                            key,
                            () -> server.send(Request.of(Request.Verb.PATCH, type, key, bound)
                                    .on("status"))));
                } else if (rollsOut && type.equals(Kinds.DEPLOYMENT) && Kubelet.plays(object)) {
                    if (!stalled) {
                        new Kubelet(store, object, jammed)
                                .next()
                                .ifPresent(action -> found.add(chore("runs pods of", key, action)));
                    }
                } else if (rollsOut && !stalled && type.equals(Kinds.DEPLOYMENT) && !isRolledOut(object)) {
                    int replicas = object.at("/spec/replicas").asInt();
                    found.add(chore("rolls out", key, () -> Manifests.report(server, object, replicas)));
                }
            }
        }
        Key pulled = Key.clusterScoped(World.PULLED);
        ObjectNode cluster = world.hasAgent ? store.find(Kinds.CLUSTER, pulled) : null;
        if (Trees.alive(cluster) && cluster.at("/spec/syncMode").asString().equals("Push")) {
            // As its agent does at start. The hub may have begun to deliver by then.
            String identity =
                    Trees.uid(world.members.get(World.PULLED).find(Kinds.NAMESPACE, Key.clusterScoped("kube-system")));
            var registration = new SelfRegistration(World.PULLED, "", "", List.of(), Map.of());
            found.add(chore("turns to pull mode", pulled, () -> registration.register(server, identity)));
        }
        if (undefining && store.all(Manifests.WIDGET).isEmpty()) {
            found.add(chore(
                    "removes definition", Manifests.DEFINITION, () -> store.remove(Kinds.CRD, Manifests.DEFINITION)));
        }
        empty.stream()
                .map(Key::clusterScoped)
                .forEach(key -> found.add(chore("removes namespace", key, () -> store.remove(Kinds.NAMESPACE, key))));
        return found;
    }

    private Chore chore(String verb, Key key, Runnable action) {
        return new Chore(store.name() + " " + verb + " " + key, action);
    }

    private boolean hasLostItsOwners(ObjectNode object) {
        JsonNode owners = object.path("metadata").path("ownerReferences");
        return !owners.isEmpty()
                && owners.valueStream().noneMatch(owner -> {
                    ResourceType type = Manifests.typeOf(owner);
                    String namespace = type.namespaced() ? Trees.key(object).namespace() : "";
                    ObjectNode found = store.find(
                            type, new Key(namespace, owner.path("name").asString()));
                    return found != null
                            && Trees.uid(found).equals(owner.path("uid").asString());
                });
    }

    static boolean isRolledOut(ObjectNode deployment) {
        JsonNode status = deployment.path("status");
        return status.path("observedGeneration")
                        .equals(deployment.path("metadata").path("generation"))
                && status.path("readyReplicas").equals(deployment.path("spec").path("replicas"));
    }
}
