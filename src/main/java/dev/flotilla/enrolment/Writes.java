package dev.flotilla.enrolment;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Writes that a command and the controller may both make at the same moment. */
final class Writes {
    private Writes() {}

    static Optional<Meta> metadata(ApiServer server, ResourceType type, Key key) {
        return server.get(type, key).map(found -> Unstructured.of(found).metadata());
    }

    static void ensure(ApiServer server, Grant.Part part) {
        ensure(server, part.type(), part.key(), part.object());
    }

    static void ensureNamespace(ApiServer server, String name) {
        Key key = Key.clusterScoped(name);
        Meta metadata = Meta.named(key).withLabel(Labels.SYSTEM, "true");
        ensure(server, Kinds.NAMESPACE, key, Json.object().set("metadata", Json.tree(metadata)));
    }

    private static void ensure(ApiServer server, ResourceType type, Key key, ObjectNode object) {
        try {
            if (server.get(type, key).isEmpty()) {
                server.create(type, object);
            }
        } catch (ApiException failure) {
            if (!failure.conflict()) {
                throw failure;
            }
        }
    }

    /** Deletes an object, and takes {@link Grant#FINALIZER} off it. */
    static void remove(ApiServer server, ResourceType type, Key key) {
        server.delete(type, key, "");
        while (true) {
            Meta held = metadata(server, type, key).orElse(null);
            if (held == null || !held.finalizers().contains(Grant.FINALIZER) || release(server, type, held)) {
                return;
            }
        }
    }

    /** Returns false if someone else wrote it first. */
    private static boolean release(ApiServer server, ResourceType type, Meta held) {
        ObjectNode patch = Json.object();
        held.withoutFinalizer(Grant.FINALIZER)
                .finalizers()
                .forEach(patch.putObject("metadata")
                        .put("resourceVersion", held.resourceVersion())
                        .putArray("finalizers")::add);
        try {
            server.patch(type, held.key(), patch);
            return true;
        } catch (ApiException failure) {
            if (!failure.conflict() && !failure.notFound()) {
                throw failure;
            }
            return false;
        }
    }
}
