package dev.flotilla.kube.client;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What an API server serves, from its aggregated discovery (Kubernetes 1.27 and later).
 *
 * @param resources within a group, the preferred version comes first
 * @param unknown group versions whose aggregated server did not answer: what they serve is unknown, not absent
 */
public record Discovery(List<Served> resources, Set<String> unknown) {
    public static final String ACCEPT = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
            + "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList";

    /** {@code watchable} means that it can be listed, watched and deleted, and so can be a template. */
    public record Served(ResourceType type, boolean watchable, boolean hasStatus, List<String> shortNames) {}

    public static Discovery read(ApiServer server) {
        var resources = new ArrayList<Served>();
        var unknown = new TreeSet<String>();
        for (String path : List.of("/api", "/apis")) {
            for (JsonNode group : groups(server, path)) {
                String name = group.at("/metadata/name").asString("");
                for (JsonNode version : group.path("versions")) {
                    String apiVersion = (name.isEmpty() ? "" : name + "/")
                            + version.path("version").asString("");
                    if (version.path("freshness").asString("").equals("Stale")) {
                        unknown.add(apiVersion);
                    } else {
                        version.path("resources")
                                .forEach(
                                        resource -> served(apiVersion, resource).ifPresent(resources::add));
                    }
                }
            }
        }
        return new Discovery(List.copyOf(resources), unknown);
    }

    /** Each kind once, in its preferred version, by {@link Gvk#groupKind()}. */
    public Map<String, Served> preferred() {
        var preferred = new LinkedHashMap<String, Served>();
        resources.forEach(served -> preferred.putIfAbsent(served.type().gvk().groupKind(), served));
        return preferred;
    }

    /** The API versions of each kind, the preferred one first, by {@link Gvk#groupKind()}. */
    public Map<String, List<String>> versions() {
        return resources.stream()
                .map(served -> served.type().gvk())
                .distinct()
                .collect(Collectors.groupingBy(
                        Gvk::groupKind, Collectors.mapping(Gvk::apiVersion, Collectors.toList())));
    }

    /** Whether the absence of a kind in that group means nothing. */
    public boolean inDoubt(String group) {
        return unknown.stream()
                .anyMatch(apiVersion -> new Gvk(apiVersion, "").group().equals(group));
    }

    private static JsonNode groups(ApiServer server, String path) {
        try {
            ObjectNode document = Json.parse(server.fetch(path, ACCEPT));
            if (document.path("kind").asString("").equals("APIGroupDiscoveryList")) {
                return document.path("items");
            }
        } catch (JacksonException garbled) {
            throw new ApiException(0, "Garbled", "GET " + path + ": the reply is not a JSON object");
        }
        throw new ApiException(
                406,
                "NotAcceptable",
                "the server has no aggregated discovery; Flotilla needs Kubernetes 1.27 or later");
    }

    private static Optional<Served> served(String apiVersion, JsonNode resource) {
        String kind = resource.at("/responseKind/kind").asString("");
        if (kind.isEmpty()) {
            return Optional.empty();
        }
        var type = new ResourceType(
                new Gvk(apiVersion, kind),
                resource.path("resource").asString(""),
                resource.path("scope").asString("").equals("Namespaced"));
        boolean hasStatus = resource.path("subresources")
                .valueStream()
                .anyMatch(each -> each.path("subresource").asString("").equals("status"));
        boolean watchable = texts(resource.path("verbs")).containsAll(List.of("list", "watch", "delete"));
        return Optional.of(new Served(type, watchable, hasStatus, texts(resource.path("shortNames"))));
    }

    private static List<String> texts(JsonNode array) {
        return array.valueStream().map(each -> each.asString("")).toList();
    }
}
