package dev.flotilla.kube.client;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** An object on its way through fabric8's informer, which reads nothing of it but its version. */
final class Item extends GenericKubernetesResource {
    private static final long serialVersionUID = 1;
    private static final int GONE = 410;

    /** Holds nothing, since the feed has the cache. To the informer, every object is new and every deletion known. */
    static final ItemStore<Item> NO_STORE = new BasicItemStore<>(item -> "") {
        private final Item placeholder = listed(() -> {});

        @Override
        public @Nullable Item put(String key, Item item) {
            return null;
        }

        @Override
        public Item remove(String key) {
            return placeholder;
        }

        @Override
        public boolean isFullState() {
            return false;
        }
    };

    private final transient @Nullable ObjectNode watched;
    private final transient Runnable listed;

    private Item(@Nullable ObjectNode watched, Runnable listed) {
        this.watched = watched;
        this.listed = listed;
    }

    static Item listed(Runnable addToList) {
        return new Item(null, addToList);
    }

    void addTo(Feed feed) {
        if (watched == null) {
            listed.run();
        } else {
            feed.changed(watched);
        }
    }

    void deleteFrom(Feed feed) {
        feed.deleted(Objects.requireNonNull(watched));
    }

    /** Reads it as a tree, under our own limits. */
    static WatchEvent eventOf(byte[] line, Gvk kind) {
        ObjectNode event;
        try {
            event = Replies.parse(line, Replies.Shape.WATCH_EVENT, kind);
        } catch (JacksonException garbled) {
            return errorOf(Json.object());
        }
        if (event == null || !(event.get("object") instanceof ObjectNode object)) {
            return errorOf(Json.object());
        }
        String type = event.path("type").asString("");
        if (!Set.of("ADDED", "MODIFIED", "DELETED", "BOOKMARK").contains(type)) {
            return errorOf(object);
        }
        var item = new Item(object, () -> {});
        item.setMetadata(new ObjectMeta());
        item.getMetadata()
                .setResourceVersion(
                        object.path("metadata").path("resourceVersion").asString(""));
        return new WatchEvent(item, type);
    }

    /** The informer resumes after any error but an expiry, and only a 429 leaves no doubt that it may. */
    private static WatchEvent errorOf(ObjectNode status) {
        boolean throttled = status.path("code").asInt(0) == Refusals.TOO_MANY_REQUESTS;
        var details = new StatusDetails();
        details.setRetryAfterSeconds(status.at("/details/retryAfterSeconds").asInt(1));
        var error = new Status();
        error.setCode(throttled ? Refusals.TOO_MANY_REQUESTS : GONE);
        error.setDetails(details);
        return new WatchEvent(error, "ERROR");
    }
}
