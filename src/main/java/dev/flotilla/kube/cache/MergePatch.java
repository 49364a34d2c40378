package dev.flotilla.kube.cache;

import dev.flotilla.api.json.Json;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON merge patch from one version of an object to another. Fields that neither version knows are untouched. */
public final class MergePatch {
    private MergePatch() {}

    public static ObjectNode between(JsonNode before, JsonNode after) {
        ObjectNode patch = Json.object();
        for (Map.Entry<String, JsonNode> field : before.properties()) {
            if (!after.has(field.getKey())) {
                patch.putNull(field.getKey());
            }
        }
        for (Map.Entry<String, JsonNode> field : after.properties()) {
            JsonNode old = before.path(field.getKey());
            JsonNode value = field.getValue();
            if (old.isObject() && value.isObject()) {
                ObjectNode nested = between(old, value);
                if (!nested.isEmpty()) {
                    patch.set(field.getKey(), nested);
                }
            } else if (!(old.isMissingNode() && value.isNull()) && !old.equals(MergePatch::compareLeaves, value)) {
                patch.set(field.getKey(), value);
            }
        }
        return patch;
    }

    /** Numbers are equal by value, whatever their width. */
    private static int compareLeaves(JsonNode left, JsonNode right) {
        if (left.isNumber() && right.isNumber()) {
            return left.decimalValue().compareTo(right.decimalValue());
        }
        return left.equals(right) ? 0 : 1;
    }
}
