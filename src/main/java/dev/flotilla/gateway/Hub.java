package dev.flotilla.gateway;

import dev.flotilla.kube.client.Upstream;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import java.util.Map;
import java.util.stream.Stream;

/** The ways to the hub. A token goes along as it is, but a certificate cannot, so its owner is impersonated. */
final class Hub {
    private static final String UNREACHABLE = "the hub cannot be reached";

    private final Vertx vertx;
    private final Config config;

    /** Has no client certificate, which the hub would take before the caller's token. */
    private final Upstream bare;

    private final Upstream own;

    Hub(Vertx vertx, Config config) {
        this.vertx = vertx;
        this.config = config;
        bare = Upstream.of(vertx, config, Map.of(), null, Slots.FOR_EACH_SERVER);
        own = Upstream.of(vertx, config, Map.of(), Upstream.keysOf(config), Slots.FOR_EACH_SERVER);
    }

    Future<Passage> passage(Caller caller, Target target, MultiMap given) {
        if (!caller.certified()) {
            String authorization = caller.token().isEmpty() ? "" : "Bearer " + caller.token();
            return Future.succeededFuture(
                    new Passage(bare, target.uri(), Headers.passed(given, authorization), UNREACHABLE));
        }
        return vertx.executeBlocking(this::ownAuthorization, false).map(authorization -> {
            MultiMap headers = Headers.impersonating(
                    Headers.passed(given, authorization),
                    caller.user().name(),
                    caller.user().groups());
            return new Passage(own, target.uri(), headers, UNREACHABLE);
        });
    }

    /** It may run a credential plugin. Any other token is kept fresh by the control plane's own requests. */
    private String ownAuthorization() {
        OAuthTokenProvider provider = config.getOauthTokenProvider();
        return Stream.of(
                        provider == null ? null : provider.getToken(),
                        config.getOauthToken(),
                        config.getAutoOAuthToken())
                .filter(token -> token != null && !token.isEmpty())
                .findFirst()
                .map(token -> "Bearer " + token)
                .orElse("");
    }
}
