package dev.flotilla.drift;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ShownValues;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Drift;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A copy against what would be written to it. A field that we alone own has not drifted, whatever its value: the
 * difference is then the hub's own edit, a default, or the work of the member's admission.
 */
public final class Comparison {
    private static final JsonNode ABSENT = Json.MAPPER.missingNode();

    /** A Secret's {@code stringData} is never stored. */
    private static final Set<String> NOT_CONTENT = Set.of("apiVersion", "kind", "metadata", "status", "stringData");

    private final Gvk kind;
    private final DriftRules rules;
    private final boolean delivered;
    private final List<Drift> reverted = new ArrayList<>();
    private final List<Drift> reported = new ArrayList<>();
    private final List<List<String>> conceded = new ArrayList<>();
    private final ObjectNode object;

    /**
     * Compares.
     *
     * @param live with its managed fields
     * @param delivered whether the copy has been written from this very manifest before
     */
    public Comparison(ObjectNode wanted, ObjectNode live, DriftRules rules, boolean delivered) {
        this.kind = Gvk.of(wanted);
        this.rules = rules;
        this.delivered = delivered;
        object = wanted.deepCopy();
        Place root = Place.root(live);
        compareFields(object, live, root, true, name -> !NOT_CONTENT.contains(name));
        compareFields(
                object.withObjectProperty("metadata"),
                live.path("metadata"),
                root.field("metadata"),
                true,
                Set.of("labels", "annotations")::contains);
    }

    /** What to write: the wanted object, with the member's values wherever they are to stay. */
    public ObjectNode object() {
        return object;
    }

    /** The drift that writing it undoes. */
    public List<Drift> reverted() {
        return reverted;
    }

    /** The drift that stays, and is not ignored. */
    public List<Drift> reported() {
        return reported;
    }

    /** The fields that must stay their present managers', each as its way through the managed fields. */
    public List<List<String>> conceded() {
        return conceded;
    }

    /** Returns the value to write. {@code declared} says that the manifest has the value around this one. */
    private JsonNode compare(JsonNode wanted, JsonNode found, Place place, boolean declared) {
        if (wanted.equals(found) || (wanted.isMissingNode() && place.owners().isEmpty())) {
            return wanted;
        }
        if (wanted instanceof ObjectNode fields
                && (found.isObject() || (found.isMissingNode() && place.inMetadata()))) {
            compareFields(fields, found, place, true, name -> true);
            return fields;
        }
        if (wanted instanceof ArrayNode entries && found.isArray()) {
            return place.entries().isEmpty()
                    ? compareByPosition(entries, found, place)
                    : compareByKey(entries, found, place, true);
        }
        if (wanted.isMissingNode() && !place.atomic() && found.isObject() && !found.isEmpty()) {
            compareFields(Json.object(), found, place, false, name -> true);
            return ABSENT;
        }
        if (wanted.isMissingNode() && found.isArray() && !place.entries().isEmpty()) {
            compareByKey(Json.array(), found, place, false);
            return ABSENT;
        }
        return judge(wanted, found, place, declared);
    }

    private void compareFields(
            ObjectNode wanted, JsonNode found, Place place, boolean declared, Predicate<String> compared) {
        var names = new TreeSet<>(wanted.propertyNames());
        names.addAll(found.propertyNames());
        names.stream().filter(compared).forEach(name -> {
            JsonNode value = compare(wanted.path(name), found.path(name), place.field(name), declared);
            if (value.isMissingNode()) {
                wanted.remove(name);
            } else {
                wanted.set(name, value);
            }
        });
    }

    private ArrayNode compareByPosition(ArrayNode wanted, JsonNode found, Place place) {
        ArrayNode result = Json.array();
        for (int index = 0; index < Math.max(wanted.size(), found.size()); index++) {
            JsonNode entry = found.path(index);
            result.add(compare(wanted.path(index), entry, place.entry(index, entry, ""), true));
        }
        return result.removeIf(JsonNode::isMissingNode);
    }

    private ArrayNode compareByKey(ArrayNode wanted, JsonNode found, Place place, boolean declared) {
        var list = new KeyedList(found, place);
        ArrayNode result = Json.array();
        for (int index = 0; index < wanted.size(); index++) {
            JsonNode entry = wanted.get(index);
            Place missing = place.entry(index, entry, "");
            result.add(list.take(entry)
                    .map(twin -> compare(entry, twin.value(), twin.place(), true))
                    .orElseGet(() -> judge(entry, ABSENT, missing, true)));
        }
        list.rest().forEach(extra -> result.add(judge(ABSENT, extra.value(), extra.place(), declared)));
        return result.removeIf(JsonNode::isMissingNode);
    }

    /** Decides on one difference. */
    private JsonNode judge(JsonNode wanted, JsonNode found, Place place, boolean declared) {
        Optional<Place.Owner> author = place.others()
                .filter(owner -> !wanted.isMissingNode() || (declared && place.atomic()) || loses(owner, place))
                .findFirst();
        // In a new manifest, what the copy lacks may be what the hub has just added.
        boolean removed = delivered && found.isMissingNode() && !isBlank(wanted);
        boolean rewritten = author.isPresent() || (delivered && !wanted.isMissingNode());
        if (place.isOurs() || !(found.isMissingNode() ? removed : rewritten)) {
            return wanted;
        }
        var drift = new Drift(
                place.pointer(),
                author.map(Place.Owner::manager).orElse(""),
                ShownValues.of(kind, wanted, found),
                ShownValues.of(kind, found, wanted));
        boolean ignored = rules.ignores(place.path());
        if (place.isOurMark() || !(ignored || (delivered && rules.onlyReports()))) {
            reverted.add(drift);
            return wanted;
        }
        if (!ignored) {
            reported.add(drift);
        }
        if (author.isPresent()) {
            conceded.add(place.members());
        }
        return found;
    }

    private boolean loses(Place.Owner owner, Place place) {
        return !owner.subresource()
                && (place.inMetadata()
                        ? owner.writer().losesMarks(rules.ownsWhole())
                        : owner.writer().losesContent(rules.ownsWhole()));
    }

    /** A server leaves these out. */
    private static boolean isBlank(JsonNode value) {
        return value.isNull()
                || (value.isContainer()
                        ? value.valueStream().allMatch(Comparison::isBlank)
                        : value.asString("").isEmpty());
    }
}
