package dev.flotilla.cli;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.UnicodeReader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the objects that a command's {@code -f} options name. */
public final class ObjectFiles {
    private static final int MOST_MEBIBYTES = 256;
    private static final Pattern MANIFEST_NAME = Pattern.compile("(?i).*\\.(ya?ml|json)");

    /** {@code origin} names the file, the document and, within a List, the item. */
    public record Entry(String origin, ObjectNode object) {}

    private ObjectFiles() {}

    /**
     * Reads files, folders at any depth and {@code -} for standard input. A name that ends in .json holds JSON, and
     * anything else YAML. Lists are opened, and empty documents skipped.
     *
     * @throws IllegalArgumentException with a message for the user, if something cannot be read or parsed
     */
    public static List<Entry> read(List<String> filesOrFoldersOrDash) {
        var entries = new ArrayList<Entry>();
        var seen = new HashSet<Path>();
        for (String name : filesOrFoldersOrDash) {
            try {
                if (name.equals("-")) {
                    parse("standard input", System.in, entries);
                    continue;
                }
                for (Path file : files(Path.of(name))) {
                    if (seen.add(file.toAbsolutePath().normalize())) {
                        try (InputStream content = Files.newInputStream(file)) {
                            parse(file.toString(), content, entries);
                        }
                    }
                }
            } catch (NoSuchFileException missing) {
                throw new IllegalArgumentException(missing.getFile() + ": no such file or folder", missing);
            } catch (AccessDeniedException denied) {
                throw new IllegalArgumentException(denied.getFile() + ": permission denied", denied);
            } catch (IOException | UncheckedIOException failure) {
                throw new IllegalArgumentException(name + ": cannot be read: " + failure.getMessage(), failure);
            }
        }
        return entries;
    }

    /** Hidden files and folders, such as .github, hold no manifests. */
    private static List<Path> files(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return List.of(path);
        }
        var files = new ArrayList<Path>();
        try (Stream<Path> children = Files.list(path)) {
            for (Path child : children.sorted().toList()) {
                String name = child.getFileName().toString();
                boolean wanted = Files.isDirectory(child)
                        ? !Files.isSymbolicLink(child)
                        : MANIFEST_NAME.matcher(name).matches();
                if (wanted && !name.startsWith(".")) {
                    files.addAll(files(child));
                }
            }
        }
        return files;
    }

    private static void parse(String file, InputStream content, List<Entry> entries) throws IOException {
        byte[] bytes = content.readNBytes((MOST_MEBIBYTES << 20) + 1);
        if (bytes.length > MOST_MEBIBYTES << 20) {
            throw new IllegalArgumentException(file + ": larger than the limit of " + MOST_MEBIBYTES + " MiB");
        }
        var documents = new ArrayList<JsonNode>();
        try {
            if (file.toLowerCase(Locale.ROOT).endsWith(".json")) {
                try (MappingIterator<JsonNode> values = Json.MAPPER
                        .readerFor(JsonNode.class)
                        .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                        .readValues(bytes)) {
                    values.forEachRemaining(documents::add);
                }
            } else {
                KubernetesYaml.readAll(new UnicodeReader(new ByteArrayInputStream(bytes)), documents::add);
            }
        } catch (JacksonException | YAMLException | NumberFormatException malformed) {
            throw new IllegalArgumentException(origin(file, documents.size()) + describe(malformed), malformed);
        }
        for (int index = 0; index < documents.size(); index++) {
            add(origin(file, index), documents.get(index), entries);
        }
    }

    private static String origin(String file, int index) {
        return file + ", document " + (index + 1);
    }

    /** Leaves out the parser's excerpt of the file, which may be part of a Secret. */
    private static String describe(RuntimeException failure) {
        if (failure instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
            return ", line " + (yaml.getProblemMark().getLine() + 1) + ": not valid YAML: " + yaml.getProblem();
        }
        if (failure instanceof JacksonException json) {
            TokenStreamLocation at = json.getLocation();
            return (at == null || at.getLineNr() < 1 ? "" : ", line " + at.getLineNr()) + ": not valid JSON: "
                    + json.getOriginalMessage();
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
        if (Gvk.of(object).kind().endsWith("List") && object.get("items") instanceof ArrayNode items) {
            for (int index = 0; index < items.size(); index++) {
                add(origin + ", item " + (index + 1), items.get(index), entries);
            }
        } else {
            entries.add(new Entry(origin, object));
        }
    }
}
