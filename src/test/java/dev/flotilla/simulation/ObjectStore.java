package dev.flotilla.simulation;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Request;
import dev.flotilla.recovery.Receipts;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What one API server holds, with Kubernetes' rules for writing it and the history of every change. */
public final class ObjectStore {
    private static final Set<String> WITHOUT_GENERATION =
            Set.of("Namespace", "Secret", "ConfigMap", "ClusterRole", "Service");
    private static final List<String> SERVER_METADATA = List.of(
            "uid",
            "resourceVersion",
            "generation",
            "creationTimestamp",
            "deletionTimestamp",
            "deletionGracePeriodSeconds");

    /** One change. {@code before} is null for a creation and {@code after} for a removal. Neither may be changed. */
    record Revision(long version, Key key, ObjectNode before, ObjectNode after) {}

    private record Shelf(SortedMap<Key, ObjectNode> objects, List<Revision> log) {}

    private final String name;
    private final InstantSource clock;
    private final Map<ResourceType, Shelf> shelves = new LinkedHashMap<>();
    private long version = 1;
    private long created;

    /** Whether it serves {@link Manifests#NETWORKING}. */
    boolean networked;

    public ObjectStore(String name, InstantSource clock) {
        this.name = name;
        this.clock = clock;
    }

    String name() {
        return name;
    }

    public synchronized long version() {
        return version;
    }

    synchronized List<ResourceType> types() {
        return List.copyOf(shelves.keySet());
    }

    /** The stored tree itself, which must not be changed; null if there is none. */
    public synchronized ObjectNode find(ResourceType type, Key key) {
        return shelf(type).objects().get(key);
    }

    /** Without a member's receipts, which are nobody's workload. */
    public synchronized List<ObjectNode> all(ResourceType type) {
        return shelf(type).objects().values().stream()
                .filter(object -> !ObjectId.of(object).key().equals(Receipts.CONFIG_MAP))
                .toList();
    }

    /** A live view, oldest first. Another thread must hold this store's lock to read it. */
    synchronized List<Revision> log(ResourceType type) {
        return shelf(type).log();
    }

    /** The objects as they were at a version. */
    SortedMap<Key, ObjectNode> at(ResourceType type, long then) {
        var objects = new TreeMap<Key, ObjectNode>();
        log(type).stream()
                .filter(revision -> revision.version() <= then)
                .forEach(revision -> objects.compute(revision.key(), (key, earlier) -> revision.after()));
        return objects;
    }

    synchronized ObjectNode handle(Request request) {
        ResourceType type = request.type();
        // Through bytes, as on the wire, so that neither key order nor the width of a number survives.
        ObjectNode body = request.body() == null ? Json.object() : Json.parse(Json.canonical(request.body()));
        if (request.verb() == Request.Verb.PUT && request.query().containsKey("dryRun")) {
            return body;
        }
        ObjectNode reply = switch (request.verb()) {
            case GET -> request.key().name().isEmpty() ? list(request) : existing(request);
            case INSPECT -> existing(request);
            case APPLY -> update(request, applied(existing(request), body));
            case POST -> create(type, body);
            case PUT -> update(request, body);
            case PATCH -> update(request, merge(existing(request).deepCopy(), body));
            case DELETE -> delete(type, existing(request), body.path("preconditions"));
        };
        ObjectNode sent = reply.deepCopy();
        if (request.subresource().equals("scale")) {
            sent.putObject("status").put("selector", "app=" + request.key().name());
        }
        return sent;
    }

    /** Forgets all that came after a version. Unless they are bumped, the versions after it are given out again. */
    synchronized void restore(long then, boolean bumped) {
        shelves.forEach((type, shelf) -> {
            shelf.log().removeIf(revision -> revision.version() > then);
            shelf.objects().clear();
            shelf.objects().putAll(at(type, then));
        });
        version = bumped ? version + 1000 : then;
    }

    boolean serves(ResourceType type) {
        return type.equals(Manifests.WIDGET)
                ? find(Kinds.CRD, Manifests.DEFINITION) != null
                : networked || !Manifests.NETWORKING.contains(type);
    }

    /** Stores an object as another server had it, with its UID, generation and status. */
    synchronized void load(ResourceType type, ObjectNode object) {
        record(type, Trees.key(object), object);
    }

    /** Removes an object whatever its finalizers say. */
    synchronized void remove(ResourceType type, Key key) {
        record(type, key, null);
    }

    private Shelf shelf(ResourceType type) {
        return shelves.computeIfAbsent(type, ignored -> new Shelf(new TreeMap<>(), new ArrayList<>()));
    }

    private ObjectNode existing(Request request) {
        ObjectNode found = find(request.type(), request.key());
        if (found == null) {
            throw new ApiException(404, "NotFound", request + ": not found");
        }
        return found;
    }

    private ObjectNode list(Request request) {
        ObjectNode reply = Json.object();
        reply.putObject("metadata").put("resourceVersion", Long.toString(version));
        ArrayNode items = reply.putArray("items");
        shelf(request.type()).objects().forEach((key, object) -> {
            if ((!request.key().namespaced()
                            || key.namespace().equals(request.key().namespace()))
                    && Trees.selected(request.query(), object)) {
                items.add(object);
            }
        });
        return reply;
    }

    private ObjectNode create(ResourceType type, ObjectNode object) {
        Key key = Trees.key(object);
        if (type.equals(Manifests.WIDGET) && !Trees.alive(find(Kinds.CRD, Manifests.DEFINITION))) {
            throw new ApiException(404, "NotFound", "the server does not take widgets");
        }
        if (type.namespaced()) {
            ObjectNode namespace = find(Kinds.NAMESPACE, Key.clusterScoped(key.namespace()));
            if (namespace == null) {
                throw new ApiException(404, "NotFound", "the namespace " + key.namespace() + " is not found");
            }
            if (Trees.terminating(namespace)) {
                throw new ApiException(403, "Forbidden", "the namespace " + key.namespace() + " is terminating");
            }
        }
        ObjectNode metadata = object.withObjectProperty("metadata");
        if (metadata.has("resourceVersion")) {
            throw new ApiException(500, "", "resourceVersion should not be set on objects to be created");
        }
        if (find(type, key) != null) {
            throw new ApiException(409, "AlreadyExists", key + " already exists");
        }
        metadata.remove(SERVER_METADATA);
        created++;
        metadata.put("uid", name + "-" + created).put("creationTimestamp", now());
        if (!WITHOUT_GENERATION.contains(type.gvk().kind())) {
            metadata.put("generation", 1);
        }
        object.remove("status");
        return record(type, key, withDefaults(type, object));
    }

    private ObjectNode update(Request request, ObjectNode sent) {
        ResourceType type = request.type();
        ObjectNode stored = existing(request);
        for (String precondition : List.of("resourceVersion", "uid")) {
            JsonNode expected = sent.path("metadata").path(precondition);
            if (!expected.isMissingNode()
                    && !expected.equals(stored.path("metadata").path(precondition))) {
                throw new ApiException(409, "Conflict", request + ": the object has been modified");
            }
        }
        boolean statusOnly = request.subresource().equals("status");
        ObjectNode next = statusOnly ? stored.deepCopy() : withDefaults(type, sent);
        copy("status", statusOnly ? sent : stored, next);
        SERVER_METADATA.forEach(field -> copy(field, stored.path("metadata"), next.withObjectProperty("metadata")));
        if (Trees.terminating(stored) && !Trees.finalizers(stored).containsAll(Trees.finalizers(next))) {
            throw new ApiException(422, "Invalid", request + ": no new finalizers can be added during deletion");
        }
        if (next.equals(stored)) {
            return stored;
        }
        if (Trees.terminating(next) && !lingers(type, next)) {
            // The reply is what was sent, at its old version. The watch brings what was stored.
            remove(type, request.key());
            return next;
        }
        if (!countedByGeneration(type, next).equals(countedByGeneration(type, stored))) {
            advanceGeneration(next);
        }
        return record(type, request.key(), next);
    }

    private ObjectNode delete(ResourceType type, ObjectNode stored, JsonNode preconditions) {
        for (Map.Entry<String, JsonNode> expected : preconditions.properties()) {
            if (!expected.getValue().equals(stored.path("metadata").path(expected.getKey()))) {
                throw new ApiException(409, "Conflict", "the precondition on " + expected.getKey() + " failed");
            }
        }
        if (!lingers(type, stored)) {
            remove(type, Trees.key(stored));
            return Json.object().put("kind", "Status").put("status", "Success");
        }
        if (Trees.terminating(stored)) {
            return stored;
        }
        ObjectNode next = stored.deepCopy();
        next.withObjectProperty("metadata").put("deletionTimestamp", now()).put("deletionGracePeriodSeconds", 0);
        advanceGeneration(next);
        return record(type, Trees.key(stored), next);
    }

    private ObjectNode record(ResourceType type, Key key, ObjectNode object) {
        version++;
        Shelf shelf = shelf(type);
        if (object != null) {
            object.withObjectProperty("metadata").put("resourceVersion", Long.toString(version));
        }
        ObjectNode before =
                object == null ? shelf.objects().remove(key) : shelf.objects().put(key, object);
        shelf.log().add(new Revision(version, key, before, object));
        return object;
    }

    private String now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static boolean lingers(ResourceType type, ObjectNode object) {
        return type.equals(Kinds.NAMESPACE)
                || type.equals(Kinds.CRD)
                || !Trees.finalizers(object).isEmpty();
    }

    private static ObjectNode withDefaults(ResourceType type, ObjectNode object) {
        ObjectNode metadata = object.withObjectProperty("metadata");
        for (String field : List.of("labels", "annotations", "finalizers", "ownerReferences")) {
            if (metadata.path(field).isEmpty()) {
                metadata.remove(field);
            }
        }
        if (type.equals(Kinds.DEPLOYMENT) && !object.path("spec").has("revisionHistoryLimit")) {
            object.withObjectProperty("spec").put("revisionHistoryLimit", 10);
        }
        return object;
    }

    private static ObjectNode countedByGeneration(ResourceType type, ObjectNode object) {
        ObjectNode content = Json.object().setAll(object);
        content.remove(List.of("metadata", "status"));
        if (type.equals(Kinds.DEPLOYMENT)) {
            copy("annotations", object.path("metadata"), content);
        }
        return content;
    }

    private static void advanceGeneration(ObjectNode object) {
        ObjectNode metadata = object.withObjectProperty("metadata");
        if (metadata.has("generation")) {
            metadata.put("generation", metadata.get("generation").asInt() + 1);
        }
    }

    private static void copy(String field, JsonNode from, ObjectNode to) {
        if (from.has(field)) {
            to.set(field, from.get(field));
        } else {
            to.remove(field);
        }
    }

    /** No field has an owner here. The content is the applier's, and of the metadata the keys that it lists as its own. */
    private static ObjectNode applied(ObjectNode stored, ObjectNode sent) {
        ObjectNode metadata = (ObjectNode) stored.get("metadata").deepCopy();
        Map.of("labels", Annotations.MANAGED_LABELS, "annotations", Annotations.MANAGED_ANNOTATIONS)
                .forEach((marks, list) -> metadata.withObjectProperty(marks)
                        .remove(List.of(Trees.annotation(stored, list).split(",", -1)))
                        .remove(List.of(Labels.LEFT_BEHIND, Annotations.LEFT_BY)));
        return sent.set("metadata", merge(metadata, (ObjectNode) sent.get("metadata")));
    }

    /** RFC 7386. */
    private static ObjectNode merge(ObjectNode target, ObjectNode patch) {
        patch.forEachEntry((field, value) -> {
            if (value.isNull()) {
                target.remove(field);
            } else if (value instanceof ObjectNode nested) {
                target.set(field, merge(target.get(field) instanceof ObjectNode old ? old : Json.object(), nested));
            } else {
                target.set(field, value);
            }
        });
        return target;
    }
}
