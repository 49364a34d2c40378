package dev.flotilla.kube.client;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Request.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The hub's or a member's API server. Calls block, throw {@link ApiException}, and are never retried here. */
public interface ApiServer extends AutoCloseable {
    int PAGE_SIZE = 500;

    /** The selector that confines {@link #follow} to one namespace, which a field selector does not do for RBAC. */
    String NAMESPACE = "namespace";

    ObjectNode send(Request request);

    /** Reads something that is not a resource, such as {@code /readyz}. */
    String fetch(String path, String accept);

    /** Keeps a feed up to date. Only the informer registry may call this. */
    Subscription follow(ResourceType type, Map<String, String> selectors, Feed feed);

    /** Lists everything again now: after an outage, watches may be frozen, and the server restored from a backup. */
    void reconnect();

    @Override
    void close();

    default Optional<ObjectNode> get(ResourceType type, Key key) {
        try {
            return Optional.of(send(Request.of(Verb.GET, type, key, null)));
        } catch (ApiException failure) {
            if (failure.notFound()) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /** Every object in a namespace, or in all of them if that is empty. */
    default List<ObjectNode> list(ResourceType type, String namespace) {
        var objects = new ArrayList<ObjectNode>();
        list(new Request(Verb.GET, type, new Key(namespace, ""), "", Map.of(), null), objects::add);
        return objects;
    }

    /** Pages through a consistent list, which unlike a cached one never goes back in time. Returns its version. */
    default String list(Request collection, Consumer<ObjectNode> objects) {
        String next = "";
        while (true) {
            JsonNode metadata = page(collection, next, objects);
            next = metadata.path("continue").asString("");
            if (next.isEmpty()) {
                return metadata.path("resourceVersion").asString("");
            }
        }
    }

    /** Reads the page that a continue token leads to, or the first, and returns its metadata. */
    default JsonNode page(Request collection, String token, Consumer<ObjectNode> items) {
        // The items of a built-in kind's list do not say what they are.
        return page(
                collection.with("limit", String.valueOf(PAGE_SIZE)).with("continue", token),
                item -> items.accept(typed(collection.type(), item)));
    }

    /** Reads a list's reply as it is, and returns its metadata. */
    default JsonNode page(Request request, Consumer<ObjectNode> items) {
        ObjectNode page = send(request);
        page.path("items").forEach(item -> items.accept((ObjectNode) item));
        return page.path("metadata");
    }

    default ObjectNode create(ResourceType type, ObjectNode object) {
        return send(Request.of(Verb.POST, type, new Key(ObjectId.of(object).namespace(), ""), typed(type, object)));
    }

    default ObjectNode replace(ResourceType type, ObjectNode object) {
        return send(Request.of(Verb.PUT, type, ObjectId.of(object).key(), typed(type, object)));
    }

    default ObjectNode replaceStatus(ResourceType type, ObjectNode object) {
        return send(Request.of(Verb.PUT, type, ObjectId.of(object).key(), typed(type, object))
                .on("status"));
    }

    default ObjectNode patch(ResourceType type, Key key, ObjectNode mergePatch) {
        return send(Request.of(Verb.PATCH, type, key, mergePatch));
    }

    /**
     * Deletes that very object, in the background, unless it is gone already.
     *
     * @param uid empty for whichever object has the name
     * @return the object if it lingers for its finalizers; otherwise possibly a Status
     */
    default Optional<ObjectNode> delete(ResourceType type, Key key, String uid) {
        return delete(type, key, uid, "");
    }

    /** Like {@link #delete(ResourceType, Key, String)}, but refused if anyone has written it since that version. */
    default Optional<ObjectNode> delete(ResourceType type, Key key, String uid, String resourceVersion) {
        return delete(type, key, uid, resourceVersion, "Background");
    }

    /** With a propagation policy, which says what becomes of the objects that it owns. */
    default Optional<ObjectNode> delete(
            ResourceType type, Key key, String uid, String resourceVersion, String propagation) {
        ObjectNode options = Json.object().put("propagationPolicy", propagation);
        if (!uid.isEmpty()) {
            options.withObjectProperty("preconditions").put("uid", uid);
        }
        if (!resourceVersion.isEmpty()) {
            options.withObjectProperty("preconditions").put("resourceVersion", resourceVersion);
        }
        try {
            return Optional.of(send(Request.of(Verb.DELETE, type, key, options)));
        } catch (ApiException failure) {
            if (failure.notFound()) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    private static ObjectNode typed(ResourceType type, ObjectNode object) {
        return object.put("apiVersion", type.gvk().apiVersion())
                .put("kind", type.gvk().kind());
    }
}
