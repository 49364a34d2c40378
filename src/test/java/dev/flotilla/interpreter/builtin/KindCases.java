package dev.flotilla.interpreter.builtin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Replicas;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * Runs tables of cases, written in YAML, through an interpreter. A document names a {@code kind}, the operations that
 * it {@code defines}, and {@code cases}; a case has an {@code object} and the answers expected, under the keys below.
 */
final class KindCases {
    private static final Map<String, Operation> ANSWERS = Map.of(
            "replicas", Operation.REPLICAS,
            "components", Operation.COMPONENTS,
            "revised", Operation.REVISE_REPLICAS,
            "retained", Operation.RETAIN,
            "reflected", Operation.REFLECT_STATUS,
            "aggregated", Operation.AGGREGATE_STATUS,
            "healthy", Operation.HEALTH,
            "dependencies", Operation.DEPENDENCIES);
    private static final Set<String> INPUTS = Set.of("rule", "object", "observed", "share", "members", "error");

    private final Interpreter interpreter;

    KindCases(Interpreter interpreter) {
        this.interpreter = interpreter;
    }

    static List<JsonNode> read(String table) {
        return YAMLMapper.shared()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(KindCases.class.getResourceAsStream("/interpreters/" + table + ".yaml"))
                .readAll();
    }

    /** A document's {@code kind} is one text or a list of them. */
    static Stream<Gvk> kinds(JsonNode document) {
        JsonNode kind = document.get("kind");
        return (kind.isArray() ? kind.valueStream() : Stream.of(kind))
                .map(text -> text.asString().split(" ", 2))
                .map(parts -> new Gvk(parts[0], parts[1]));
    }

    Stream<DynamicNode> tests(JsonNode document) {
        return kinds(document)
                .map(kind -> dynamicContainer(
                        kind.toString(),
                        Stream.concat(
                                Stream.ofNullable(document.get("defines"))
                                        .map(keys ->
                                                dynamicTest("defines its operations", () -> checkDefined(kind, keys))),
                                document.get("cases")
                                        .valueStream()
                                        .map(row -> dynamicTest(row.get("rule").asString(), () -> check(kind, row))))));
    }

    private void checkDefined(Gvk kind, JsonNode keys) {
        assertThat(Stream.of(Operation.values())
                        .filter(each -> interpreter.source(kind, each).isPresent()))
                .as("%s", kind)
                .containsExactlyInAnyOrderElementsOf(keys.valueStream()
                        .map(key -> ANSWERS.get(key.asString()))
                        .toList());
    }

    private void check(Gvk kind, JsonNode row) {
        List<String> keys = row.propertyNames().stream()
                .filter(key -> !INPUTS.contains(key))
                .toList();
        assertThat(keys).isNotEmpty().isSubsetOf(ANSWERS.keySet());
        for (String key : keys) {
            String what = kind + ": " + row.get("rule").asString() + ": " + key;
            ObjectNode object = complete(kind, row.get("object"));
            if (row.has("error")) {
                assertThatThrownBy(() -> answer(ANSWERS.get(key), object, row), what)
                        .isInstanceOf(InterpreterException.class)
                        .hasMessageContaining(row.get("error").asString());
            } else {
                assertThat(answer(ANSWERS.get(key), object, row)).as(what).isEqualTo(row.get(key));
            }
            assertThat(object).as("%s leaves its argument alone", what).isEqualTo(complete(kind, row.get("object")));
        }
    }

    private JsonNode answer(Operation operation, ObjectNode object, JsonNode row) {
        Object answer = switch (operation) {
            case REPLICAS ->
                interpreter.replicas(object).map(KindCases::withCount).orElse(null);
            case COMPONENTS -> interpreter.components(object);
            case REVISE_REPLICAS ->
                interpreter.reviseReplicas(object, row.get("share").asInt()).get("spec");
            case RETAIN -> content(interpreter.retain(object, complete(Gvk.of(object), row.get("observed"))));
            case REFLECT_STATUS -> interpreter.reflectStatus(object).orElse(null);
            case AGGREGATE_STATUS -> aggregate(object, row.get("members"));
            case HEALTH -> interpreter.healthy(object);
            case DEPENDENCIES ->
                interpreter.dependencies(object).stream()
                        .map(KindCases::describe)
                        .toList();
        };
        return Json.MAPPER.valueToTree(answer);
    }

    static List<MemberStatus> members(JsonNode statuses) {
        return statuses.propertyStream()
                .map(entry -> new MemberStatus(
                        entry.getKey(),
                        entry.getValue() instanceof ObjectNode status ? RawJson.of(status) : null,
                        true,
                        "",
                        null))
                .toList();
    }

    private JsonNode aggregate(ObjectNode template, JsonNode statuses) {
        List<MemberStatus> members = members(statuses);
        ObjectNode once = interpreter.aggregateStatus(template, members);
        assertThat(interpreter.aggregateStatus(once, members))
                .as("aggregating again")
                .isEqualTo(once);
        return once.has("status") ? once.get("status") : Json.object();
    }

    /** The object's own fields, and its annotations if it has any. */
    private static ObjectNode content(ObjectNode object) {
        return Trees.copy(object.get("metadata"), object.deepCopy(), "annotations")
                .without(List.of("apiVersion", "kind", "metadata"));
    }

    private static ObjectNode withCount(Replicas replicas) {
        return Json.tree(replicas).put("count", replicas.count());
    }

    private static String describe(ResourceSelector reference) {
        String namespace = reference.namespace().equals("shop") ? "" : reference.namespace() + "/";
        Object which = reference.labelSelector() == null
                ? reference.name()
                : reference.labelSelector().matchLabels();
        return reference.kind() + " " + namespace + which;
    }

    private static ObjectNode complete(Gvk kind, JsonNode partial) {
        var object = (ObjectNode) partial.deepCopy();
        object.put("apiVersion", kind.apiVersion()).put("kind", kind.kind());
        ObjectNode metadata = object.withObjectProperty("metadata").put("name", "app");
        metadata.putIfAbsent("namespace", Json.MAPPER.stringNode("shop"));
        return object;
    }
}
