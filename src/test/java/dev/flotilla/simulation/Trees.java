package dev.flotilla.simulation;

import dev.flotilla.api.core.Key;
import dev.flotilla.kube.client.ApiServer;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Reads API objects as plain trees, so that the simulation does not see them through the code under test. */
final class Trees {
    private Trees() {}

    static Key key(JsonNode object) {
        return new Key(object.path("metadata").path("namespace").asString(""), name(object));
    }

    static String name(JsonNode object) {
        return object.path("metadata").path("name").asString("");
    }

    static String uid(JsonNode object) {
        return object.path("metadata").path("uid").asString("");
    }

    static String label(JsonNode object, String key) {
        return object.path("metadata").path("labels").path(key).asString("");
    }

    static String annotation(JsonNode object, String key) {
        return object.path("metadata").path("annotations").path(key).asString("");
    }

    static boolean terminating(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }

    static boolean alive(JsonNode object) {
        return object != null && !terminating(object);
    }

    static List<String> finalizers(JsonNode object) {
        return texts(object.path("metadata").path("finalizers"));
    }

    static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asString).toList();
    }

    /** One field of every item. */
    static List<String> each(JsonNode array, String field) {
        return array.valueStream().map(item -> item.path(field).asString("")).toList();
    }

    static boolean holds(JsonNode object, String condition) {
        return object.at("/status/conditions")
                .valueStream()
                .anyMatch(each -> each.path("type").asString().equals(condition)
                        && each.path("status").asString().equals("True"));
    }

    /** Whether the object exists and is in a query's namespace, has its name, and has its label {@code key=value}. */
    static boolean selected(Map<String, String> query, JsonNode object) {
        if (object == null
                || !query.getOrDefault(ApiServer.NAMESPACE, key(object).namespace())
                        .equals(key(object).namespace())
                || !query.getOrDefault("fieldSelector", "")
                        .matches("status.*|(metadata.name=" + Pattern.quote(name(object)) + ")?")) {
            return false;
        }
        String selector = query.getOrDefault("labelSelector", "");
        if (selector.isEmpty()) {
            return true;
        }
        int split = selector.indexOf('=');
        return label(object, selector.substring(0, split)).equals(selector.substring(split + 1));
    }
}
