package dev.flotilla.simulation;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.Feed;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.node.ObjectNode;

/** One informer's list and watch. Reading the list, delivering it and each event are steps of their own. */
final class Watch {
    private enum Phase {
        UNLISTED,
        LIST_IN_FLIGHT,
        LISTED,
        WATCHING
    }

    private final ObjectStore store;
    private final ResourceType type;
    private final Map<String, String> selectors;
    private final Feed feed;
    private final BooleanSupplier reachable;
    private final List<ObjectStore.Revision> log;
    private Phase phase = Phase.UNLISTED;
    private List<ObjectNode> listed = List.of();
    private long listedVersion;
    private int position;

    /** The step of the simulation before which it delivers nothing. */
    long stalledUntil;

    Watch(ObjectStore store, ResourceType type, Map<String, String> selectors, Feed feed, BooleanSupplier reachable) {
        this.store = store;
        this.type = type;
        this.selectors = selectors;
        this.feed = feed;
        this.reachable = reachable;
        this.log = store.log(type);
    }

    ObjectStore store() {
        return store;
    }

    ResourceType type() {
        return type;
    }

    boolean pending() {
        if (!reachable.getAsBoolean()) {
            return phase == Phase.WATCHING;
        }
        synchronized (store) {
            return phase != Phase.WATCHING || position < log.size();
        }
    }

    /** The others have nothing to be late with. */
    boolean hasHadObjects() {
        return !log.isEmpty();
    }

    void catchUp() {
        while (pending()) {
            step();
        }
    }

    void step() {
        if (!reachable.getAsBoolean()) {
            interrupt();
            return;
        }
        switch (phase) {
            case UNLISTED -> read();
            case LIST_IN_FLIGHT -> {
                deliverPage();
                phase = Phase.LISTED;
                feed.listed(listedVersion);
            }
            case LISTED -> {
                feed.watching();
                phase = Phase.WATCHING;
            }
            case WATCHING -> deliverEvent();
        }
    }

    void relist() {
        phase = Phase.UNLISTED;
    }

    /** The connection breaks. Undelivered events are lost. */
    void interrupt() {
        feed.failed(new ApiException(0, "Unreachable", "the connection broke"));
        relist();
    }

    /** The watch expires, or the list fails after its first page. */
    void expire() {
        if (phase == Phase.LIST_IN_FLIGHT) {
            deliverPage();
        }
        interrupt();
    }

    private void read() {
        feed.listing();
        synchronized (store) {
            listed = store.all(type);
            listedVersion = store.version();
            position = log.size();
        }
        phase = Phase.LIST_IN_FLIGHT;
    }

    private void deliverPage() {
        listed.stream()
                .filter(object -> Trees.selected(selectors, object))
                .forEach(object -> feed.item(object.deepCopy()).run());
    }

    private void deliverEvent() {
        ObjectStore.Revision revision;
        synchronized (store) {
            revision = log.get(position++);
        }
        if (Trees.selected(selectors, revision.after())) {
            feed.changed(revision.after().deepCopy());
        } else if (Trees.selected(selectors, revision.before())) {
            // An object that leaves the selection is announced like one that was deleted.
            ObjectNode last = revision.before().deepCopy();
            last.withObjectProperty("metadata").put("resourceVersion", Long.toString(revision.version()));
            feed.deleted(last);
        }
    }

    @Override
    public String toString() {
        return store.name() + " " + type.plural() + " " + phase
                + (phase == Phase.WATCHING && position < log.size()
                        ? " v" + log.get(position).version() + " "
                                + log.get(position).key()
                        : "");
    }
}
