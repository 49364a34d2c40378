package dev.flotilla.kube.cache;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import dev.flotilla.kube.client.Versions;
import dev.flotilla.kube.runtime.Run;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Cached reads and guarded writes of one kind, or of a namespaced kind and its cluster-scoped twin. A write's reply
 * is in the cache when the call returns, and every change carries the version that it was computed from.
 */
public class Store<T extends ApiObject> {
    private final ApiServer server;
    private final List<Informer<T>> informers;

    /** Of two informers, the namespaced one comes first. */
    public Store(ApiServer server, List<Informer<T>> informers) {
        this.server = server;
        this.informers = informers;
    }

    /** A store of one of Flotilla's own kinds, or of twins with the namespaced one first. Only before the start. */
    public Store(ApiServer hub, InformerRegistry registry, Class<T> shape, ResourceType... types) {
        this(
                hub,
                Stream.of(types)
                        .map(type -> registry.essential(hub, type, shape))
                        .toList());
    }

    public ResourceType typeOf(Key key) {
        return informerOf(key).type();
    }

    public boolean synced() {
        return informers.stream().allMatch(Informer::synced);
    }

    /** See {@link Informer#lists}. */
    public long lists() {
        return informers.stream().mapToLong(Informer::lists).sum();
    }

    /** Runs after every completed list. */
    public void onSync(Runnable listener) {
        informers.forEach(informer -> informer.onSync(listener));
    }

    /** The cached object.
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
     * Every object.
     *
     * @throws NotReadyException before the first list, or if one is unreadable
     */
    public List<T> all() {
        List<T> objects = readable();
        List<Unreadable> odd = unreadable();
        if (!odd.isEmpty()) {
            throw new NotReadyException(odd.get(0).problem());
        }
        return objects;
    }

    /** See {@link Informer#readable}. */
    public List<T> readable() {
        return informers.stream()
                .flatMap(informer -> informer.readable().stream())
                .toList();
    }

    /** See {@link Informer#unreadable}. */
    public List<Unreadable> unreadable() {
        return informers.stream()
                .flatMap(informer -> informer.unreadable().stream())
                .toList();
    }

    /**
     * Call it before giving something up because of what the cache lacks. A new leader's cache may be behind the last
     * one's writes; if nothing shows that it is not, it is listed again, once.
     *
     * @throws NotReadyException until then
     */
    public void requireCaughtUp() {
        informers.forEach(Informer::requireCaughtUp);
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
        requireOnHub(object, found -> true);
    }

    /** Like {@link #requireAlive}, and its spec must not have changed either. */
    public void requireLatest(T object) {
        requireOnHub(object, found -> found.generation() == object.metadata().generation());
    }

    private void requireOnHub(T object, Predicate<Meta> same) {
        Meta cached = object.metadata();
        if (!informerOf(object.key()).isOfOurTerm(Versions.parse(cached.resourceVersion()))
                && live(object.key())
                        .map(ApiObject::metadata)
                        .filter(found -> found.uid().equals(cached.uid()) && !found.terminating())
                        .filter(same)
                        .isEmpty()) {
            throw new NotReadyException(object.key() + " is changed or deleted on the hub but not yet in the cache");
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

    public T create(T object, Run run) {
        return create(withoutStatus(object), run);
    }

    public T create(ObjectNode object, Run run) {
        return write(ObjectId.of(object).key(), run, type -> server.create(type, object));
    }

    /** Writes the whole object, which must carry the resource version that it replaces. */
    public T replace(T object, Run run) {
        return replace(withoutStatus(object), run);
    }

    public T replace(ObjectNode object, Run run) {
        return write(ObjectId.of(object).key(), run, type -> server.replace(type, object));
    }

    /** Reads an object from the server with its managed fields, which no cache keeps. */
    public ObjectNode inspect(Key key) {
        return server.send(Request.of(Verb.INSPECT, typeOf(key), key, null));
    }

    /** Takes over every field of the object, which must carry the resource version that it changes. */
    public T apply(ObjectNode object, Run run) {
        Key key = ObjectId.of(object).key();
        return write(
                key,
                run,
                type -> server.send(Request.of(Verb.APPLY, type, key, object)
                        .with("fieldManager", Names.FIELD_MANAGER)
                        .with("force", "true")));
    }

    /** Writes the difference outside status, if there is any. */
    public T update(T before, T after, Run run) {
        return before.equals(after)
                ? before
                : patch(before, "", MergePatch.between(withoutStatus(before), withoutStatus(after)), run);
    }

    /** Writes the difference in status, if there is any. */
    public T updateStatus(T before, T after, Run run) {
        if (before.equals(after)) {
            return before;
        }
        ObjectNode difference = MergePatch.between(
                Json.tree(before).retain("status"), Json.tree(after).retain("status"));
        return patch(before, "status", difference, run);
    }

    /**
     * Writes the whole status of a kind that Flotilla defines. The spec is left out, since the server would ignore it,
     * and so this costs the server less than a patch, for which it must print and parse the stored object.
     */
    public void replaceStatus(T object, Record status, Run run) {
        ObjectNode body = Json.object().set("metadata", Json.tree(object.metadata()));
        body.set("status", Json.tree(status));
        write(object.key(), run, type -> withKnownSpec(server.replaceStatus(type, body), object));
    }

    /**
     * Spares decoding the spec again, since the write named the object's version and could not change it. Only a restored
     * hub gives a version out twice, and a restore breaks the watch.
     */
    private ObjectNode withKnownSpec(ObjectNode reply, T object) {
        return object instanceof ApiObject.WithStatus known
                        && informerOf(object.key()).follows(object.key(), object)
                ? reply.putPOJO("spec", known.spec())
                : reply;
    }

    /** Writes the difference in labels, annotations, finalizers and owners, if there is any. */
    public T updateMetadata(T object, Meta wanted, Run run) {
        if (wanted.equals(object.metadata())) {
            return object;
        }
        ObjectNode difference = MergePatch.between(Json.tree(object.metadata()), Json.tree(wanted));
        return patch(object, "", Json.object().set("metadata", difference), run);
    }

    /** Like {@link #updateStatus}, for a caller that has the trees at hand. */
    public void writeStatus(T object, JsonNode before, JsonNode after, Run run) {
        ObjectNode difference = MergePatch.between(before, after);
        if (!difference.isEmpty()) {
            patch(object, "status", Json.object().set("status", difference), run);
        }
    }

    /** Deletes that very object, and not a successor of the same name. */
    public void delete(T object, Run run) {
        delete(object, "", run);
    }

    /** Like {@link #delete(ApiObject, Run)}, but refused if anyone has written the object since. */
    protected void deleteUnchanged(T object, Run run) {
        delete(object, object.metadata().resourceVersion(), run);
    }

    private void delete(T object, String version, Run run) {
        Informer<T> informer = informerOf(object.key());
        String uid = object.metadata().uid();
        informer.delete(
                object.key(),
                uid,
                run,
                () -> server.delete(informer.type(), object.key(), uid, version)
                        .filter(reply -> reply.path("metadata").has("deletionTimestamp")));
    }

    /** Sends a merge patch, unless it is empty. */
    public T patch(T before, ObjectNode patch, Run run) {
        return patch(before, "", patch, run);
    }

    private T patch(T before, String subresource, ObjectNode patch, Run run) {
        if (patch.isEmpty()) {
            return before;
        }
        patch.withObjectProperty("metadata")
                .put("resourceVersion", before.metadata().resourceVersion());
        return write(
                before.key(),
                run,
                type -> server.send(
                        Request.of(Verb.PATCH, type, before.key(), patch).on(subresource)));
    }

    private T write(Key key, Run run, Function<ResourceType, ObjectNode> request) {
        Informer<T> informer = informerOf(key);
        return informer.write(key, run, () -> request.apply(informer.type()));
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
