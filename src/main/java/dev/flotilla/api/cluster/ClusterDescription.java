package dev.flotilla.api.cluster;

import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** What policies select and spread by. An empty part leaves that of a registered cluster as it is. */
public record ClusterDescription(String provider, String region, List<String> zones, Map<String, String> labels) {
    /** A Cluster with just these fields. It is a merge patch, and without its nulls an object to create. */
    public ObjectNode toCluster(String name) {
        ObjectNode cluster = Json.object();
        cluster.putObject("metadata").put("name", name).set("labels", Json.tree(labels));
        ObjectNode spec = cluster.putObject("spec");
        if (!provider.isEmpty()) {
            spec.put("provider", provider);
        }
        if (!region.isEmpty()) {
            spec.put("region", region);
        }
        if (!zones.isEmpty()) {
            zones.forEach(spec.putNull("zone").putArray("zones")::add);
        }
        return cluster;
    }
}
