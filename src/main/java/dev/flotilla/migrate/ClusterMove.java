package dev.flotilla.migrate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.crd.Definitions;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.migrate.Journal.Dependent;
import dev.flotilla.migrate.Journal.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Moves Clusters from Karmada's aggregated API server to the CRD. A Cluster may get a new UID on the way, and the
 * garbage collector deletes whatever names the old one as its owner, so owner references come off first and go back
 * on last. Where both servers share their place in etcd, the CRD finds the very same objects, and none is created.
 */
final class ClusterMove {
    static final Key API = Clusters.API.key();

    private static final Key DEFINITION = Key.clusterScoped(Kinds.CLUSTER.qualifiedName());
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final long POLL_MILLIS = 200;

    private final ApiServer hub;
    private final Journal journal;

    ClusterMove(ApiServer hub) {
        this.hub = hub;
        this.journal = new Journal(hub);
    }

    /** The APIService, while it leads to a server of its own. */
    Optional<ObjectNode> aggregatedApi() {
        return hub.get(Kinds.API_SERVICE, API).filter(api -> api.path("spec").hasNonNull("service"));
    }

    void run(Consumer<String> progress) throws InterruptedException {
        Optional<ObjectNode> api = aggregatedApi();
        if (api.isPresent()) {
            recordAndDetach();
            if (hub.get(Kinds.CRD, DEFINITION).isEmpty()) {
                Definitions.customResources().stream()
                        .filter(definition -> ObjectId.of(definition).key().equals(DEFINITION))
                        .forEach(definition -> hub.create(Kinds.CRD, definition));
            }
            hub.delete(Kinds.API_SERVICE, API, uid(api.get()));
            progress.accept("switched Clusters from the aggregated API server to the CRD");
        }
        List<Entry> entries = journal.entries();
        if (!entries.isEmpty()) {
            awaitDefinition();
        }
        for (Entry entry : entries) {
            String uid = restore(entry);
            entry.dependents().forEach(dependent -> setOwner(dependent, entry.key(), uid));
            journal.strike(entry);
            progress.accept("moved Cluster " + entry.key() + ", which owns "
                    + entry.dependents().size() + " objects");
        }
    }

    private void recordAndDetach() {
        List<ObjectNode> clusters = hub.list(Kinds.CLUSTER, "");
        Map<String, List<Dependent>> dependents = dependentsByOwner();
        for (ObjectNode cluster : clusters) {
            Key key = ObjectId.of(cluster).key();
            List<Dependent> owned = dependents.getOrDefault(uid(cluster), List.of());
            journal.record(cluster, owned);
            owned.forEach(dependent -> setOwner(dependent, key, ""));
        }
        // A Cluster that was deleted since an earlier attempt must not come back.
        Set<Key> present =
                clusters.stream().map(cluster -> ObjectId.of(cluster).key()).collect(Collectors.toSet());
        journal.entries().stream()
                .filter(entry -> !present.contains(entry.key()))
                .forEach(journal::strike);
    }

    /** Every kind is searched: beside Karmada's Secrets, Works and Leases, other controllers' objects can have one. */
    private Map<String, List<Dependent>> dependentsByOwner() {
        var found = new HashMap<String, List<Dependent>>();
        for (Discovery.Served served : Discovery.read(hub).preferred().values()) {
            ResourceType type = served.type();
            if (served.watchable() && !type.gvk().kind().equals("Event")) {
                hub.list(
                        Request.of(Request.Verb.GET, type, new Key("", ""), null),
                        object -> object.at("/metadata/ownerReferences")
                                .valueStream()
                                .filter(ClusterMove::namesACluster)
                                .forEach(reference -> found.computeIfAbsent(
                                                reference.path("uid").asString(""), ignored -> new ArrayList<>())
                                        .add(new Dependent(
                                                type, ObjectId.of(object).key(), uid(object), (ObjectNode)
                                                        reference))));
            }
        }
        return found;
    }

    /** @param ownerUid empty to remove the reference */
    private void setOwner(Dependent dependent, Key cluster, String ownerUid) {
        ObjectNode object = hub.get(dependent.type(), dependent.key())
                .filter(found -> uid(found).equals(dependent.uid()))
                .orElse(null);
        if (object == null) {
            return;
        }
        ArrayNode before = object.withObjectProperty("metadata").withArrayProperty("ownerReferences");
        ArrayNode after = before.deepCopy()
                .removeIf(reference -> namesACluster(reference)
                        && reference.path("name").asString("").equals(cluster.name()));
        if (!ownerUid.isEmpty()) {
            after.add(dependent.reference().deepCopy().put("uid", ownerUid));
        }
        if (!after.equals(before)) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put(
                            "resourceVersion",
                            object.at("/metadata/resourceVersion").asString(""))
                    .set("ownerReferences", after);
            hub.patch(dependent.type(), dependent.key(), patch);
        }
    }

    /** For a moment the hub still forwards to the old server, which is the one that offers {@code clusters/proxy}. */
    private void awaitDefinition() throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        String obstacle = "the aggregated API server still answers";
        while (System.nanoTime() - deadline < 0) {
            try {
                List<String> resources = Json.parse(
                                hub.fetch("/apis/" + Kinds.CLUSTER.gvk().apiVersion(), "application/json"))
                        .path("resources")
                        .valueStream()
                        .map(resource -> resource.path("name").asString(""))
                        .toList();
                if (resources.contains(Kinds.CLUSTER.plural()) && !resources.contains("clusters/proxy")) {
                    return;
                }
            } catch (ApiException notYet) {
                obstacle = notYet.getMessage();
            }
            Thread.sleep(POLL_MILLIS);
        }
        throw new IllegalStateException("the hub does not serve Clusters from the CRD yet: " + obstacle);
    }

    /** Returns the Cluster's UID. */
    private String restore(Entry entry) {
        ObjectNode cluster = hub.get(Kinds.CLUSTER, entry.key())
                .orElseGet(() -> hub.create(Kinds.CLUSTER, Backup.creatable(entry.cluster())));
        if (!cluster.has("status") && entry.cluster().has("status")) {
            cluster.set("status", entry.cluster().get("status"));
            cluster = hub.send(Request.of(Request.Verb.PUT, Kinds.CLUSTER, entry.key(), cluster)
                    .on("status"));
        }
        if (DefaultModels.areOn(Json.read(cluster, Cluster.class))) {
            cluster.withObjectProperty("spec").remove("resourceModels");
            hub.replace(Kinds.CLUSTER, cluster);
        }
        return uid(cluster);
    }

    private static boolean namesACluster(JsonNode reference) {
        return Gvk.of(reference).groupKind().equals(Kinds.CLUSTER.gvk().groupKind());
    }

    private static String uid(JsonNode object) {
        return object.at("/metadata/uid").asString("");
    }
}
