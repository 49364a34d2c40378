package dev.flotilla.kube.client;

import io.fabric8.kubernetes.client.Config;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bare HTTPS client for one API server, through which other people's requests are passed. It takes the address, the
 * authority and the proxy from a configuration, and adds no credentials to any request.
 */
public final class Upstream implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Upstream.class);
    private static final int CONNECT_TIMEOUT_MILLIS = 5000;
    private static final int LARGEST_HEAD_BYTES = 64 * 1024;
    private static final int HTTPS_PORT = 443;

    private final HttpClient client;
    private final RequestOptions address;
    private final String prefix;

    private Upstream(HttpClient client, RequestOptions address, String prefix) {
        this.client = client;
        this.address = address;
        this.prefix = prefix;
    }

    /**
     * Connects only when a request is opened.
     *
     * @param proxyHeaders for the CONNECT request to an http or https proxy
     * @param keys what answers the server's request for a client certificate; null to present none
     * @throws IllegalArgumentException if the configuration cannot be used
     */
    public static Upstream of(
            Vertx vertx,
            Config config,
            Map<String, String> proxyHeaders,
            @Nullable KeyCertOptions keys,
            int connections) {
        URI url = URI.create(config.getMasterUrl());
        if (!"https".equals(url.getScheme()) || url.getHost() == null) {
            throw new IllegalArgumentException("the API server's address must be an https URL");
        }
        String host = url.getHost().replaceAll("[\\[\\]]", "");
        int port = url.getPort() < 0 ? HTTPS_PORT : url.getPort();
        var address = new RequestOptions().setHost(host).setPort(port);
        HttpClientOptions options = options(config).setKeyCertOptions(keys);

        // Only the JDK shows a key manager which authorities the server asked for.
        SslProvider provider =
                keys == null && OpenSSLEngineOptions.isAvailable() ? SslProvider.OPENSSL : SslProvider.JDK;
        String serverName = Objects.toString(config.getTlsServerName(), "");
        options.setSslEngineOptions(
                serverName.isEmpty()
                        ? ServerName.engine(provider, UnaryOperator.identity())
                        : ServerName.engine(serverName, provider));
        Proxy proxy = Proxy.of(config).orElse(null);
        if (proxy != null && proxy.scheme().equals("socks5")) {
            options.setProxyOptions(proxy.options());
        } else if (proxy != null) {
            var tunnel = new Tunnel(proxy, proxyHeaders, InetSocketAddress.createUnresolved(host, port), serverName);
            options.setSslEngineOptions(tunnel.engine(provider));
            address.setServer(SocketAddress.inetSocketAddress(proxy.port(), proxy.host()));
        }
        var pool = new PoolOptions().setHttp1MaxSize(connections);
        if (keys != null) {
            pool.setMaxLifetime(Math.toIntExact(RenewedKeys.LONGEST_CONNECTION.toSeconds()))
                    .setMaxLifetimeUnit(TimeUnit.SECONDS);
        }
        HttpClient client = vertx.httpClientBuilder()
                .with(options)
                .with(pool)
                .withConnectHandler(connection -> connection.exceptionHandler(Upstream::leaveToTheReply))
                .build();
        return new Upstream(client, address, url.getRawPath().replaceFirst("/+$", ""));
    }

    /** The client certificate of a configuration; null if it has none. */
    public static @Nullable KeyCertOptions keysOf(Config config) {
        Optional<RenewedKeys> renewed = RenewedKeys.of(config);
        if (renewed.isPresent()) {
            return KeyCertOptions.wrap(renewed.get());
        }
        byte[] chain = Pem.content("client-certificate", config.getClientCertData(), config.getClientCertFile());
        byte[] key = Pem.content("client-key", config.getClientKeyData(), config.getClientKeyFile());
        return chain.length == 0
                ? null
                : new PemKeyCertOptions().setCertValue(Buffer.buffer(chain)).setKeyValue(Buffer.buffer(key));
    }

    /** A request that has a connection and has not been sent. */
    public Future<HttpClientRequest> open() {
        return client.request(address).map(request -> request.exceptionHandler(Upstream::leaveToTheReply));
    }

    /** What to ask this server for, given a path and query: its address may have a path of its own. */
    public String target(String pathAndQuery) {
        return prefix + pathAndQuery;
    }

    @Override
    public void close() {
        client.close();
    }

    /** The reply fails too. Without a handler, Vert.x would log an error for every caller who hangs up. */
    private static void leaveToTheReply(Throwable failure) {
        LOG.debug("a passed request has broken off: {}", failure.getClass().getName());
    }

    private static HttpClientOptions options(Config config) {
        var options = new HttpClientOptions()
                .setSsl(true)
                .setTrustAll(config.isTrustCerts())
                .setVerifyHost(!config.isDisableHostnameVerification())
                .setConnectTimeout(CONNECT_TIMEOUT_MILLIS)
                .setTcpKeepAlive(true)
                .setMaxHeaderSize(LARGEST_HEAD_BYTES);
        byte[] authority = Pem.content("certificate-authority", config.getCaCertData(), config.getCaCertFile());
        if (authority.length > 0 && !config.isTrustCerts()) {
            options.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(authority)));
        }
        return options;
    }
}
