package dev.flotilla.kube.client;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Request.Verb;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An API server over fabric8's HTTP client, with trees in and out: its typed objects cost twice the CPU. */
final class HttpApiServer implements ApiServer {
    private static final String JSON = "application/json";
    private static final String GZIP = "gzip";
    private static final String VALIDATION = "fieldValidation";
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(5);

    private final HttpClient client;
    private final String base;
    private final Transport transport;
    private final Set<SharedInformerFeed> feeds = ConcurrentHashMap.newKeySet();
    private final Set<Runnable> cancellations = ConcurrentHashMap.newKeySet();

    HttpApiServer(HttpClient client, String url, Transport transport) {
        this.client = client;
        this.base = url.replaceFirst("/+$", "");
        this.transport = transport;
    }

    @Override
    public ObjectNode send(Request request) {
        if (request.verb() == Verb.INSPECT) {
            return call(request, Json::parse);
        }
        return call(
                request,
                reply -> Replies.parse(
                        reply,
                        isList(request) ? Replies.Shape.LIST : Replies.Shape.OBJECT,
                        request.type().gvk()));
    }

    @Override
    public JsonNode page(Request request, Consumer<ObjectNode> items) {
        return call(request, reply -> Replies.readPage(reply, request.type().gvk(), items));
    }

    private static boolean isList(Request request) {
        return request.verb() == Verb.GET && request.key().name().isEmpty();
    }

    private <T> T call(Request request, Function<byte[], T> reader) {
        ObjectNode body = request.body();
        // By default the server looks for unknown fields to warn of, which nobody here would read.
        boolean carriesObject = body != null
                && request.verb() != Verb.DELETE
                && !request.query().containsKey(VALIDATION);
        HttpRequest.Builder builder =
                builder((carriesObject ? request.with(VALIDATION, "Ignore") : request).target(), JSON);
        if (body != null) {
            switch (request.verb()) {
                case PATCH -> builder.method("PATCH", "application/merge-patch+json", Json.text(body));
                case APPLY -> builder.method("PATCH", "application/apply-patch+yaml", Json.text(body));
                default -> builder.method(request.verb().name(), JSON, Json.text(body));
            }
        }
        Request.Actor actor = request.actor();
        if (actor != null) {
            builder.header("Impersonate-User", actor.user());
            actor.groups().forEach(group -> builder.header("Impersonate-Group", group));
        }
        if (isList(request)) {
            // A page's items are much alike, so it shrinks to a small part.
            builder.header("Accept-Encoding", GZIP);
        }
        HttpResponse<byte[]> response = exchange(builder, REQUEST_TIMEOUT);
        if (!response.isSuccessful()) {
            throw Refusals.of(request, response.code(), bodyOf(response), Refusals.retryAfter(response));
        }
        try {
            return reader.apply(bodyOf(response));
        } catch (JacksonException garbled) {
            throw new ApiException(0, "Garbled", request + ": the reply is not a JSON object");
        }
    }

    @Override
    public String fetch(String path, String accept) {
        HttpResponse<byte[]> response = exchange(builder(path, accept), FETCH_TIMEOUT);
        if (!response.isSuccessful()) {
            throw new ApiException(
                    response.code(),
                    "",
                    "GET " + path + " answered HTTP " + response.code(),
                    Refusals.retryAfter(response));
        }
        return new String(bodyOf(response), StandardCharsets.UTF_8);
    }

    @Override
    public Subscription follow(ResourceType type, Map<String, String> selectors, Feed feed) {
        var query = new TreeMap<>(selectors);
        String namespace = Objects.requireNonNullElse(query.remove(NAMESPACE), "");
        var collection = new Request(Verb.GET, type, new Key(namespace, ""), "", query, null);
        var subscription = new SharedInformerFeed(this, transport, collection, feed, feeds::remove);
        feeds.add(subscription);
        subscription.relist();
        return subscription;
    }

    @Override
    public void reconnect() {
        feeds.forEach(SharedInformerFeed::relist);
    }

    @Override
    public void close() {
        feeds.forEach(SharedInformerFeed::stop);
        cancellations.forEach(Runnable::run);
        client.close();
    }

    /** A client on the same connections. It must not be closed. */
    HttpClient clientWith(Interceptor interceptor) {
        return client.newBuilder()
                .addOrReplaceInterceptor("flotilla", interceptor)
                .build();
    }

    URI uriOf(Request request) {
        return URI.create(base + request.target());
    }

    private HttpRequest.Builder builder(String target, String accept) {
        return client.newHttpRequestBuilder().uri(base + target).header("Accept", accept);
    }

    private HttpResponse<byte[]> exchange(HttpRequest.Builder builder, Duration timeout) {
        CompletableFuture<HttpResponse<byte[]>> reply;
        try {
            reply = client.sendAsync(builder.build(), byte[].class);
        } catch (IllegalStateException closed) {
            throw unreachable("the connection was closed");
        }
        Runnable cancellation = () -> reply.cancel(true);
        cancellations.add(cancellation);
        try {
            return reply.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException failure) {
            // The outer exceptions of a failed handshake do not say what is wrong with the certificate.
            Throwable cause = failure;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw unreachable(Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
        } catch (TimeoutException silence) {
            reply.cancel(true);
            throw unreachable("no answer within " + timeout.toSeconds() + " s");
        } catch (CancellationException closed) {
            throw unreachable("the connection was closed");
        } catch (InterruptedException interrupted) {
            reply.cancel(true);
            Thread.currentThread().interrupt();
            throw unreachable("interrupted");
        } finally {
            cancellations.remove(cancellation);
        }
    }

    private ApiException unreachable(String why) {
        return new ApiException(0, "Unreachable", "cannot reach " + base + ": " + why);
    }

    private static byte[] bodyOf(HttpResponse<byte[]> response) {
        byte[] body = Objects.requireNonNullElse(response.body(), new byte[0]);
        if (!response.headers("Content-Encoding").contains(GZIP)) {
            return body;
        }
        try (var inflated = new GZIPInputStream(new ByteArrayInputStream(body))) {
            return inflated.readAllBytes();
        } catch (IOException garbled) {
            throw new ApiException(0, "Garbled", "a compressed reply is damaged");
        }
    }
}
