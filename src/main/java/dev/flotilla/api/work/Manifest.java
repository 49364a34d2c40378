package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.RawJson;
import tools.jackson.databind.node.ObjectNode;

/** One object inside a Work. */
public record Manifest(ObjectId id, RawJson content) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Manifest of(ObjectNode tree) {
        ObjectId id = ObjectId.of(tree);
        return new Manifest(
                new ObjectId(
                        id.apiVersion().intern(),
                        id.kind().intern(),
                        id.namespace().intern(),
                        id.name().intern()),
                RawJson.of(tree));
    }

    /** A new tree, which the caller may change. */
    @JsonValue
    public ObjectNode tree() {
        return content.tree();
    }
}
