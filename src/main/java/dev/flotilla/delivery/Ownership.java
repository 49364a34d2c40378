package dev.flotilla.delivery;

import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.drift.Writer;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides which fields of a member's object are ours to keep or drop. A server-side apply drops only what an earlier
 * apply of ours declared, so whatever else must go is first put under that entry of the managed fields.
 */
final class Ownership {
    private static final String FIELDS = "fieldsV1";
    private static final String METADATA = "f:metadata";

    private final ObjectNode object;
    private final ObjectNode ours = Json.object();
    private final ArrayNode others = Json.array();
    private boolean changed;

    /**
     * Sorts the object's managed fields.
     * @param takeover whether the object is somebody else's, and is to be overwritten
     * @param whole whether its drift policy owns all of it
     * @param conceded see {@link Comparison#conceded}
     */
    Ownership(ObjectNode object, boolean takeover, boolean whole, List<List<String>> conceded) {
        this.object = object;
        for (JsonNode entry : object.at("/metadata/managedFields")) {
            ObjectNode fields = entry.path(FIELDS) instanceof ObjectNode set ? set.deepCopy() : Json.object();
            boolean comparable =
                    !entry.has("subresource") && entry.path("apiVersion").equals(object.path("apiVersion"));
            if (isOurApply(entry)) {
                unite(ours, fields);
                continue;
            }
            ObjectNode taken = comparable ? taken(Writer.of(entry), fields, takeover, whole) : Json.object();
            conceded.forEach(field -> giveBack(taken, fields, field));
            unite(ours, taken);
            changed |= !taken.isEmpty();
            if (!fields.isEmpty()) {
                others.add(((ObjectNode) entry).deepCopy().set(FIELDS, fields));
            }
        }
    }

    /** The merge patch that hands those fields to our next apply; empty if it has them all. */
    ObjectNode patch() {
        ObjectNode patch = Json.object();
        if (changed) {
            patch.putObject("metadata")
                    .putArray("managedFields")
                    .addAll(others)
                    .addObject()
                    .put("manager", Names.FIELD_MANAGER)
                    .put("operation", "Apply")
                    .put("apiVersion", object.path("apiVersion").asString(""))
                    .put("fieldsType", "FieldsV1")
                    .set(FIELDS, ours);
        }
        return patch;
    }

    /** The whole object as an apply would leave it, but that a list is taken as one value. */
    ObjectNode merged(ObjectNode desired) {
        ObjectNode merged = object.deepCopy();
        merged.withObjectProperty("metadata").remove("managedFields");
        drop(merged, ours);
        overlay(merged, desired);
        return merged;
    }

    private static boolean isOurApply(JsonNode entry) {
        return entry.path("manager").asString("").equals(Names.FIELD_MANAGER)
                && entry.path("operation").asString("").equals("Apply");
    }

    /** Moves out of {@code fields} what their writer may not keep. */
    private static ObjectNode taken(Writer writer, ObjectNode fields, boolean takeover, boolean whole) {
        ObjectNode taken = Json.object();
        if (writer.losesContent(takeover || whole)) {
            taken.setAll(fields).remove(List.of(METADATA, "f:status"));
            fields.retain(METADATA, "f:status");
        }
        if (writer.losesMarks(whole) && fields.get(METADATA) instanceof ObjectNode metadata) {
            for (String marks : List.of("f:labels", "f:annotations")) {
                Optional.ofNullable(metadata.remove(marks))
                        .ifPresent(keys -> taken.withObjectProperty(METADATA).set(marks, keys));
            }
            if (metadata.isEmpty()) {
                fields.remove(METADATA);
            }
        }
        return taken;
    }

    private static void giveBack(ObjectNode taken, ObjectNode fields, List<String> path) {
        String member = path.get(0);
        if (!(taken.get(member) instanceof ObjectNode children)) {
            return;
        }
        if (path.size() == 1) {
            fields.set(member, taken.remove(member));
        } else if (children.has(path.get(1))) {
            ObjectNode kept = fields.withObjectProperty(member);
            giveBack(children, kept, path.subList(1, path.size()));
            // Left empty, either would claim the field as a whole.
            if (children.isEmpty()) {
                taken.remove(member);
            }
            if (kept.isEmpty()) {
                fields.remove(member);
            }
        }
    }

    /** An empty node stands for the field itself, which beside children is written as ".". */
    private static void unite(ObjectNode target, JsonNode source) {
        source.forEachEntry((field, children) -> {
            if (!(target.get(field) instanceof ObjectNode known)) {
                target.set(field, children.deepCopy());
                return;
            }
            if (known.isEmpty() != children.isEmpty()) {
                known.putObject(".");
            }
            unite(known, children);
        });
    }

    private static void drop(ObjectNode value, JsonNode fields) {
        fields.forEachEntry((field, children) -> {
            String name = field.substring(field.indexOf(':') + 1);
            if (!children.isEmpty() && value.get(name) instanceof ObjectNode nested) {
                drop(nested, children);
                if (nested.isEmpty()) {
                    value.remove(name);
                }
            } else if (field.startsWith("f:")) {
                value.remove(name);
            }
        });
    }

    private static void overlay(ObjectNode target, ObjectNode source) {
        source.forEachEntry((field, value) -> {
            if (value instanceof ObjectNode nested && target.get(field) instanceof ObjectNode known) {
                overlay(known, nested);
            } else {
                target.set(field, value);
            }
        });
    }
}
