package dev.flotilla.api.core;

import dev.flotilla.api.json.RawJson;
import io.fabric8.zjsonpatch.DiffFlags;
import io.fabric8.zjsonpatch.JsonDiff;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One difference between two versions of an object. Those of a Secret carry no values.
 *
 * @param operation {@code add}, {@code remove} or {@code replace}
 * @param path a JSON pointer
 * @param from the old value as JSON; empty if there was none
 * @param to the new value as JSON; empty if there is none
 */
public record FieldChange(String operation, String path, String from, String to) {

    public static List<FieldChange> between(ObjectNode before, ObjectNode after) {
        Gvk kind = Gvk.of(before);
        EnumSet<DiffFlags> flags = DiffFlags.dontNormalizeOpIntoMoveAndCopy();
        flags.add(DiffFlags.ADD_ORIGINAL_VALUE_ON_REPLACE);
        flags.remove(DiffFlags.OMIT_VALUE_ON_REMOVE);
        var changes = new ArrayList<FieldChange>();
        // Through canonical bytes, so that neither key order nor the width of a number counts as a change.
        for (JsonNode step :
                JsonDiff.asJson(RawJson.of(before).tree(), RawJson.of(after).tree(), flags)) {
            String operation = step.path(JsonDiff.OP).asString();
            boolean removal = operation.equals("remove");
            JsonNode from = step.get(removal ? JsonDiff.VALUE : JsonDiff.FROM_VALUE);
            JsonNode to = removal ? null : step.get(JsonDiff.VALUE);
            changes.add(new FieldChange(
                    operation,
                    step.path(JsonDiff.PATH).asString(),
                    ShownValues.of(kind, from, to),
                    ShownValues.of(kind, to, from)));
        }
        return changes;
    }

    public FieldChange withoutValues() {
        return new FieldChange(operation, path, ShownValues.hidden(from), ShownValues.hidden(to));
    }

    @Override
    public String toString() {
        return path + ": " + ShownValues.change(from, to);
    }
}
