package dev.flotilla.admin.rest;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.UnicodeReader;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the objects of a what-if. An error gives the place but no excerpt, which could be part of a Secret. */
final class PlanBody {
    private PlanBody() {}

    /** Lists are opened, and empty documents skipped. */
    static List<ObjectNode> objects(byte[] body, boolean json) {
        var documents = new ArrayList<JsonNode>();
        try {
            if (json) {
                try (MappingIterator<JsonNode> values =
                        Json.MAPPER.readerFor(JsonNode.class).readValues(body)) {
                    values.forEachRemaining(documents::add);
                }
            } else {
                KubernetesYaml.readAll(new UnicodeReader(new ByteArrayInputStream(body)), documents::add);
            }
        } catch (JacksonException | YAMLException | NumberFormatException malformed) {
            throw refusal("Document " + (documents.size() + 1) + " is not valid " + (json ? "JSON" : "YAML")
                    + line(malformed) + ".");
        }
        return documents.stream().flatMap(PlanBody::opened).toList();
    }

    private static Stream<ObjectNode> opened(@Nullable JsonNode document) {
        if (document == null || document.isNull() || document.isMissingNode()) {
            return Stream.empty();
        }
        if (!(document instanceof ObjectNode object)) {
            throw refusal("Each document must be a Kubernetes object.");
        }
        if (!object.path("apiVersion").isString() || !object.path("kind").isString()) {
            throw refusal("Each object needs an apiVersion and a kind.");
        }
        Gvk kind = Gvk.of(object);
        if (kind.kind().endsWith("List") && object.get("items") instanceof ArrayNode items) {
            return items.valueStream().flatMap(PlanBody::opened);
        }
        if (kind.group().equals(Kinds.CUSTOMIZATION.gvk().group())) {
            throw refusal("A plan sent over REST may not bring Lua or webhooks, so leave out the " + kind.kind()
                    + ". The command flotilla plan runs customizations on your own machine.");
        }
        return Stream.of(object);
    }

    private static String line(RuntimeException malformed) {
        if (malformed instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
            return " at line " + (yaml.getProblemMark().getLine() + 1);
        }
        return malformed instanceof JacksonException json && json.getLocation() != null
                ? " at line " + json.getLocation().getLineNr()
                : "";
    }

    static ResponseStatusException refusal(String why) {
        return new ResponseStatusException(HttpStatus.BAD_REQUEST, why);
    }
}
