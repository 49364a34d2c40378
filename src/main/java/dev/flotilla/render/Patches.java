package dev.flotilla.render;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Overriders;
import io.fabric8.zjsonpatch.CompatibilityFlags;
import io.fabric8.zjsonpatch.JsonPatch;
import java.util.EnumSet;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** JSON Patch as override policies write it, in which a negative index counts from the end of an array. */
final class Patches {
    private static final Pattern NEGATIVE_INDEX = Pattern.compile("/(-[1-9][0-9]{0,8})(?=/|$)");

    private Patches() {}

    /** A patched copy of the document. */
    static JsonNode apply(JsonNode document, Overriders.Operator operator, String path, @Nullable JsonNode value) {
        String verb = operator.name().toLowerCase(Locale.ROOT);
        try {
            ObjectNode step = Json.object()
                    .put("op", verb)
                    .put("path", withPlainIndexes(document, path, operator == Overriders.Operator.ADD));
            // In the key order that the hub stores, which shows in an embedded JSON document.
            step.set("value", value == null ? step.nullNode() : Json.MAPPER.readTree(Json.canonical(value)));
            return JsonPatch.apply(
                    Json.array().add(step), document, EnumSet.of(CompatibilityFlags.FORBID_REMOVE_MISSING_OBJECT));
        } catch (RuntimeException failure) {
            // The library's message may quote the document, which may be a Secret.
            String missing = operator == Overriders.Operator.ADD ? "its parent does not exist" : "it does not exist";
            throw new RenderException("cannot " + verb + " " + path + ": "
                    + (path.startsWith("/") ? missing : "it is not a JSON pointer"));
        }
    }

    private static String withPlainIndexes(JsonNode document, String path, boolean inserting) {
        var plain = new StringBuilder();
        int copied = 0;
        for (Matcher index = NEGATIVE_INDEX.matcher(path); index.find(); ) {
            plain.append(path, copied, index.start());
            copied = index.start();
            if (document.at(plain.toString()) instanceof ArrayNode array) {
                int length = array.size() + (inserting && index.end() == path.length() ? 1 : 0);
                plain.append('/').append(length + Integer.parseInt(index.group(1)));
                copied = index.end();
            }
        }
        return plain.append(path, copied, path.length()).toString();
    }
}
