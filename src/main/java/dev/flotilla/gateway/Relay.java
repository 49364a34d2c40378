package dev.flotilla.gateway;

import io.vertx.core.Future;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.httpproxy.ProxyRequest;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Passes a request on and its reply back, each no faster than the other side reads. */
final class Relay {
    /** Above the 60 s after which an API server gives up by itself. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

    private Relay() {}

    /** Completes when the reply or the stream has ended. Fails with a {@link Refusal} if nothing has come back. */
    static Future<Void> pass(HttpServerRequest request, Passage passage) {
        return passage.server()
                .open()
                .recover(cause -> Future.failedFuture(passage.failure(cause)))
                .compose(outgoing -> {
                    if (request.response().closed()) {
                        outgoing.reset();
                        return Future.succeededFuture();
                    }
                    return Upgrades.isAskedBy(request)
                            ? Upgrades.pass(request, passage, outgoing)
                            : plain(request, passage, outgoing);
                });
    }

    /** The status with which the server answers a GET. */
    static Future<Integer> statusOf(Passage passage, Duration patience) {
        return passage.server()
                .open()
                .compose(outgoing -> {
                    outgoing.setURI(passage.server().target(passage.uri()))
                            .headers()
                            .addAll(passage.headers());
                    return outgoing.idleTimeout(patience.toMillis()).send();
                })
                .map(HttpClientResponse::statusCode)
                .recover(cause -> Future.failedFuture(passage.failure(cause)));
    }

    /** The head of a reply, unless the server takes too long. */
    static <T> Future<T> awaited(Future<T> reply, Passage passage, HttpClientRequest outgoing) {
        return reply.timeout(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS).recover(cause -> {
            outgoing.reset();
            return Future.failedFuture(passage.failure(cause));
        });
    }

    /** The outer exceptions of a failed handshake do not say what is wrong with the certificate. */
    static String causeOf(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause instanceof TimeoutException
                ? "no answer in time"
                : Objects.toString(cause.getMessage(), cause.getClass().getSimpleName());
    }

    private static Future<Void> plain(HttpServerRequest request, Passage passage, HttpClientRequest outgoing) {
        ProxyRequest proxied =
                ProxyRequest.reverseProxy(request).setURI(passage.server().target(passage.uri()));
        proxied.headers().setAll(passage.headers());
        return awaited(proxied.send(outgoing), passage, outgoing).compose(reply -> {
            Future<Void> sent = reply.send();
            // The library sends the head with the first bytes, but a client waits for that of a quiet watch.
            HttpServerResponse response = request.response();
            if (response.isChunked() && !response.headWritten() && !response.closed()) {
                response.writeHead();
            }
            return sent;
        });
    }
}
