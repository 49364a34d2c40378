package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * An agent's registration of its own Cluster. The descriptions count only for a new Cluster: from then on they are the
 * hub's to change.
 */
public record SelfRegistration(
        String name, String provider, String region, List<String> zones, Map<String, String> labels) {
    public SelfRegistration {
        var unused = new RegistrationObjects(name);
    }

    /** What identifies the agent's member. */
    public static String identityOf(ApiServer member) {
        return RegistrationObjects.idOf(member);
    }

    /** Creates the Cluster, or turns it to pull mode, unless it stands for another member. */
    public void register(ApiServer hub, String identity) {
        Optional<Cluster> existing = find(hub);
        if (existing.isEmpty()) {
            hub.create(Kinds.CLUSTER, described(identity));
            return;
        }
        Cluster cluster = existing.get();
        boolean complete = !cluster.pushed()
                && !cluster.metadata().annotation(Annotations.MEMBER_UID).isEmpty();
        if (!complete && standsFor(cluster, identity) && !cluster.metadata().terminating()) {
            ObjectNode patch = claimed(
                    cluster.spec().id().isEmpty() ? identity : cluster.spec().id(), identity);
            patch.withObjectProperty("metadata")
                    .put("resourceVersion", cluster.metadata().resourceVersion());
            hub.patch(Kinds.CLUSTER, cluster.key(), patch);
        }
    }

    /** Why the agent must not act, by what the hub holds now; empty if it may. */
    public String objection(ApiServer hub, String identity) {
        Cluster cluster = find(hub).orElse(null);
        if (cluster == null) {
            return "The hub has no Cluster " + name + " any more.";
        }
        if (!standsFor(cluster, identity)) {
            return "The hub's Cluster " + name
                    + " stands for another member. Correct --cluster-name or, if the member was rebuilt, invite it again with --rebuilt.";
        }
        return cluster.pushed() ? "The Cluster " + name + " is in push mode, so the hub delivers to it." : "";
    }

    private Optional<Cluster> find(ApiServer hub) {
        return hub.get(Kinds.CLUSTER, Key.clusterScoped(name)).map(object -> Json.read(object, Cluster.class));
    }

    private static boolean standsFor(Cluster cluster, String identity) {
        String remembered = RegistrationObjects.idOf(cluster);
        return remembered.isEmpty() || remembered.equals(identity);
    }

    private ObjectNode described(String identity) {
        ObjectNode cluster = claimed(identity, identity);
        cluster.withObjectProperty("metadata").put("name", name).set("labels", Json.tree(labels));
        ObjectNode spec =
                cluster.withObjectProperty("spec").put("provider", provider).put("region", region);
        zones.forEach(zone -> spec.withArrayProperty("zones").add(zone));
        spec.removeIf(value -> value.isString() && value.asString().isEmpty());
        return cluster;
    }

    private static ObjectNode claimed(String id, String identity) {
        ObjectNode cluster = Json.object();
        cluster.withObject("/metadata/annotations").put(Annotations.MEMBER_UID, identity);
        cluster.putObject("spec").put("id", id).put("syncMode", ClusterSpec.PULL);
        return cluster;
    }
}
