package dev.flotilla.crd;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * One row of {@code admission.yaml}, for one kind.
 *
 * @param refused the path of the field at fault; empty if the object is valid
 */
record AdmissionCase(String rule, ResourceType type, ObjectNode object, String refused, String says, String only) {
    static List<AdmissionCase> all() {
        var cases = new ArrayList<AdmissionCase>();
        List<JsonNode> documents = YAMLMapper.shared()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(AdmissionCase.class.getResourceAsStream("/crd/admission.yaml"))
                .readAll();
        for (JsonNode document : documents) {
            for (JsonNode kind : document.get("kinds")) {
                document.get("cases").forEach(row -> cases.add(of(kind.asString(), document.get("base"), row)));
            }
        }
        return cases;
    }

    private static AdmissionCase of(String kind, JsonNode base, JsonNode row) {
        ResourceType type = Shells.ALL.stream()
                .map(Shell::type)
                .filter(each -> each.gvk().kind().equals(kind))
                .findFirst()
                .orElseThrow();
        ObjectNode object = Json.tree(type.gvk());
        object.set("metadata", Json.tree(Meta.named(new Key(type.namespaced() ? "default" : "", "admission-case"))));
        merge(object, base);
        merge(object, row.get("object"));
        String refused = row.path("refused").asString("");
        return new AdmissionCase(
                row.get("rule").asString(),
                type,
                object,
                refused,
                row.path("says").asString(refused),
                row.path("only").asString(""));
    }

    private static void merge(ObjectNode target, JsonNode changes) {
        changes.forEachEntry((field, value) -> {
            if (value.isNull()) {
                target.remove(field);
            } else if (value.isObject()) {
                merge(target.withObjectProperty(field), value);
            } else {
                target.set(field, value);
            }
        });
    }

    @Override
    public String toString() {
        return type.gvk().kind() + ": " + rule;
    }
}
