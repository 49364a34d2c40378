package dev.flotilla.drift;

import dev.flotilla.api.json.Json;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The entries of a member's list, found by the fields that tell them apart. */
final class KeyedList {
    record Entry(JsonNode value, Place place) {}

    /** Empty for a list of plain values. */
    private final Set<String> keys = new TreeSet<>();

    private final Map<JsonNode, Entry> untaken = new LinkedHashMap<>();

    KeyedList(JsonNode found, Place place) {
        Map<JsonNode, String> members = place.entries();
        members.keySet().forEach(key -> keys.addAll(key.propertyNames()));
        for (int index = 0; index < found.size(); index++) {
            JsonNode value = found.get(index);
            JsonNode key = keyOf(value);
            untaken.put(key, new Entry(value, place.entry(index, value, members.getOrDefault(key, ""))));
        }
    }

    /** The member's twin of a manifest's entry, which may leave a key such as a port's protocol to its default. */
    Optional<Entry> take(JsonNode wanted) {
        JsonNode key = keyOf(wanted);
        Optional<JsonNode> known = key.size() == keys.size()
                ? Optional.of(key)
                : untaken.keySet().stream()
                        .filter(other -> key.properties().stream()
                                .allMatch(part -> part.getValue().equals(other.get(part.getKey()))))
                        .findFirst();
        return known.map(untaken::remove);
    }

    Collection<Entry> rest() {
        return untaken.values();
    }

    private JsonNode keyOf(JsonNode entry) {
        return entry instanceof ObjectNode fields ? Json.object().setAll(fields).retain(keys) : entry;
    }
}
