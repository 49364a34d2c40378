package dev.flotilla.migrate;

import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** Saves what a migration and Flotilla's first start overwrite. It holds credentials, so only its owner can read it. */
final class Backup {
    private Backup() {}

    /**
     * Returns a new folder inside {@code parent}, so that no earlier backup is ever replaced.
     *
     * @param files the objects for each file name
     */
    static Path write(Path parent, Map<String, List<ObjectNode>> files) throws IOException {
        Path folder = Files.createTempDirectory(
                Files.createDirectories(parent),
                "karmada-backup-" + LocalDate.now(ZoneOffset.UTC) + "-",
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        for (Map.Entry<String, List<ObjectNode>> content : files.entrySet()) {
            ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
            list.putArray("items").addAll(content.getValue());
            Path file = Files.createFile(
                    folder.resolve(content.getKey()),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            Files.write(file, Json.bytes(list), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        }
        return folder;
    }

    /** A copy without what the server assigns. */
    static ObjectNode creatable(ObjectNode object) {
        ObjectNode copy = object.deepCopy();
        copy.remove("status");
        copy.withObjectProperty("metadata")
                .retain("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences");
        return copy;
    }
}
