package dev.flotilla.kube.client;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.kube.runtime.Backoff;
import io.fabric8.kubernetes.api.model.DefaultKubernetesResourceList;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListMetaBuilder;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.dsl.internal.AbstractWatchManager;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.impl.DefaultSharedIndexInformer;
import io.fabric8.kubernetes.client.informers.impl.ListerWatcher;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Keeps a {@link Feed} up to date with fabric8's informer, which lists, watches, resumes and lists again on expiry.
 * What it leaves to us is when resuming is not safe: the server may come back from an outage restored from a backup,
 * which a resumed watch would never notice. So any failure but a 429 replaces the informer.
 */
final class SharedInformerFeed implements Subscription {
    private static final Duration FIRST_RETRY = Duration.ofMillis(100);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(10);
    private static final int RELIST_MILLIS = 500;

    private final HttpApiServer server;
    private final Transport transport;
    private final Request collection;
    private final Feed feed;
    private final Consumer<SharedInformerFeed> onStop;

    // All guarded by this. Whatever an informer hears after it has been replaced is ignored.
    private @Nullable Attempt current;
    private boolean stopped;
    private int failures;

    SharedInformerFeed(
            HttpApiServer server,
            Transport transport,
            Request collection,
            Feed feed,
            Consumer<SharedInformerFeed> onStop) {
        this.server = server;
        this.transport = transport;
        this.collection = collection;
        this.feed = feed;
        this.onStop = onStop;
    }

    @Override
    public synchronized void relist() {
        failures = 0;
        replace(Duration.ZERO);
    }

    @Override
    public synchronized void stop() {
        stopped = true;
        replace(Duration.ZERO);
        onStop.accept(this);
    }

    private void replace(Duration delay) {
        if (current != null) {
            // Off this lock: the informer holds locks of its own while it calls us.
            transport.later(Duration.ZERO, current.informer::stop);
        }
        Attempt next = stopped ? null : new Attempt();
        current = next;
        if (next != null) {
            transport.later(delay, next::start);
        }
    }

    /** One informer's life. */
    private final class Attempt
            implements ListerWatcher<Item, KubernetesResourceList<Item>>, ResourceEventHandler<Item> {
        /** Its handlers run on the thread that read the objects, which then reads no faster than they take them. */
        private final SharedIndexInformer<Item> informer =
                new DefaultSharedIndexInformer<>(Item.class, this, 0, Runnable::run);

        /** Later pages may be newer. The watch starts from here, and so brings all that the earlier ones have missed. */
        private volatile String firstVersion = "";

        void start() {
            if (ifCurrent(() -> {})) {
                informer.itemStore(Item.NO_STORE).removeNamespaceIndex().addEventHandler(this);
                informer.stopped().whenComplete((nothing, failure) -> fail(unanswered("the informer stopped")));
                informer.start();
            }
        }

        @Override
        public CompletableFuture<KubernetesResourceList<Item>> submitList(ListOptions options) {
            var page = new CompletableFuture<KubernetesResourceList<Item>>();
            transport.later(Duration.ZERO, () -> read(Objects.toString(options.getContinue(), ""), page));
            return page;
        }

        /** Not through fabric8's typed list, which parses a whole page on the I/O thread that all members share. */
        private void read(String token, CompletableFuture<KubernetesResourceList<Item>> result) {
            if (!ifCurrent(token.isEmpty() ? feed::listing : () -> {})) {
                return;
            }
            var page = new DefaultKubernetesResourceList<Item>();
            try {
                JsonNode metadata =
                        server.page(collection, token, object -> page.getItems().add(Item.listed(feed.item(object))));
                if (token.isEmpty()) {
                    firstVersion = metadata.path("resourceVersion").asString("");
                }
                page.setMetadata(new ListMetaBuilder()
                        .withResourceVersion(firstVersion)
                        .withContinue(metadata.path("continue").asString(""))
                        .build());
                result.complete(page);
            } catch (ApiException failure) {
                if (failure.throttled()) {
                    transport.later(failure.retryAfter(), () -> read(token, result));
                } else if (!failure.continuation().isEmpty()) {
                    // To start again would take as long, and end the same way.
                    transport.later(Duration.ZERO, () -> read(failure.continuation(), result));
                } else {
                    fail(failure);
                }
            } catch (RuntimeException failure) {
                fail(unanswered(
                        "the list could not be read: " + failure.getClass().getSimpleName()));
            }
        }

        @Override
        public CompletableFuture<AbstractWatchManager<Item>> submitWatch(ListOptions options, Watcher<Item> watcher) {
            return CompletableFuture.completedFuture(
                    new HttpWatch(server, transport, collection, this::watching, this::fail).open(options, watcher));
        }

        @Override
        public void onAdd(Item item) {
            ifCurrent(() -> item.addTo(feed));
        }

        @Override
        public void onUpdate(Item earlier, Item item) {
            onAdd(item);
        }

        @Override
        public void onDelete(Item item, boolean finalStateUnknown) {
            ifCurrent(() -> item.deleteFrom(feed));
        }

        @Override
        public void onList(String resourceVersion, boolean remainedEmpty) {
            ifCurrent(() -> feed.listed(Versions.parse(resourceVersion)));
        }

        /** With a limit the list is a consistent one. A cached one could take a member back in time. */
        @Override
        public Long getLimit() {
            return (long) ApiServer.PAGE_SIZE;
        }

        @Override
        public int getWatchReconnectInterval() {
            return RELIST_MILLIS;
        }

        @Override
        public String getApiEndpointPath() {
            return collection.type().qualifiedName();
        }

        @Override
        public Config getConfig() {
            return HttpWatch.NO_STREAMING_LISTS;
        }

        private void watching() {
            ifCurrent(() -> {
                failures = 0;
                feed.watching();
            });
        }

        private void fail(ApiException cause) {
            ifCurrent(() -> {
                feed.failed(cause);
                replace(Backoff.after(failures++, FIRST_RETRY, LONGEST_RETRY));
            });
        }

        private boolean ifCurrent(Runnable action) {
            synchronized (SharedInformerFeed.this) {
                boolean isCurrent = this.equals(current);
                if (isCurrent) {
                    action.run();
                }
                return isCurrent;
            }
        }
    }

    static ApiException unanswered(String why) {
        return new ApiException(0, "Unreachable", why);
    }
}
