package dev.flotilla.recovery;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Files the hub's snapshots, and has the hub remember when the last one was taken. */
public final class Snapshots {

    private static final Key LEASE = new Key(Names.SYSTEM_NAMESPACE, "flotilla-snapshot");
    private static final DateTimeFormatter NAME =
            DateTimeFormatter.ofPattern("'hub-'yyyyMMdd'T'HHmmss'Z.db'").withZone(ZoneOffset.UTC);
    private static final Pattern FILED = Pattern.compile("hub-\\d{8}T\\d{6}Z\\.db");

    private Snapshots() {}

    /** Names a new snapshot by its time, and deletes the oldest ones in its folder. It touches no other file. */
    public static Path file(Path taken, int keep, Instant now) throws IOException {
        Path filed = Files.move(taken, taken.toAbsolutePath().resolveSibling(NAME.format(now)));
        try (Stream<Path> files = Files.list(filed.getParent())) {
            for (Path old : files.filter(
                            file -> FILED.matcher(file.getFileName().toString()).matches() && !file.equals(filed))
                    .sorted(Comparator.reverseOrder())
                    .skip(keep - 1L)
                    .toList()) {
                Files.delete(old);
            }
        }
        return filed;
    }

    public static void record(ApiServer hub, Path filed, Instant now) {
        ObjectNode lease = Json.object().set("metadata", Json.tree(Meta.named(LEASE)));
        lease.putObject("spec")
                .put("holderIdentity", filed.getFileName().toString())
                .put("renewTime", now.truncatedTo(ChronoUnit.SECONDS).toString().replace("Z", ".000000Z"));
        if (hub.get(Kinds.LEASE, LEASE).isPresent()) {
            hub.patch(Kinds.LEASE, LEASE, lease);
        } else {
            hub.create(Kinds.LEASE, lease);
        }
    }

    public static Optional<Instant> last(ApiServer hub) {
        return hub.get(Kinds.LEASE, LEASE)
                .flatMap(lease -> lease.at("/spec/renewTime").stringValueOpt())
                .map(Instant::parse);
    }
}
