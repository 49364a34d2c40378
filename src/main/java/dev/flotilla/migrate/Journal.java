package dev.flotilla.migrate;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The Clusters that are being moved. It is kept on the hub, a Secret for each, so that any machine can resume. */
final class Journal {
    private static final String TYPE = "flotilla.dev/migrating-cluster";

    /** An object that a Cluster owns, and its reference to that Cluster. */
    record Dependent(ResourceType type, Key key, String uid, ObjectNode reference) {}

    record Entry(ObjectNode cluster, List<Dependent> dependents) {
        Key key() {
            return ObjectId.of(cluster).key();
        }
    }

    private final ApiServer hub;

    Journal(ApiServer hub) {
        this.hub = hub;
    }

    List<Entry> entries() {
        return hub.list(Kinds.SECRET, Names.SYSTEM_NAMESPACE).stream()
                .filter(secret -> secret.path("type").asString("").equals(TYPE))
                .map(Journal::decode)
                .toList();
    }

    /** Keeps the dependents recorded earlier, which may have been detached since. */
    void record(ObjectNode cluster, List<Dependent> dependents) {
        Key key = secretOf(ObjectId.of(cluster).key());
        Optional<ObjectNode> stored = hub.get(Kinds.SECRET, key);
        Optional<Entry> earlier = stored.map(Journal::decode);
        var entry = new Entry(
                cluster,
                Stream.concat(earlier.stream().flatMap(each -> each.dependents().stream()), dependents.stream())
                        .distinct()
                        .toList());
        if (earlier.equals(Optional.of(entry))) {
            return;
        }
        ObjectNode secret =
                stored.orElseGet(() -> Json.object().put("type", TYPE).set("metadata", Json.tree(Meta.named(key))));
        secret.putObject("data").put("entry", Base64.getEncoder().encodeToString(Json.bytes(entry)));
        if (stored.isPresent()) {
            hub.replace(Kinds.SECRET, secret);
        } else {
            hub.create(Kinds.SECRET, secret);
        }
    }

    void strike(Entry entry) {
        hub.delete(Kinds.SECRET, secretOf(entry.key()), "");
    }

    private static Key secretOf(Key cluster) {
        return new Key(Names.SYSTEM_NAMESPACE, "flotilla-migration-" + cluster.name());
    }

    private static Entry decode(ObjectNode secret) {
        return Json.MAPPER.readValue(
                Base64.getDecoder().decode(secret.at("/data/entry").asString("")), Entry.class);
    }
}
