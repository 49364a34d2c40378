package dev.flotilla.cli;

import dev.flotilla.api.json.ObjectText;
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

/** Reads the objects that a command's {@code -f} options name. */
public final class ObjectFiles {
    private static final int MOST_MEBIBYTES = 256;
    private static final Pattern MANIFEST_NAME = Pattern.compile("(?i).*\\.(ya?ml|json)");

    private ObjectFiles() {}

    /**
     * Reads files, folders at any depth and {@code -} for standard input. A name that ends in .json holds JSON, and
     * anything else YAML. Lists are opened, and empty documents skipped.
     *
     * @throws IllegalArgumentException with a message for the user, if something cannot be read or parsed
     */
    public static List<ObjectText.Entry> read(List<String> filesOrFoldersOrDash) {
        var entries = new ArrayList<ObjectText.Entry>();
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

    private static void parse(String file, InputStream content, List<ObjectText.Entry> entries) throws IOException {
        byte[] bytes = content.readNBytes((MOST_MEBIBYTES << 20) + 1);
        if (bytes.length > MOST_MEBIBYTES << 20) {
            throw new IllegalArgumentException(file + ": larger than the limit of " + MOST_MEBIBYTES + " MiB");
        }
        entries.addAll(
                ObjectText.read(file, bytes, file.toLowerCase(Locale.ROOT).endsWith(".json")));
    }
}
