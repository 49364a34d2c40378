package dev.flotilla.kube.cache;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Feed;
import dev.flotilla.kube.client.Subscription;
import dev.flotilla.kube.client.Versions;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A cache of one collection, fed by its watch and by the replies to our own writes, whichever comes first. Listeners
 * are called one at a time, after the cache has changed, and must do no more than index and enqueue.
 */
public final class Informer<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Informer.class);
    private static final Duration TIME_TO_LIST = Duration.ofSeconds(1);
    private static final long DELETED = 0;
    private static final long NOT_WRITTEN = -1;

    private record Entry<T>(long version, String uid, T value) {}

    /** A list on its way, and the objects that we have written since it was asked for, of which it may not know. */
    private record PartialList<T>(Map<Key, Entry<T>> entries, Map<Key, Unreadable> unreadable, Set<Key> writtenSince) {}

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
    private final Consumer<Unreadable> onUnreadable;
    private final Map<Key, Entry<T>> entries = new ConcurrentHashMap<>();
    private final Map<Key, Unreadable> unreadable = new ConcurrentSkipListMap<>();
    private final List<Runnable> syncListeners = new CopyOnWriteArrayList<>();

    // Guarded by this.
    private final Announcer<T> announcer;
    private final Term term = new Term();
    private final Map<String, Key> deletedByUs = new HashMap<>();
    private @Nullable PartialList<T> listing;
    private long watchedVersion;

    private final AtomicLong lists = new AtomicLong();
    private volatile boolean synced;
    private volatile boolean watching;
    private volatile @Nullable ApiException failure;
    private volatile @Nullable Subscription subscription;

    Informer(
            String cluster,
            ResourceType type,
            boolean essential,
            Function<ObjectNode, T> decoder,
            Consumer<Unreadable> onUnreadable) {
        this.cluster = cluster;
        this.type = type;
        this.essential = essential;
        this.decoder = decoder;
        this.onUnreadable = onUnreadable;
        this.announcer = new Announcer<>(type.qualifiedName() + " in " + cluster);
    }

    public ResourceType type() {
        return type;
    }

    /** Whether a list has been completed and delivered to every listener. It never turns false again. */
    public boolean synced() {
        return synced;
    }

    /** Rises before a list enters the cache, which is the only way in which the cache goes back in time. */
    long lists() {
        return lists.get();
    }

    /** Why the list or the watch last broke; empty once it works again. */
    public Optional<ApiException> failure() {
        return Optional.ofNullable(failure);
    }

    public State state() {
        String error = unreadable.values().stream()
                .map(Unreadable::problem)
                .findFirst()
                .or(() -> failure().map(ApiException::getMessage))
                .orElse(null);
        return new State(cluster, type.qualifiedName(), essential, synced, watching, entries.size(), error);
    }

    /**
     * The cached object.
     *
     * @throws NotReadyException if it is not known whether the object exists, or what it says
     */
    public Optional<T> find(Key key) {
        requireSynced();
        Unreadable odd = unreadable.get(key);
        if (odd != null) {
            throw new NotReadyException(odd.problem());
        }
        return peek(key);
    }

    /**
     * Every object that has a readable version. Whoever concludes that another is absent must ask {@link #unreadable}.
     *
     * @throws NotReadyException before the first list
     */
    public List<T> readable() {
        requireSynced();
        return cached();
    }

    /** The objects that are set aside. The last good version of one, if any, is still cached and indexed. */
    public List<Unreadable> unreadable() {
        return unreadable.isEmpty() ? List.of() : List.copyOf(unreadable.values());
    }

    /** What is cached so far. Good for waking work up, never for concluding that something is absent. */
    public Optional<T> peek(Key key) {
        return Optional.ofNullable(entries.get(key)).map(Entry::value);
    }

    /** What is cached so far, like {@link #peek}. */
    public List<T> cached() {
        return entries.values().stream().map(Entry::value).toList();
    }

    /** Whether the watch is unbroken, and that is what is cached. */
    boolean follows(Key key, T value) {
        return watching && peek(key).filter(value::equals).isPresent();
    }

    public void onChange(Consumer<Change<T>> listener) {
        announcer.addListener(listener);
    }

    /** Like {@link #onChange}, but runs ahead of every listener. */
    public void indexWith(Consumer<Change<T>> indexer) {
        announcer.addIndexer(indexer);
    }

    /** Runs after every completed list. */
    public void onSync(Runnable listener) {
        syncListeners.add(listener);
    }

    void follow(Subscription following) {
        subscription = following;
    }

    void relist() {
        Optional.ofNullable(subscription).ifPresent(Subscription::relist);
    }

    void stop() {
        Optional.ofNullable(subscription).ifPresent(Subscription::stop);
    }

    private void requireSynced() {
        if (!synced) {
            throw new NotReadyException(type.qualifiedName() + " of " + cluster + " have not been listed yet");
        }
    }

    /** See {@link Store#requireCaughtUp}. */
    void requireCaughtUp() {
        boolean mustList;
        synchronized (this) {
            if (term.isCaughtUp(watchedVersion)) {
                return;
            }
            mustList = term.askForList();
        }
        if (mustList) {
            relist();
        }
        throw new NotReadyException(type.qualifiedName() + " may be behind what the last leader wrote", TIME_TO_LIST);
    }

    /** Whether a version was written while we led, so that no earlier leader can have overtaken it. */
    synchronized boolean isOfOurTerm(long version) {
        return term.includes(version);
    }

    /** @param replay whether to announce everything as new, as after a start */
    synchronized void beginTerm(boolean replay) {
        term.begin();
        if (replay) {
            entries.values().forEach(entry -> announcer.repeat(new Change<>(null, entry.value(), Lane.BACKLOG)));
        }
    }

    /**
     * Decodes an object that did not come through the watch.
     *
     * @throws NotReadyException if it cannot be read
     */
    T decode(ObjectNode object) {
        try {
            return decoder.apply(Json.requireShallow(object));
        } catch (RuntimeException odd) {
            throw new NotReadyException(Unreadable.of(object, odd).problem());
        }
    }

    /** Makes a write, takes its reply in, and returns that decoded. */
    T write(Key key, Run run, Supplier<ObjectNode> request) {
        hold(key);
        long written = NOT_WRITTEN;
        try {
            ObjectNode reply = request.get();
            Entry<T> entry = entryOf(key, reply);
            written = takeReply(key, entry, isFinalized(reply));
            if (written != DELETED && !entries.containsKey(key)) {
                // A list has passed over its whole life, so no change will ever tell of its deletion.
                run.repeat();
            }
            return entry.value();
        } finally {
            release(key, run, written);
        }
    }

    /** Like {@link #write}. The request returns the object if it lingers. */
    void delete(Key key, String uid, Run run, Supplier<Optional<ObjectNode>> request) {
        hold(key);
        long written = NOT_WRITTEN;
        try {
            written = request.get()
                    .map(lingering -> takeReply(key, entryOf(key, lingering), isFinalized(lingering)))
                    .orElseGet(() -> forget(key, uid));
        } finally {
            release(key, run, written);
        }
    }

    private synchronized void hold(Key key) {
        announcer.hold(key);
    }

    private synchronized void release(Key key, Run run, long written) {
        announcer.release(key, run, written);
    }

    private Entry<T> entryOf(Key key, ObjectNode reply) {
        Entry<T> known = entries.get(key);
        long version = Versions.of(reply);
        // The watch has often brought it already.
        return known != null
                        && version > 0
                        && known.version() == version
                        && known.uid().equals(uidOf(reply))
                ? known
                : new Entry<>(version, uidOf(reply), decode(reply));
    }

    private boolean isFinalized(ObjectNode reply) {
        JsonNode metadata = reply.path("metadata");
        return metadata.has("deletionTimestamp")
                && metadata.path("finalizers").isEmpty()
                && metadata.path("deletionGracePeriodSeconds").asLong(0) == 0
                && !type.equals(Kinds.NAMESPACE);
    }

    private synchronized long takeReply(Key key, Entry<T> entry, boolean finalized) {
        if (finalized) {
            return forget(key, entry.uid());
        }
        if (entry.version() > watchedVersion && isNews(key, entry.version(), entry.uid())) {
            term.wrote(entry.version());
            noteWrite(key);
            put(key, entry, Lane.USER, true);
        }
        return entry.version();
    }

    /** Forgets an object ahead of the watch, which may yet bring older versions of it. */
    private synchronized long forget(Key key, String uid) {
        Entry<T> known = entries.get(key);
        if (known != null && known.uid().equals(uid)) {
            deletedByUs.put(uid, key);
            noteWrite(key);
            remove(key, known.value(), Lane.USER);
        }
        return DELETED;
    }

    private void noteWrite(Key key) {
        if (listing != null) {
            listing.writtenSince().add(key);
        }
    }

    private static String uidOf(ObjectNode object) {
        return object.path("metadata").path("uid").asString("");
    }

    private boolean isNews(Key key, long version, String uid) {
        Entry<T> known = entries.get(key);
        return !deletedByUs.containsKey(uid) && (known == null || version == 0 || version > known.version());
    }

    /** @param successive whether it certainly follows the cached version, which after a restore it may not */
    private void put(Key key, Entry<T> entry, Lane lane, boolean successive) {
        Entry<T> known = entries.put(key, entry);
        unreadable.remove(key);
        boolean statusOnly = successive
                && known != null
                && known.value() instanceof ApiObject before
                && entry.value() instanceof ApiObject after
                && after.metadata().onlyStatusChangedSince(before.metadata());
        announcer.publish(
                key,
                entry.version(),
                new Change<>(known == null ? null : known.value(), entry.value(), lane, statusOnly, null));
    }

    private void remove(Key key, T last, Lane lane) {
        entries.remove(key);
        announcer.publish(key, DELETED, new Change<>(last, null, lane));
    }

    private void setAside(Key key, Unreadable odd) {
        if (!odd.equals(unreadable.put(key, odd))) {
            LOG.warn("{}: {}, and is set aside", cluster, odd.problem());
            onUnreadable.accept(odd);
        }
    }

    /** The list is believed, whatever its versions are: after a restore they may be lower, or given out again. */
    private synchronized void takeListing(long version) {
        PartialList<T> list = Objects.requireNonNull(listing);
        listing = null;
        lists.incrementAndGet();
        term.listed(version < watchedVersion);
        watchedVersion = version;
        deletedByUs.values().retainAll(list.writtenSince());
        Predicate<Key> oursIsNewer = key -> list.writtenSince().contains(key)
                && Optional.ofNullable(entries.get(key))
                        .filter(ours -> ours.version() > version)
                        .isPresent();
        Lane lane = synced ? Lane.USER : Lane.BACKLOG;
        list.unreadable().forEach(this::setAside);
        unreadable.keySet().retainAll(list.unreadable().keySet());
        list.entries().forEach((key, entry) -> {
            if (!entry.equals(entries.get(key)) && !deletedByUs.containsKey(entry.uid()) && !oursIsNewer.test(key)) {
                put(key, entry, lane, false);
            }
        });
        entries.forEach((key, entry) -> {
            if (!list.entries().containsKey(key) && !list.unreadable().containsKey(key) && !oursIsNewer.test(key)) {
                remove(key, entry.value(), lane);
            }
        });
        synced = true;
    }

    private synchronized void takeChange(ObjectNode object) {
        Key key = ObjectId.of(object).key();
        long version = Versions.of(object);
        watchedVersion = Math.max(watchedVersion, version);
        if (isNews(key, version, uidOf(object))) {
            read(object, entry -> put(key, entry, Lane.USER, true), odd -> setAside(key, odd))
                    .run();
        }
    }

    private synchronized void takeDeletion(ObjectNode object) {
        Key key = ObjectId.of(object).key();
        long version = Versions.of(object);
        watchedVersion = Math.max(watchedVersion, version);
        deletedByUs.remove(uidOf(object));
        unreadable.remove(key);
        Entry<T> known = entries.get(key);
        if (known != null && known.version() <= version) {
            remove(key, known.value(), Lane.USER);
        }
    }

    /** Decodes now, and hands the result to one of the two when run. */
    private Runnable read(ObjectNode object, Consumer<Entry<T>> ifReadable, Consumer<Unreadable> otherwise) {
        try {
            var entry = new Entry<>(Versions.of(object), uidOf(object), decoder.apply(Json.requireShallow(object)));
            return () -> ifReadable.accept(entry);
        } catch (RuntimeException cause) {
            Unreadable odd = Unreadable.of(object, cause);
            return () -> otherwise.accept(odd);
        }
    }

    private synchronized PartialList<T> listing() {
        return Objects.requireNonNull(listing);
    }

    Feed feed() {
        return new Feed() {
            @Override
            public void listing() {
                watching = false;
                synchronized (Informer.this) {
                    term.listing();
                    listing = new PartialList<>(new LinkedHashMap<>(), new LinkedHashMap<>(), new HashSet<>());
                }
            }

            @Override
            public Runnable item(ObjectNode object) {
                Key key = ObjectId.of(object).key();
                return read(
                        object,
                        entry -> Informer.this.listing().entries().put(key, entry),
                        odd -> Informer.this.listing().unreadable().put(key, odd));
            }

            @Override
            public void listed(long resourceVersion) {
                takeListing(resourceVersion);
                syncListeners.forEach(Runnable::run);
            }

            @Override
            public void watching() {
                watching = true;
                failure = null;
            }

            @Override
            public void changed(ObjectNode object) {
                takeChange(object);
            }

            @Override
            public void deleted(ObjectNode object) {
                takeDeletion(object);
            }

            @Override
            public void failed(ApiException cause) {
                watching = false;
                failure = cause;
                synchronized (Informer.this) {
                    term.interrupted();
                }
            }
        };
    }
}
