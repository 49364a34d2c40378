package dev.flotilla.crd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class DefinitionsTest {
    /** Tables of Karmada's own CRDs, which are not part of this project. */
    private static final Path REFERENCE = Path.of("..", "shared", "karmada");

    private static final Set<String> OUR_FIELDS = Set.of(
            "status.agent",
            "status.room",
            "status.aggregatedStatus[].drift",
            "status.aggregatedStatus[].troubles",
            "status.manifestStatuses[].troubles",
            "spec.clusters[].components",
            "spec.requiredBy[].clusters[].components",
            "status.manifestStatuses[].fingerprint",
            "status.manifestStatuses[].unhealthySince",
            "status.manifestStatuses[].drift");

    static Stream<String> karmadasKinds() {
        return Shells.ALL.stream()
                .map(shell -> shell.type().gvk())
                .filter(kind -> kind.group().endsWith("karmada.io"))
                .map(Gvk::kind);
    }

    static Stream<String> kinds() {
        return Shells.ALL.stream().map(shell -> shell.type().gvk().kind());
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void everyFieldIsDescribed(String kind) {
        assertThat(fields(kind)).isNotEmpty().allSatisfy((path, schema) -> {
            if (!path.endsWith("[]") && !path.endsWith("*")) {
                assertThat(schema.path("description").asString("")).as(path).isNotEmpty();
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"ResourceBinding", "ClusterResourceBinding", "Work"})
    void kindsWrittenInBulkCostTheHubNoRules(String kind) {
        assertThat(Json.text(version(kind)))
                .doesNotContain("x-kubernetes-validations", "x-kubernetes-list", "\"pattern\"");
    }

    @ParameterizedTest
    @MethodSource("karmadasKinds")
    void hasKarmadasNamesAndColumns(String kind) throws IOException {
        JsonNode spec = definition(kind).get("spec");
        JsonNode version = version(kind);
        assertThat(reference("kinds.tsv", kind))
                .containsExactly(List.of(
                        kind,
                        spec.get("group").asString() + "/" + version.get("name").asString(),
                        spec.at("/names/plural").asString(),
                        spec.get("scope").asString(),
                        join(spec.at("/names/shortNames"), ","),
                        join(spec.at("/names/categories"), ","),
                        String.join(",", version.path("subresources").propertyNames()),
                        version.path("additionalPrinterColumns")
                                .valueStream()
                                .filter(column -> !Set.of("Cordon", "Drain")
                                        .contains(column.get("name").asString()))
                                .map(column -> column.get("name").asString() + "="
                                        + column.get("jsonPath").asString())
                                .collect(Collectors.joining("; "))));
    }

    @ParameterizedTest
    @MethodSource("karmadasKinds")
    void hasKarmadasFieldsTypesAndDefaults(String kind) throws IOException {
        var expected = new TreeMap<String, String>();
        for (List<String> row : reference("fields.tsv", kind)) {
            String defaults = Stream.of(row.get(3).split(" ", -1))
                    .filter(word -> word.startsWith("default="))
                    .collect(Collectors.joining());
            expected.put(row.get(1), row.get(2).replace(":int32", "") + defaults);
        }
        var actual = new TreeMap<String, String>();
        fields(kind)
                .forEach((path, schema) -> actual.put(
                        path,
                        type(schema).replace(":int32", "")
                                + (schema.has("default") ? "default=" + schema.get("default") : "")));
        actual.keySet().removeIf(path -> OUR_FIELDS.stream().anyMatch(path::startsWith));
        assertThat(actual).containsExactlyInAnyOrderEntriesOf(expected);
    }

    @ParameterizedTest
    @MethodSource("karmadasKinds")
    void requiresNothingThatKarmadaDoesNot(String kind) throws IOException {
        List<String> theirs = reference("fields.tsv", kind).stream()
                .filter(row -> row.get(3).startsWith("required"))
                .map(row -> row.get(1))
                .toList();
        var ours = new ArrayList<String>();
        fields(kind)
                .forEach((path, schema) ->
                        schema.path("required").forEach(name -> ours.add(path + "." + name.asString())));
        ours.removeIf(path -> OUR_FIELDS.stream().anyMatch(path::startsWith));
        assertThat(ours).isNotEmpty().isSubsetOf(theirs);
    }

    private static String type(JsonNode schema) {
        String untyped = schema.has("x-kubernetes-int-or-string") ? "int-or-string" : "any";
        return schema.path("type").asString(untyped)
                + (schema.has("format") ? ":" + schema.get("format").asString() : "");
    }

    private static List<List<String>> reference(String table, String kind) throws IOException {
        assumeTrue(Files.exists(REFERENCE.resolve(table)), "Karmada's tables are not at hand");
        return Files.readAllLines(REFERENCE.resolve(table)).stream()
                .map(line -> List.of(line.split("\t", -1)))
                .filter(row -> row.get(0).equals(kind))
                .toList();
    }

    private static JsonNode definition(String kind) {
        return Definitions.customResources().stream()
                .filter(each -> each.at("/spec/names/kind").asString().equals(kind))
                .findFirst()
                .orElseThrow();
    }

    private static JsonNode version(String kind) {
        return definition(kind).at("/spec/versions/0");
    }

    private static Map<String, JsonNode> fields(String kind) {
        var fields = new TreeMap<String, JsonNode>();
        version(kind)
                .at("/schema/openAPIV3Schema/properties")
                .forEachEntry((name, schema) -> collect(name, schema, fields));
        fields.keySet().removeAll(Set.of("apiVersion", "kind", "metadata"));
        return fields;
    }

    private static void collect(String path, JsonNode schema, Map<String, JsonNode> fields) {
        if (schema.isObject()) {
            fields.put(path, schema);
            collect(path + "[]", schema.path("items"), fields);
            collect(path + ".*", schema.path("additionalProperties"), fields);
            schema.path("properties").forEachEntry((name, child) -> collect(path + "." + name, child, fields));
        }
    }

    private static String join(JsonNode texts, String separator) {
        return texts.valueStream().map(JsonNode::asString).collect(Collectors.joining(separator));
    }
}
