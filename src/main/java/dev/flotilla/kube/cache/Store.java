package dev.flotilla.kube.cache;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import dev.flotilla.kube.client.Versions;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Cached reads and guarded writes of one kind, or of a namespaced kind and its cluster-scoped twin. A write's reply
 * is in the cache when the call returns, and every change carries the version that it was computed from.
 */
public final class Store<T extends ApiObject> {
    private final ApiServer server;
    private final List<Informer<T>> informers;

    /** Of two informers, the namespaced one comes first. */
    public Store(ApiServer server, List<Informer<T>> informers) {
        this.server = server;
        this.informers = informers;
    }

    public ResourceType typeOf(Key key) {
        return informerOf(key).type();
    }

    public boolean synced() {
        return informers.stream().allMatch(Informer::synced);
    }

    /**
     * The cached object.
     *
     * @throws NotReadyException if it is not known whether the object exists
     */
    public Optional<T> find(Key key) {
        return informerOf(key).find(key);
    }

    /** See {@link Informer#peek}. */
    public Optional<T> peek(Key key) {
        return informerOf(key).peek(key);
    }

    /** Those of the keys' objects that are cached. */
    public List<T> peek(Collection<Key> keys) {
        return keys.stream().flatMap(key -> peek(key).stream()).toList();
    }

    /**
     * Every cached object.
     *
     * @throws NotReadyException before the first list
     */
    public List<T> all() {
        informers.forEach(Informer::requireSynced);
        return cached();
    }

    /** See {@link Informer#cached}. */
    public List<T> cached() {
        return informers.stream()
                .flatMap(informer -> informer.cached().stream())
                .toList();
    }

    /** Asks the server, for when a stale answer could destroy something. */
    public Optional<T> live(Key key) {
        Informer<T> informer = informerOf(key);
        return server.get(informer.type(), key).map(informer::decode);
    }

    /**
     * Call it before making something that only this object's finalizer would remove again. A new leader's cache may
     * still hold an object that the last one has finished with. Versions of our own term cost no request.
     *
     * @throws NotReadyException if the object is gone or going
     */
    public void requireAlive(T object) {
        Meta cached = object.metadata();
        if (!informerOf(object.key()).isOfOurTerm(Versions.parse(cached.resourceVersion()))
                && live(object.key())
                        .map(ApiObject::metadata)
                        .filter(found -> found.uid().equals(cached.uid()) && !found.terminating())
                        .isEmpty()) {
            throw new NotReadyException(object.key() + " is deleted on the hub but not yet in the cache");
        }
    }

    public void onChange(Consumer<Change<T>> listener) {
        informers.forEach(informer -> informer.onChange(listener));
    }

    /** See {@link Informer#indexWith}. */
    public void indexWith(Consumer<Change<T>> indexer) {
        informers.forEach(informer -> informer.indexWith(indexer));
    }

    /** Only before the informers start. */
    public <V> Index<T, V, Key> index(Function<T, ? extends Collection<V>> valuesOf) {
        var index = new Index<T, V, Key>(ApiObject::key, valuesOf);
        indexWith(index);
        return index;
    }

    public T create(T object) {
        return create(withoutStatus(object));
    }

    public T create(ObjectNode object) {
        Informer<T> informer = informerOf(ObjectId.of(object).key());
        return informer.written(server.create(informer.type(), object));
    }

    /** Writes the whole object, which must carry the resource version that it replaces. */
    public T replace(T object) {
        return replace(withoutStatus(object));
    }

    public T replace(ObjectNode object) {
        Informer<T> informer = informerOf(ObjectId.of(object).key());
        return informer.written(server.replace(informer.type(), object));
    }

    /** Writes the difference outside status, if there is any. */
    public T update(T before, T after) {
        return before.equals(after)
                ? before
                : patch(before, "", MergePatch.between(withoutStatus(before), withoutStatus(after)));
    }

    /** Writes the difference in status, if there is any. */
    public T updateStatus(T before, T after) {
        if (before.equals(after)) {
            return before;
        }
        return patch(
                before,
                "status",
                MergePatch.between(
                        Json.tree(before).retain("status"), Json.tree(after).retain("status")));
    }

    /**
     * Writes the whole status of a kind that Flotilla defines. The spec is left out, since the server would ignore it,
     * and so this costs the server less than a patch, for which it must print and parse the stored object.
     */
    void replaceStatus(T object, Record status) {
        Informer<T> informer = informerOf(object.key());
        Gvk kind = informer.type().gvk();
        ObjectNode body = Json.object().put("apiVersion", kind.apiVersion()).put("kind", kind.kind());
        body.set("metadata", Json.tree(object.metadata()));
        body.set("status", Json.tree(status));
        informer.written(server.send(
                Request.of(Verb.PUT, informer.type(), object.key(), body).on("status")));
    }

    /** Writes the difference in labels, annotations, finalizers and owners, if there is any. */
    public T updateMetadata(T object, Meta wanted) {
        if (wanted.equals(object.metadata())) {
            return object;
        }
        ObjectNode difference = MergePatch.between(Json.tree(object.metadata()), Json.tree(wanted));
        return patch(object, "", Json.object().set("metadata", difference));
    }

    /** Like {@link #updateStatus}, for a caller that has the trees at hand. */
    public void writeStatus(T object, JsonNode before, JsonNode after) {
        ObjectNode difference = MergePatch.between(before, after);
        if (!difference.isEmpty()) {
            patch(object, "status", Json.object().set("status", difference));
        }
    }

    /** Deletes that very object, and not a successor of the same name. */
    public void delete(T object) {
        Informer<T> informer = informerOf(object.key());
        Optional<ObjectNode> lingering = server.delete(
                        informer.type(), object.key(), object.metadata().uid())
                .filter(reply -> reply.path("metadata").has("deletionTimestamp"));
        if (lingering.isPresent()) {
            informer.written(lingering.get());
        } else {
            informer.deletedByUs(object.key(), object.metadata().uid());
        }
    }

    private T patch(T before, String subresource, ObjectNode patch) {
        if (patch.isEmpty()) {
            return before;
        }
        Informer<T> informer = informerOf(before.key());
        patch.withObjectProperty("metadata")
                .put("resourceVersion", before.metadata().resourceVersion());
        return informer.written(server.send(
                Request.of(Verb.PATCH, informer.type(), before.key(), patch).on(subresource)));
    }

    private ObjectNode withoutStatus(T object) {
        ObjectNode tree = object instanceof Unstructured document ? document.tree() : Json.tree(object);
        tree.remove("status");
        return tree;
    }

    private Informer<T> informerOf(Key key) {
        return informers.get(key.namespaced() ? 0 : informers.size() - 1);
    }
}
