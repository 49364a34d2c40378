package dev.flotilla.kube.cache;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.Feed;
import dev.flotilla.kube.client.Versions;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A cache of one collection, fed by its watch and by the replies to our own writes, whichever comes first. Listeners
 * are called one at a time, after the cache has changed, and must do no more than index and enqueue.
 */
public final class Informer<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Informer.class);

    private record Entry<T>(long version, String uid, T value) {}

    /** What the actuator shows. */
    public record State(
            String cluster,
            String resource,
            boolean essential,
            boolean synced,
            boolean watching,
            int objects,
            @Nullable String lastError) {}

    private final String cluster;
    private final ResourceType type;
    private final boolean essential;
    private final Function<ObjectNode, T> decoder;
    private final Map<Key, Entry<T>> entries = new ConcurrentHashMap<>();
    private final Map<Key, String> malformed = new ConcurrentHashMap<>();
    private final List<Consumer<Change<T>>> indexers = new CopyOnWriteArrayList<>();
    private final List<Consumer<Change<T>>> listeners = new CopyOnWriteArrayList<>();
    private final List<Runnable> syncListeners = new CopyOnWriteArrayList<>();

    // Guarded by this.
    private final Set<String> deletedByUs = new HashSet<>();
    private Map<Key, Optional<Entry<T>>> listing = new LinkedHashMap<>();
    private long watchedVersion;

    /** The version of our first write since we last began to lead. */
    private volatile long firstWrite = Long.MAX_VALUE;

    private volatile boolean synced;
    private volatile boolean watching;
    private volatile @Nullable String lastError;

    Informer(String cluster, ResourceType type, boolean essential, Function<ObjectNode, T> decoder) {
        this.cluster = cluster;
        this.type = type;
        this.essential = essential;
        this.decoder = decoder;
    }

    public ResourceType type() {
        return type;
    }

    /** Whether a list has been completed and delivered to every listener. It never turns false again. */
    public boolean synced() {
        return synced;
    }

    public State state() {
        String error = malformed.values().stream().findAny().orElse(lastError);
        return new State(cluster, type.qualifiedName(), essential, synced, watching, entries.size(), error);
    }

    /**
     * The cached object.
     *
     * @throws NotReadyException if it is not known whether the object exists
     */
    public Optional<T> find(Key key) {
        requireSynced();
        Optional<T> found = peek(key);
        String problem = found.isEmpty() ? malformed.get(key) : null;
        if (problem != null) {
            throw new NotReadyException(problem);
        }
        return found;
    }

    /**
     * Every cached object.
     *
     * @throws NotReadyException before the first list
     */
    public List<T> all() {
        requireSynced();
        return cached();
    }

    /** What is cached so far. Good for waking work up, never for concluding that something is absent. */
    public Optional<T> peek(Key key) {
        return Optional.ofNullable(entries.get(key)).map(Entry::value);
    }

    /** What is cached so far, like {@link #peek}. */
    public List<T> cached() {
        return entries.values().stream().map(Entry::value).toList();
    }

    public void onChange(Consumer<Change<T>> listener) {
        listeners.add(listener);
    }

    /** Like {@link #onChange}, but runs ahead of every listener. */
    public void indexWith(Consumer<Change<T>> indexer) {
        indexers.add(indexer);
    }

    /** Runs after every completed list. */
    public void onSync(Runnable listener) {
        syncListeners.add(listener);
    }

    void requireSynced() {
        if (!synced) {
            throw new NotReadyException(type.qualifiedName() + " of " + cluster + " have not been listed yet");
        }
    }

    T decode(ObjectNode object) {
        return decoder.apply(object);
    }

    /** Announces everything as new, as after a start. */
    synchronized void replay() {
        firstWrite = Long.MAX_VALUE;
        entries.values().forEach(entry -> announce(listeners, new Change<>(null, entry.value(), Lane.BACKLOG)));
    }

    /** Whether a version was written while we led, so that no earlier leader can have overtaken it. */
    boolean isOfOurTerm(long version) {
        return version >= firstWrite;
    }

    /** Takes in the reply to our own write, and returns it decoded. */
    T written(ObjectNode object) {
        Key key = ObjectId.of(object).key();
        Entry<T> known = entries.get(key);
        Entry<T> entry = known != null && known.version() > 0 && known.version() == Versions.of(object)
                ? known
                : entryOf(object);
        JsonNode metadata = object.path("metadata");
        boolean finalized = metadata.has("deletionTimestamp")
                && metadata.path("finalizers").isEmpty()
                && metadata.path("deletionGracePeriodSeconds").asLong(0) == 0
                && !type.equals(Kinds.NAMESPACE);
        synchronized (this) {
            if (finalized) {
                deletedByUs(key, entry.uid());
            } else if (entry.version() > watchedVersion) {
                if (isNews(key, entry.version(), entry.uid())) {
                    firstWrite = Math.min(firstWrite, entry.version());
                }
                put(key, entry, Dispatcher.currentLane());
            }
        }
        return entry.value();
    }

    /** Forgets an object ahead of the watch, which may yet bring older versions of it. */
    synchronized void deletedByUs(Key key, String uid) {
        Entry<T> known = entries.get(key);
        if (known != null && known.uid().equals(uid)) {
            deletedByUs.add(uid);
            remove(key, known.value(), Dispatcher.currentLane());
        }
    }

    private Entry<T> entryOf(ObjectNode object) {
        return new Entry<>(Versions.of(object), uidOf(object), decoder.apply(object));
    }

    private static String uidOf(ObjectNode object) {
        return object.path("metadata").path("uid").asString("");
    }

    /** Empty if the object is malformed. Its last good version, if any, then stays in force. */
    private Optional<Entry<T>> tryEntryOf(Key key, ObjectNode object) {
        try {
            Entry<T> entry = entryOf(object);
            malformed.remove(key);
            return Optional.of(entry);
        } catch (RuntimeException failure) {
            String where = failure instanceof JacksonException mapping
                    ? mapping.getPath().stream()
                            .map(JacksonException.Reference::getPropertyName)
                            .filter(Objects::nonNull)
                            .collect(Collectors.joining("."))
                    : "";
            String problem = type.gvk().kind() + " " + key + " is malformed" + (where.isEmpty() ? "" : " at " + where);
            if (!problem.equals(malformed.put(key, problem))) {
                LOG.warn("{}: {}", cluster, problem);
            }
            return Optional.empty();
        }
    }

    private boolean isNews(Key key, long version, String uid) {
        Entry<T> known = entries.get(key);
        return !deletedByUs.contains(uid) && (known == null || version == 0 || version > known.version());
    }

    private void put(Key key, Entry<T> entry, Lane lane) {
        if (isNews(key, entry.version(), entry.uid())) {
            Entry<T> known = entries.put(key, entry);
            // A version of zero is from before a restore, since when a generation may have been given out again.
            boolean statusOnly = known != null
                    && known.version() > 0
                    && known.value() instanceof ApiObject before
                    && entry.value() instanceof ApiObject after
                    && after.metadata().onlyStatusChangedSince(before.metadata());
            publish(new Change<>(known == null ? null : known.value(), entry.value(), lane, statusOnly));
        }
    }

    private void remove(Key key, T last, Lane lane) {
        entries.remove(key);
        publish(new Change<>(last, null, lane));
    }

    private void publish(Change<T> change) {
        announce(indexers, change);
        announce(listeners, change);
    }

    private void announce(List<Consumer<Change<T>>> audience, Change<T> change) {
        for (Consumer<Change<T>> listener : audience) {
            try {
                listener.accept(change);
            } catch (RuntimeException failure) {
                LOG.error("a listener of {} in {} failed", type.qualifiedName(), cluster, failure);
            }
        }
    }

    private synchronized void takeListing(long version) {
        if (version < watchedVersion) {
            // The store was restored from a backup, so the versions that we hold mean nothing.
            entries.replaceAll((key, entry) -> new Entry<>(0, entry.uid(), entry.value()));
            deletedByUs.clear();
        }
        watchedVersion = version;
        Lane lane = synced ? Lane.USER : Lane.BACKLOG;
        var listedUids = new HashSet<String>();
        listing.forEach((key, listed) -> listed.ifPresent(entry -> {
            listedUids.add(entry.uid());
            put(key, entry, lane);
        }));
        entries.forEach((key, entry) -> {
            // An entry newer than the list is a write of ours that came after it.
            if (!listing.containsKey(key) && entry.version() <= version) {
                remove(key, entry.value(), lane);
            }
        });
        deletedByUs.retainAll(listedUids);
        malformed.keySet().retainAll(listing.keySet());
        listing = new LinkedHashMap<>();
        synced = true;
    }

    private synchronized void takeEvent(ObjectNode object, boolean deleted) {
        Key key = ObjectId.of(object).key();
        long version = Versions.of(object);
        watchedVersion = Math.max(watchedVersion, version);
        if (!deleted) {
            if (isNews(key, version, uidOf(object))) {
                tryEntryOf(key, object).ifPresent(entry -> put(key, entry, Lane.USER));
            }
            return;
        }
        deletedByUs.remove(uidOf(object));
        malformed.remove(key);
        Entry<T> known = entries.get(key);
        if (known != null && known.version() <= version) {
            remove(key, known.value(), Lane.USER);
        }
    }

    Feed feed() {
        return new Feed() {
            @Override
            public void page(List<ObjectNode> objects) {
                for (ObjectNode object : objects) {
                    Key key = ObjectId.of(object).key();
                    Entry<T> known = entries.get(key);
                    boolean unchanged = known != null && known.version() > 0 && known.version() == Versions.of(object);
                    Optional<Entry<T>> entry = unchanged ? Optional.ofNullable(known) : tryEntryOf(key, object);
                    synchronized (Informer.this) {
                        listing.put(key, entry);
                    }
                }
            }

            @Override
            public void listed(long resourceVersion) {
                takeListing(resourceVersion);
                syncListeners.forEach(Runnable::run);
            }

            @Override
            public void watching() {
                watching = true;
                lastError = null;
            }

            @Override
            public void changed(ObjectNode object) {
                takeEvent(object, false);
            }

            @Override
            public void deleted(ObjectNode object) {
                takeEvent(object, true);
            }

            @Override
            public void failed(String why) {
                watching = false;
                lastError = why;
                synchronized (Informer.this) {
                    listing = new LinkedHashMap<>();
                }
            }
        };
    }
}
