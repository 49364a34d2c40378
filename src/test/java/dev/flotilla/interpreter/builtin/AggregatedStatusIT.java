package dev.flotilla.interpreter.builtin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.TestFleet;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A status that the hub refused would never show; one that it stored differently would be written for ever. */
class AggregatedStatusIT {
    private final Interpreter interpreter = new BuiltinInterpreter();
    private final ApiServer hub = TestFleet.shared().hub();

    @TestFactory
    Stream<DynamicTest> theHubStoresEveryStatusAsItIs() {
        return KindCases.read("builtin").stream()
                .filter(document -> document.has("onHub"))
                .map(document -> dynamicTest(document.get("kind").asString(), () -> {
                    List<JsonNode> reports = document.get("cases").findValues("members");
                    assertThat(reports).isNotEmpty();
                    // The hub also judges each change, so every report is followed by every other.
                    for (JsonNode first : reports) {
                        reports.forEach(second -> report(document, List.of(first, second)));
                    }
                }));
    }

    private void report(JsonNode document, List<JsonNode> reports) {
        JsonNode onHub = document.get("onHub");
        Gvk kind = KindCases.kinds(document).findFirst().orElseThrow();
        var type = new ResourceType(
                kind, onHub.get("plural").asString(), !kind.kind().equals("PersistentVolume"));
        Key key = new Key(type.namespaced() ? "default" : "", "status-" + UUID.randomUUID());
        ObjectNode object =
                Json.object().set("metadata", Json.tree(Meta.named(key))).set("spec", onHub.get("spec"));
        ObjectNode stored = hub.create(type, object);
        try {
            for (JsonNode report : reports) {
                ObjectNode aggregated = interpreter.aggregateStatus(stored, KindCases.members(report));
                stored = hub.send(
                        Request.of(Request.Verb.PUT, type, key, aggregated).on("status"));
                assertThat(interpreter
                                .aggregateStatus(stored, KindCases.members(report))
                                .get("status"))
                        .as("%s after %s", kind, reports)
                        .isEqualTo(stored.get("status"));
            }
        } finally {
            hub.delete(type, key, "");
        }
    }
}
