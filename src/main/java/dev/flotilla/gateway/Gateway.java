package dev.flotilla.gateway;

import dev.flotilla.gateway.grant.Grants;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.core.net.TrustOptions;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The gateway's server. It has threads of its own, so that no stream delays a delivery. */
public final class Gateway implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
    private static final int LONGEST_LINE_BYTES = 64 * 1024;
    private static final int LARGEST_HEAD_BYTES = 64 * 1024;
    private static final int WORKERS = 32;

    /** As a kubelet's limit for a silent stream. */
    private static final int LONGEST_SILENCE_HOURS = 4;

    /** What the gateway uses of the control plane. */
    public record Fleet(ApiServer hub, Config hubConfig, Clusters clusters, Templates templates, Grants grants) {}

    private final Vertx vertx;
    private final int port;

    private Gateway(Vertx vertx, int port) {
        this.vertx = vertx;
        this.port = port;
    }

    /**
     * Returns once it listens.
     *
     * @param usualAddress where, unless the settings say
     * @throws IllegalArgumentException naming the setting that cannot be used
     */
    public static Gateway start(
            GatewaySettings settings, String usualAddress, Fleet fleet, Authority authority, MeterRegistry meters) {
        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setUseDaemonThread(true)
                .setEventLoopPoolSize(1)
                .setWorkerPoolSize(WORKERS)
                .setMaxEventLoopExecuteTime(TimeUnit.SECONDS.toNanos(30))
                .setFileSystemOptions(
                        new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));
        try {
            var exchanges = new Exchanges(
                    new Callers(vertx, authority, new ClientCertificates(vertx, fleet.hub(), fleet.hubConfig())),
                    new Hub(vertx, fleet.hubConfig()),
                    new Members(vertx, fleet.clusters(), fleet.templates(), fleet.grants()),
                    meters);
            String address = Objects.requireNonNullElse(settings.address(), usualAddress);
            int port = listen(server(vertx, settings, exchanges), address, Objects.requireNonNull(settings.port()));
            LOG.info("the gateway listens on {}, port {}", address, port);
            return new Gateway(vertx, port);
        } catch (RuntimeException failure) {
            vertx.close();
            throw failure;
        }
    }

    public int port() {
        return port;
    }

    /** Ends every stream. */
    @Override
    public void close() {
        vertx.close().await();
    }

    private static HttpServer server(Vertx vertx, GatewaySettings settings, Exchanges exchanges) {
        var connections = new Connections(vertx);
        return vertx.createHttpServer(options(vertx, settings))
                .exceptionHandler(Gateway::noteBrokenConnection)
                .connectionHandler(connection -> {
                    connection.exceptionHandler(Gateway::noteBrokenConnection);
                    Upgrades.prepare(connection);
                    connections.opened(connection);
                })
                .requestHandler(request -> connections.busyUntil(exchanges.serve(request), request.connection()));
    }

    /** Only the class, since the message may quote what was sent. */
    private static void noteBrokenConnection(Throwable failure) {
        LOG.debug(
                "a connection to the gateway has broken: {}", failure.getClass().getName());
    }

    private static HttpServerOptions options(Vertx vertx, GatewaySettings settings) {
        var options = new HttpServerOptions()
                .setSsl(true)
                .setUseAlpn(false)
                .setKeyCertOptions(settings.keys(vertx))
                .setClientAuth(ClientAuth.REQUEST)
                .setTrustOptions(TrustOptions.wrap(ClientCertificates.JUDGED_LATER))
                .setMaxInitialLineLength(LONGEST_LINE_BYTES)
                .setMaxHeaderSize(LARGEST_HEAD_BYTES)
                .setHandle100ContinueAutomatically(true)
                .setPerMessageWebSocketCompressionSupported(false)
                .setPerFrameWebSocketCompressionSupported(false)
                .setTcpKeepAlive(true)
                .setIdleTimeout(LONGEST_SILENCE_HOURS)
                .setIdleTimeoutUnit(TimeUnit.HOURS);
        return OpenSSLEngineOptions.isAvailable() ? options.setSslEngineOptions(new OpenSSLEngineOptions()) : options;
    }

    private static int listen(HttpServer server, String address, int port) {
        try {
            return server.listen(port, address)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .actualPort();
        } catch (CompletionException failure) {
            throw new IllegalArgumentException("flotilla.gateway.port: cannot listen on " + address + ", port " + port
                    + ": " + Relay.causeOf(failure));
        }
    }
}
