package dev.flotilla.api.json;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** An immutable free-form JSON object, held as canonical bytes: a tenth of a tree's memory, and quick to compare. */
public final class RawJson {
    private final byte[] bytes;

    private RawJson(byte[] bytes) {
        this.bytes = bytes;
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static RawJson of(ObjectNode tree) {
        return new RawJson(Json.canonical(tree));
    }

    /** A new tree, which the caller may change. */
    @JsonValue
    public ObjectNode tree() {
        return Json.parse(bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RawJson that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Leaves the content out, since it may be a Secret's. */
    @Override
    public String toString() {
        return "RawJson[" + bytes.length + " bytes]";
    }
}
