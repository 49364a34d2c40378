package dev.flotilla.gateway;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.gateway.Refusal.Reason;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each request through its checks to its server, and answers it if one fails. */
final class Exchanges {
    private static final Logger LOG = LoggerFactory.getLogger(Exchanges.class);

    private final Callers callers;
    private final Hub hub;
    private final Members members;
    private final MeterRegistry meters;
    private final Slots slots = new Slots();
    private final AtomicInteger open = new AtomicInteger();

    Exchanges(Callers callers, Hub hub, Members members, MeterRegistry meters) {
        this.callers = callers;
        this.hub = hub;
        this.members = members;
        this.meters = meters;
        Gauge.builder("flotilla.gateway.open.requests", open::get)
                .description("Requests and streams under way in the gateway")
                .register(meters);
    }

    /** Succeeds when the request is over, however it went. */
    Future<Void> serve(HttpServerRequest request) {
        request.pause();
        open.incrementAndGet();
        Slots.Lease lease = slots.lease();
        Future<Target> target = Future.succeededFuture().map(ignored -> {
            lease.enter();
            return check(request);
        });
        return target.compose(checked -> admit(request, checked, lease))
                .compose(passage -> Relay.pass(request, passage))
                .recover(failure -> refuse(request, failure))
                .onComplete(ended -> {
                    lease.release();
                    open.decrementAndGet();
                    count(target, request.response());
                });
    }

    private static Target check(HttpServerRequest request) {
        // The library would hold a whole reply in memory for HTTP/1.0.
        if (request.version() != HttpVersion.HTTP_1_1 || request.method().equals(HttpMethod.CONNECT)) {
            throw new Refusal(Reason.BAD_REQUEST, "the gateway takes only HTTP/1.1, and no CONNECT");
        }
        List<String> encodings = request.headers().getAll(HttpHeaders.TRANSFER_ENCODING);
        if (!encodings.isEmpty() && !encodings.equals(List.of("chunked"))) {
            throw new Refusal(Reason.BAD_REQUEST, "the only transfer encoding is chunked");
        }
        boolean hasBody = !encodings.isEmpty()
                || !Objects.toString(request.getHeader(HttpHeaders.CONTENT_LENGTH), "0")
                        .equals("0");
        if (hasBody && Upgrades.isAskedBy(request)) {
            throw new Refusal(Reason.BAD_REQUEST, "a request for an upgrade must have no body");
        }
        Headers.refuseClaimedIdentity(request.headers());
        return Target.of(request.uri());
    }

    private Future<Passage> admit(HttpServerRequest request, Target target, Slots.Lease lease) {
        return callers.identify(request).compose(caller -> {
            lease.enter(caller.user().name(), target);
            if (target.isHub()) {
                return hub.passage(caller, target, request.headers());
            }
            String verb = target.verb(Upgrades.methodOf(request).name(), Upgrades.isAskedBy(request));
            return callers.authorize(caller, verb, target.cluster())
                    .compose(allowed -> members.passage(allowed.user(), target, request.headers()));
        });
    }

    private static Future<Void> refuse(HttpServerRequest request, Throwable failure) {
        HttpServerResponse response = request.response();
        if (response.headWritten() || response.closed()) {
            // So that a reply which has broken off is not taken for a whole one.
            request.connection().close();
            return Future.succeededFuture();
        }
        Refusal refusal = refusalFor(failure);
        response.setStatusCode(refusal.reason().code)
                .headers()
                .clear()
                .set(HttpHeaders.CONTENT_TYPE, "application/json");
        if (refusal.reason() == Reason.TOO_MANY_REQUESTS) {
            response.putHeader(HttpHeaders.RETRY_AFTER, "1");
        }
        request.resume();
        return response.end(refusal.status()).otherwiseEmpty();
    }

    private static Refusal refusalFor(Throwable failure) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        if (failure instanceof ApiException || failure instanceof NotReadyException) {
            return new Refusal(Reason.UNAVAILABLE, Relay.causeOf(failure));
        }
        // Only its class and place: a message about a header may quote a token.
        LOG.error(
                "a request to the gateway failed with {} at {}",
                failure.getClass().getName(),
                Stream.of(failure.getStackTrace()).limit(5).toList());
        return new Refusal(Reason.INTERNAL_ERROR, "the gateway has failed; see its log");
    }

    private void count(Future<Target> target, HttpServerResponse response) {
        String server = target.failed() ? "none" : target.result().isHub() ? "hub" : "member";
        String code = response.headWritten() ? Integer.toString(response.getStatusCode()) : "0";
        meters.counter("flotilla.gateway.requests", "target", server, "code", code)
                .increment();
    }
}
