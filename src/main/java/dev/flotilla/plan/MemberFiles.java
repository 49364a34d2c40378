package dev.flotilla.plan;

import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.room.Census;
import dev.flotilla.room.Node;
import dev.flotilla.room.Pod;
import dev.flotilla.room.QuotaRules;
import dev.flotilla.room.Room;
import dev.flotilla.room.Units;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** Gathers the Nodes, Pods and ResourceQuotas that files give as a member's own, and counts each member's room. */
final class MemberFiles {
    private record Content(String origin, List<Node> nodes, List<Pod> pods, List<RoomReport.Quota> quotas) {}

    private final Map<String, Content> byCluster = new TreeMap<>();

    /** The member that an object's label names; empty if the object is for the hub. */
    static String memberOf(ObjectNode object) {
        return isCounted(Gvk.of(object))
                ? object.at("/metadata/labels").path(Labels.MEMBER).asString("")
                : "";
    }

    private static boolean isCounted(Gvk kind) {
        return Stream.of(Kinds.NODE, Kinds.POD, Kinds.RESOURCE_QUOTA)
                .anyMatch(type -> type.gvk().equals(kind));
    }

    /** Returns why the object cannot be counted, if it cannot. */
    Optional<String> add(String origin, String cluster, ObjectNode object) {
        Gvk kind = Gvk.of(object);
        if (!isCounted(kind)) {
            return Optional.of("kind: a member's file holds only Nodes, Pods and ResourceQuotas");
        }
        Content content = byCluster.computeIfAbsent(
                cluster, ignored -> new Content(origin, new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
        try {
            if (kind.equals(Kinds.NODE.gvk())) {
                content.nodes().add(nodeOf(object));
            } else if (kind.equals(Kinds.RESOURCE_QUOTA.gvk())) {
                content.quotas().add(QuotaRules.of(object));
            } else if (!Set.of("Succeeded", "Failed")
                    .contains(object.at("/status/phase").asString(""))) {
                content.pods().add(Pod.of(object));
            }
            return Optional.empty();
        } catch (IllegalArgumentException | InterpreterException | JacksonException malformed) {
            return Optional.of(String.valueOf(malformed.getMessage()));
        }
    }

    Map<String, Room> rooms() {
        var rooms = new HashMap<String, Room>();
        byCluster.forEach((cluster, content) -> {
            if (!content.nodes().isEmpty()) {
                rooms.put(cluster, Census.of(content.nodes(), content.pods(), content.quotas()));
            }
        });
        return rooms;
    }

    List<String> problems() {
        return byCluster.entrySet().stream()
                .filter(member -> member.getValue().nodes().isEmpty())
                .map(member -> member.getValue().origin() + ": no Node of " + member.getKey() + " is given")
                .toList();
    }

    /** One that is written by hand, with no conditions, is taken to be ready. */
    private static Node nodeOf(ObjectNode object) {
        if (object.at("/status/conditions").isEmpty()) {
            object.withObjectProperty("status")
                    .putArray("conditions")
                    .addObject()
                    .put("type", "Ready")
                    .put("status", Condition.TRUE);
        }
        Node node = Node.of(object);
        if (!Units.of(node.allocatable()).containsKey(Units.PODS)) {
            throw new IllegalArgumentException("status.allocatable.pods: required");
        }
        return node;
    }
}
