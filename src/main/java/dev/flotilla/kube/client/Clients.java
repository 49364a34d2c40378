package dev.flotilla.kube.client;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.vertx5.TlsWarmup;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.Vertx;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.ext.web.client.WebClientOptions;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** fabric8's HTTP clients, on BoringSSL: the JDK uses the processor's AES instructions only in optimised code. */
final class Clients extends Vertx5HttpClientFactory {
    private final Duration longestSilence;
    private final String serverName;
    private final @Nullable Proxy proxy;
    private @Nullable RenewedKeys keys;

    /** @param serverName empty to verify the name that is dialled */
    private Clients(Vertx vertx, Duration longestSilence, String serverName, @Nullable Proxy proxy) {
        super(vertx);
        this.longestSilence = longestSilence;
        this.serverName = serverName;
        this.proxy = proxy;
        // It would read all of the system's certificates, which a kubeconfig with its own CA never needs.
        setTlsWarmup(TlsWarmup.OFF);
    }

    static HttpClient of(Config config, Vertx vertx, Duration longestSilence) {
        String serverName = Objects.toString(config.getTlsServerName(), "");
        var factory =
                new Clients(vertx, longestSilence, serverName, Proxy.of(config).orElse(null));
        factory.keys = RenewedKeys.of(config).orElse(null);
        HttpClient.Builder builder = factory.newBuilder();
        // The second factory is for an OIDC issuer, which has its own name and route.
        HttpClientUtils.applyCommonConfiguration(config, builder, new Clients(vertx, longestSilence, "", null));
        // fabric8 would only warn that it ignores the name.
        builder.tlsServerName("");
        Map<String, String> headers = Objects.requireNonNullElse(config.getCustomHeaders(), Map.of());
        if (!headers.isEmpty()) {
            // fabric8 adds them to a request's own, which they must replace.
            builder.addOrReplaceInterceptor("custom-headers", new Interceptor() {
                @Override
                public void before(BasicBuilder request, HttpRequest original, RequestTags tags) {
                    headers.forEach(request::setHeader);
                }
            });
        }
        return builder.build();
    }

    @Override
    protected void additionalConfig(WebClientOptions http, WebSocketClientOptions sockets, PoolOptions pool) {
        // A half-open connection looks alive for ever.
        http.setIdleTimeoutUnit(TimeUnit.SECONDS).setReadIdleTimeout(Math.toIntExact(longestSilence.toSeconds()));
        if (keys != null) {
            http.setKeyCertOptions(KeyCertOptions.wrap(keys));
            pool.setMaxLifetime(Math.toIntExact(RenewedKeys.LONGEST_CONNECTION.toSeconds()))
                    .setMaxLifetimeUnit(TimeUnit.SECONDS);
        }
        // The library is not built for every platform, and needs a temporary folder that allows execution.
        boolean boring = OpenSSLEngineOptions.isAvailable();
        if (!serverName.isEmpty()) {
            http.setSslEngineOptions(ServerName.engine(serverName, boring ? SslProvider.OPENSSL : SslProvider.JDK));
        } else if (boring) {
            http.setSslEngineOptions(new OpenSSLEngineOptions());
        }
        if (proxy != null) {
            // As in kubectl, the cluster's authority vouches for an https proxy too.
            var tls = new ClientSSLOptions()
                    .setHostnameVerificationAlgorithm("HTTPS")
                    .setTrustOptions(http.getTrustOptions());
            http.setProxyOptions(proxy.options().setSslOptions(tls));
        }
    }
}
