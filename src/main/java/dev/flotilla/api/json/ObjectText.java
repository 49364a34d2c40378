package dev.flotilla.api.json;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.constructor.DuplicateKeyException;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.parser.ParserException;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.scanner.ScannerException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the objects in a file or a request. An error gives the place but no excerpt, which could be part of a Secret. */
public final class ObjectText {
    /** {@code origin} names the source, the document and, within a List, the item. */
    public record Entry(String origin, ObjectNode object) {}

    private ObjectText() {}

    /**
     * Lists are opened, and empty documents skipped.
     *
     * @throws IllegalArgumentException with a message for the user, if the text cannot be parsed
     */
    public static List<Entry> read(String source, byte[] text, boolean json) {
        return read(source, text, json, Long.MAX_VALUE);
    }

    /** @param mostValues in all documents, keys included */
    public static List<Entry> read(String source, byte[] text, boolean json, long mostValues) {
        var documents = new ArrayList<JsonNode>();
        try {
            if (json) {
                try (MappingIterator<JsonNode> values = Json.MAPPER
                        .readerFor(JsonNode.class)
                        .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                        .readValues(text)) {
                    values.forEachRemaining(documents::add);
                }
                if (documents.stream().mapToLong(ObjectText::values).sum() > mostValues) {
                    throw new IllegalArgumentException(source + ": it holds more than " + mostValues + " values");
                }
            } else {
                KubernetesYaml.readAll(new UnicodeReader(new ByteArrayInputStream(text)), mostValues, documents::add);
            }
        } catch (JacksonException | YAMLException | NumberFormatException malformed) {
            throw new IllegalArgumentException(origin(source, documents.size()) + describe(malformed));
        }
        var entries = new ArrayList<Entry>();
        for (int index = 0; index < documents.size(); index++) {
            add(origin(source, index), documents.get(index), entries);
        }
        return entries;
    }

    private static long values(JsonNode tree) {
        long values = 1L + (tree.isObject() ? tree.size() : 0);
        for (JsonNode child : tree) {
            values += values(child);
        }
        return values;
    }

    private static String origin(String source, int index) {
        return source + ", document " + (index + 1);
    }

    private static String describe(RuntimeException failure) {
        if (failure instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
            // Other problems quote an alias or a tag, which may be a password that lacks its quotation marks.
            boolean safe = yaml instanceof ScannerException
                    || yaml instanceof ParserException
                    || yaml instanceof DuplicateKeyException;
            return ", line " + (yaml.getProblemMark().getLine() + 1) + ": not valid YAML: "
                    + (safe ? yaml.getProblem() : "an alias or a tag cannot be resolved");
        }
        if (failure instanceof KubernetesYaml.LimitException) {
            return ": " + failure.getMessage();
        }
        if (failure instanceof StreamConstraintsException) {
            return ": it is nested too deeply, or has too long a number";
        }
        if (failure instanceof JacksonException json) {
            TokenStreamLocation at = json.getLocation();
            return (at == null || at.getLineNr() < 1 ? "" : ", line " + at.getLineNr())
                    + ": not valid JSON, or a key is repeated";
        }
        if (failure instanceof NumberFormatException) {
            return ": not valid YAML: a value is tagged as a number and is none";
        }
        return failure.getCause() instanceof IOException
                ? ": not UTF-8 or UTF-16 text"
                : ": not valid YAML: " + failure.getMessage();
    }

    private static void add(String origin, @Nullable JsonNode document, List<Entry> entries) {
        if (document == null || document.isNull()) {
            return;
        }
        if (!(document instanceof ObjectNode object)) {
            throw new IllegalArgumentException(origin + ": expected an object, found "
                    + document.getNodeType().name().toLowerCase(Locale.ROOT));
        }
        if (object.path("kind").asString("").endsWith("List") && object.get("items") instanceof ArrayNode items) {
            for (int index = 0; index < items.size(); index++) {
                add(origin + ", item " + (index + 1), items.get(index), entries);
            }
        } else if (Json.isDeeperThan(Json.DEEPEST_NESTING, object)) {
            throw new IllegalArgumentException(origin + ": nested more than " + Json.DEEPEST_NESTING + " levels deep");
        } else {
            entries.add(new Entry(origin, object));
        }
    }
}
