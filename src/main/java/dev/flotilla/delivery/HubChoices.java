package dev.flotilla.delivery;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The values in a manifest that the hub chose by itself. A member is asked for them once, and need not agree. */
final class HubChoices {
    private static final String NODE_PORT = "nodePort";

    private HubChoices() {}

    /** The object without what the hub allocated, for a member that refuses it as it is. */
    static ObjectNode leftToMember(Work work, ObjectNode object) {
        ObjectNode free = object.deepCopy();
        keepMembers(work, free, Json.object());
        return free;
    }

    /** Puts the live copy's values in place of those that the hub allocated. */
    static void keepMembers(Work work, ObjectNode desired, ObjectNode observed) {
        for (JsonPointer pointer : allocated(work)) {
            String field = pointer.last().getMatchingProperty();
            if (desired.at(pointer.head()) instanceof ObjectNode parent) {
                JsonNode own =
                        field.equals(NODE_PORT) ? twinOf(parent, observed).path(field) : observed.at(pointer);
                if (own.isMissingNode()) {
                    parent.remove(field);
                } else {
                    parent.set(field, own);
                }
            }
        }
    }

    /** Whether a Service has another node port than a user wrote, who may have adopted the hub's with no other change. */
    static boolean lacksWrittenPort(WorkItem item, ObjectNode observed) {
        if (!item.manifest().id().gvk().equals(Kinds.SERVICE.gvk())) {
            return false;
        }
        return leftToMember(item.work(), item.manifest().tree())
                .at("/spec/ports")
                .valueStream()
                .anyMatch(port -> port.has(NODE_PORT)
                        && !port.get(NODE_PORT).equals(twinOf(port, observed).get(NODE_PORT)));
    }

    /** A member refuses a Pod that brings other values for these than its own admission works out. */
    static void dropAdmitted(ObjectNode object) {
        if (Gvk.of(object).equals(Kinds.POD.gvk()) && object.get("spec") instanceof ObjectNode spec) {
            spec.remove(List.of("priority", "preemptionPolicy", "overhead"));
        }
    }

    private static List<JsonPointer> allocated(Work work) {
        return Stream.of(work.metadata().annotation(Annotations.HUB_ALLOCATED).split(",", -1))
                .filter(pointer -> pointer.startsWith("/"))
                .map(JsonPointer::compile)
                .toList();
    }

    /** By name, or else by number, so that renaming or renumbering a port keeps its node port. */
    private static JsonNode twinOf(JsonNode port, ObjectNode observed) {
        Function<JsonNode, String> number =
                each -> each.path("port").asString("") + each.path("protocol").asString("TCP");
        Function<JsonNode, String> name = each -> each.path("name").asString("");
        return Stream.of(name, number)
                .flatMap(key -> observed.at("/spec/ports")
                        .valueStream()
                        .filter(other -> key.apply(other).equals(key.apply(port))))
                .findFirst()
                .orElseGet(Json.MAPPER::missingNode);
    }
}
