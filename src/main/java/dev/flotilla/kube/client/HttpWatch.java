package dev.flotilla.kube.client;

import dev.flotilla.api.core.ApiException;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.internal.AbstractWatchManager;
import io.fabric8.kubernetes.client.dsl.internal.BaseOperation;
import io.fabric8.kubernetes.client.dsl.internal.OperationContext;
import io.fabric8.kubernetes.client.dsl.internal.WatchHTTPManager;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.MalformedURLException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * One of fabric8's watches, over plain HTTP, which any proxy passes. It follows the watch's requests, to tell its owner
 * what the informer keeps to itself: that the server was away.
 */
final class HttpWatch implements Interceptor {
    /** Over older versions of etcd a streaming list fails, and the informer has no other way to start. */
    static final Config NO_STREAMING_LISTS = Config.empty();

    private static final int RESUME_MILLIS = 50;

    private final HttpApiServer server;
    private final Transport transport;
    private final Request collection;
    private final Runnable onWatching;
    private final Consumer<ApiException> onFailure;
    private final WatchLines lines;
    private final Executor inOrder;
    private final AtomicBoolean unanswered = new AtomicBoolean();

    /** Neither callback is run on an I/O thread. */
    HttpWatch(
            HttpApiServer server,
            Transport transport,
            Request collection,
            Runnable onWatching,
            Consumer<ApiException> onFailure) {
        this.server = server;
        this.transport = transport;
        this.inOrder = new Sequence(transport.executor());
        this.collection = collection;
        this.lines = new WatchLines(collection.type().gvk());
        this.onWatching = onWatching;
        this.onFailure = onFailure;
    }

    AbstractWatchManager<Item> open(ListOptions options, Watcher<Item> watcher) {
        try {
            return new WatchHTTPManager<>(
                    server.clientWith(this), new Operation(), options, watcher, RESUME_MILLIS, -1);
        } catch (MalformedURLException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** The client tells interceptors of no failed connection, but the watch tries again at once. */
    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
        if (unanswered.getAndSet(true)) {
            fail(SharedInformerFeed.unanswered("the watch could not be resumed"));
        }
    }

    @Override
    public void after(HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
        unanswered.set(false);
        if (response.isSuccessful() && response.body() instanceof AsyncBody body) {
            transport.later(Duration.ZERO, onWatching);
            var unused = body.done().whenComplete((nothing, failure) -> {
                if (failure != null && !(failure instanceof CancellationException)) {
                    fail(SharedInformerFeed.unanswered("the watch was cut off, or went silent"));
                }
            });
        }
    }

    /** The watch goes on when the result is complete. */
    @Override
    public CompletableFuture<Boolean> afterFailure(BasicBuilder builder, HttpResponse<?> response, RequestTags tags) {
        if (response.body() instanceof AsyncBody body) {
            body.cancel();
        }
        var handled = new CompletableFuture<Boolean>();
        if (response.code() == Refusals.TOO_MANY_REQUESTS) {
            transport.later(Refusals.retryAfter(response), () -> handled.complete(false));
        } else {
            fail(new ApiException(
                    response.code(),
                    "",
                    "watching " + collection.type().qualifiedName() + " answered HTTP " + response.code()));
        }
        return handled;
    }

    @Override
    public AsyncBody.Consumer<List<ByteBuffer>> consumer(
            AsyncBody.Consumer<List<ByteBuffer>> watch, HttpRequest request) {
        return lines.feeding(watch);
    }

    private void fail(ApiException cause) {
        transport.later(Duration.ZERO, () -> onFailure.accept(cause));
    }

    /** What the watch asks of a typed client: its address, its parser and its threads. */
    private final class Operation extends BaseOperation<Item, KubernetesResourceList<Item>, Resource<Item>> {
        Operation() {
            super(new OperationContext() {
                @Override
                public Executor getExecutor() {
                    return inOrder;
                }
            });
            type = Item.class;
        }

        @Override
        public URL getNamespacedUrl() throws MalformedURLException {
            return server.uriOf(collection).toURL();
        }

        /** The server ends each request before the connection's limit on silence, so only a dead one reaches that. */
        @Override
        public URL appendListOptionParams(URL base, ListOptions options) {
            long limit = transport.longestSilence().toSeconds();
            // Spread out, so that watches opened together do not all end together.
            long seconds = ThreadLocalRandom.current().nextLong(limit * 5 / 8, limit * 7 / 8);
            Request watch = collection
                    .with("watch", "true")
                    .with("allowWatchBookmarks", "true")
                    .with("resourceVersion", options.getResourceVersion())
                    .with("timeoutSeconds", String.valueOf(seconds));
            try {
                return server.uriOf(watch).toURL();
            } catch (MalformedURLException impossible) {
                throw new IllegalStateException(impossible);
            }
        }

        @Override
        public KubernetesSerialization getKubernetesSerialization() {
            return lines;
        }
    }
}
