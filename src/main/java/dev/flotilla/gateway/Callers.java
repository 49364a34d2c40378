package dev.flotilla.gateway;

import dev.flotilla.gateway.Refusal.Reason;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.Callable;

/** Finds out who a caller is, and whether they may use a member's proxy. Its futures fail with a {@link Refusal}. */
final class Callers {
    private final Vertx vertx;
    private final Authority authority;
    private final ClientCertificates certificates;

    Callers(Vertx vertx, Authority authority, ClientCertificates certificates) {
        this.vertx = vertx;
        this.authority = authority;
        this.certificates = certificates;
    }

    /** As on the hub, a valid certificate goes before a token, and bad credentials do not make a caller anonymous. */
    Future<Caller> identify(HttpServerRequest request) {
        List<X509Certificate> chain = ClientCertificates.presentedIn(request.sslSession());
        if (chain.isEmpty()) {
            return Headers.tokenIn(request.headers())
                    .map(this::bearerOf)
                    .orElseGet(() -> Future.succeededFuture(Caller.ANONYMOUS));
        }
        return certificates
                .userOf(chain)
                .compose(user -> user.map(certified -> Future.succeededFuture(new Caller(certified, true, "")))
                        .or(() -> Headers.tokenIn(request.headers()).map(this::bearerOf))
                        .orElseThrow(() ->
                                new Refusal(Reason.UNAUTHORIZED, "the hub does not accept this client certificate")));
    }

    Future<Caller> authorize(Caller caller, String verb, String cluster) {
        // The hub may take no anonymous requests, whatever its roles would allow them.
        if (caller.equals(Caller.ANONYMOUS)) {
            throw new Refusal(Reason.UNAUTHORIZED, "clusters/proxy needs a bearer token or a client certificate");
        }
        return ask(() -> {
            if (!authority.mayProxy(caller.user(), verb, cluster)) {
                throw new Refusal(
                        Reason.FORBIDDEN,
                        "user \"%s\" may not %s clusters/proxy for the cluster %s on the hub"
                                .formatted(caller, verb, cluster));
            }
            return caller;
        });
    }

    private Future<Caller> bearerOf(String token) {
        return ask(() -> authority
                .bearerOf(token)
                .map(user -> new Caller(user, false, token))
                .orElseThrow(() -> new Refusal(Reason.UNAUTHORIZED, "the hub does not accept this token")));
    }

    private Future<Caller> ask(Callable<Caller> question) {
        return vertx.executeBlocking(question, false);
    }
}
