package dev.flotilla.kube.client;

import io.fabric8.kubernetes.client.vertx5.TlsWarmup;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.vertx.core.Vertx;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.ext.web.client.WebClientOptions;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** fabric8's HTTP clients, on BoringSSL: the JDK uses the processor's AES instructions only in optimised code. */
final class Clients extends Vertx5HttpClientFactory {
    private final Duration longestSilence;

    Clients(Vertx vertx, Duration longestSilence) {
        super(vertx);
        this.longestSilence = longestSilence;
        // It would read all of the system's certificates, which a kubeconfig with its own CA never needs.
        setTlsWarmup(TlsWarmup.OFF);
    }

    @Override
    protected void additionalConfig(WebClientOptions http, WebSocketClientOptions sockets, PoolOptions pool) {
        // A half-open connection looks alive for ever.
        http.setIdleTimeoutUnit(TimeUnit.SECONDS).setReadIdleTimeout(Math.toIntExact(longestSilence.toSeconds()));
        // The library is not built for every platform, and needs a temporary folder that allows execution.
        if (OpenSSLEngineOptions.isAvailable()) {
            http.setSslEngineOptions(new OpenSSLEngineOptions());
        }
    }
}
