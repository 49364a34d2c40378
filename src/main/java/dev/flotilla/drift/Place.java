package dev.flotilla.drift;

import dev.flotilla.api.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A field of a member's object, and those who have written it according to the object's managed fields.
 *
 * @param atomic whether it lies within a value that is only ever written as a whole
 */
record Place(List<Step> path, List<Owner> owners, boolean atomic) {
    private static final String FIELD = "f:";
    private static final String KEYED_ENTRY = "k:";
    private static final String SET_ENTRY = "v:";

    /**
     * @param token the field's name, or the entry's index
     * @param name that of a list's entry; empty if it has none
     * @param member how managed fields spell the step
     */
    record Step(String token, String name, String member) {
        boolean answersTo(String written) {
            return written.equals("*") || written.equals(token) || (!name.isEmpty() && written.equals(name));
        }
    }

    /** @param subresource whether it wrote through one, such as {@code scale} */
    record Owner(String manager, Writer writer, boolean subresource, JsonNode fields) {
        Owner within(String member) {
            return new Owner(manager, writer, subresource, fields.path(member));
        }
    }

    static Place root(ObjectNode object) {
        List<Owner> owners = object.at("/metadata/managedFields")
                .valueStream()
                .filter(entry -> !entry.path("subresource").asString("").equals("status")
                        && !entry.path("fieldsV1").isEmpty())
                .map(entry -> new Owner(
                        entry.path("manager").asString(""),
                        Writer.of(entry),
                        entry.has("subresource"),
                        entry.path("fieldsV1")))
                .toList();
        return new Place(List.of(), owners, false);
    }

    Place field(String name) {
        return within(new Step(name, "", FIELD + name));
    }

    /** @param member from {@link #entries}; empty for an entry that nobody owns by itself */
    Place entry(int index, JsonNode entry, String member) {
        return within(new Step(Integer.toString(index), entry.path("name").asString(""), member));
    }

    /** For a list whose entries are owned one by one: what tells each of them apart, and how managed fields spell it. */
    Map<JsonNode, String> entries() {
        var entries = new HashMap<JsonNode, String>();
        owners.stream()
                .flatMap(owner -> owner.fields().propertyNames().stream())
                .filter(member -> member.startsWith(KEYED_ENTRY) || member.startsWith(SET_ENTRY))
                .forEach(member -> entries.put(Json.MAPPER.readTree(member.substring(KEYED_ENTRY.length())), member));
        return entries;
    }

    /** Whether we alone have written it. */
    boolean isOurs() {
        return !owners.isEmpty() && others().findAny().isEmpty();
    }

    Stream<Owner> others() {
        return owners.stream().filter(owner -> owner.writer() != Writer.CONTROL_PLANE);
    }

    boolean inMetadata() {
        return path.get(0).token().equals("metadata");
    }

    /** Whether it is a label or an annotation that ties the copy to the hub. */
    boolean isOurMark() {
        String key = path.get(path.size() - 1).token();
        return inMetadata() && (key.contains("karmada.io/") || key.startsWith("flotilla.dev/"));
    }

    String pointer() {
        JsonPointer pointer = JsonPointer.empty();
        for (Step step : path) {
            pointer = pointer.appendProperty(step.token());
        }
        return pointer.toString();
    }

    /** The way to it in managed fields, or to the atomic value that it lies in. */
    List<String> members() {
        return path.stream()
                .map(Step::member)
                .takeWhile(member -> !member.isEmpty())
                .toList();
    }

    private Place within(Step step) {
        boolean whole = !owners.isEmpty()
                && owners.stream().allMatch(owner -> owner.fields().isEmpty());
        var deeper = new ArrayList<>(path);
        deeper.add(whole ? new Step(step.token(), step.name(), "") : step);
        return new Place(
                deeper,
                whole
                        ? owners
                        : owners.stream()
                                .map(owner -> owner.within(step.member()))
                                .filter(owner -> owner.fields().isObject())
                                .toList(),
                whole);
    }
}
