package dev.flotilla.gateway;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.gateway.Authority.User;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Upstream;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.KeyCertOptions;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Learns from the hub whose client certificates it accepts, once a caller has presented one. */
final class ClientCertificates {
    /** A certificate is judged with each request, so that a connection outlasts neither it nor its authority. */
    static final X509TrustManager JUDGED_LATER = new X509TrustManager() {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            throw new CertificateException("this is only for a server");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    };

    private static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");
    private static final Key PUBLISHED = new Key("kube-system", "extension-apiserver-authentication");
    private static final Duration FRESH_FOR = Duration.ofSeconds(10);
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    private final Vertx vertx;
    private final ApiServer hub;
    private final Config config;

    /** Everyone shares one answer, or one failure, so a hub that is away holds up a single worker. */
    private final LoadingCache<Key, Future<ClientAuthorities>> authorities;

    ClientCertificates(Vertx vertx, ApiServer hub, Config config) {
        this.vertx = vertx;
        this.hub = hub;
        this.config = config;
        authorities = Caffeine.newBuilder().expireAfterWrite(FRESH_FOR).build(this::ask);
    }

    /** Empty if the caller has presented none. */
    static List<X509Certificate> presentedIn(SSLSession session) {
        try {
            return Stream.of(session.getPeerCertificates())
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (SSLPeerUnverifiedException none) {
            return List.of();
        }
    }

    Future<Optional<User>> userOf(List<X509Certificate> chain) {
        return authorities.get(PUBLISHED).compose(current -> vertx.executeBlocking(() -> current.userOf(chain), false));
    }

    private Future<ClientAuthorities> ask(Key published) {
        return namedInHandshake()
                .compose(named ->
                        vertx.executeBlocking(() -> ClientAuthorities.of(read(published), named, Instant.now()), false))
                .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .recover(failure -> Future.failedFuture(new Refusal(
                        Refusal.Reason.UNAVAILABLE,
                        "the hub cannot be asked whose client certificates it accepts: " + Relay.causeOf(failure))));
    }

    private String read(Key published) {
        return hub.get(CONFIG_MAP, published)
                .map(found -> found.at("/data/client-ca-file").asString(""))
                .orElse("");
    }

    private Future<List<Principal>> namedInHandshake() {
        var listener = new IssuerListener();
        Upstream handshake = Upstream.of(vertx, config, Map.of(), KeyCertOptions.wrap(listener), 1);
        return handshake.open().map(connected -> listener.named).onComplete(ended -> handshake.close());
    }

    /** Has no certificate, and notes whose the server asks for. */
    private static final class IssuerListener extends X509ExtendedKeyManager {
        private volatile List<Principal> named = List.of();

        @Override
        public @Nullable String chooseEngineClientAlias(
                String[] keyTypes, Principal @Nullable [] issuers, SSLEngine engine) {
            named = issuers == null ? List.of() : List.of(issuers);
            return null;
        }

        @Override
        public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
            return null;
        }

        @Override
        public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
            return null;
        }

        @Override
        public String[] getClientAliases(String keyType, Principal[] issuers) {
            return new String[0];
        }

        @Override
        public String[] getServerAliases(String keyType, Principal[] issuers) {
            return new String[0];
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return new X509Certificate[0];
        }

        @Override
        public @Nullable PrivateKey getPrivateKey(String alias) {
            return null;
        }
    }
}
