package dev.flotilla.interpreter.webhook;

import dev.flotilla.interpreter.RuleFailure;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A bounded HTTPS POST that follows no redirect. Unlike the JDK's client, Vert.x can connect to one address and verify
 * another name, which a Service needs.
 */
final class Https implements AutoCloseable {
    static final int REPLY_LIMIT_MIB = 8;
    private static final int CONNECTIONS_PER_SERVER = 32;
    private static final int KEEP_ALIVE_SECONDS = 30;

    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setFileSystemOptions(
                    new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));
    private final HttpClient client = vertx.createHttpClient(
            new HttpClientOptions().setSsl(true).setForceSni(true).setKeepAliveTimeout(KEEP_ALIVE_SECONDS),
            new PoolOptions().setHttp1MaxSize(CONNECTIONS_PER_SERVER));

    /** Trusts only the PEM {@code authorities}, or the system's if there are none. The timeout covers everything. */
    byte[] post(Endpoint endpoint, byte[] authorities, byte[] json, int timeoutSeconds) {
        var reply = new CompletableFuture<byte[]>();
        Future<HttpClientRequest> connected = connect(endpoint, authorities, timeoutSeconds);
        connected.onFailure(reply::completeExceptionally).onSuccess(request -> {
            if (!reply.isDone()) {
                request.response()
                        .onFailure(reply::completeExceptionally)
                        .onSuccess(response -> collect(response, reply));
                request.end(Buffer.buffer(json)).onFailure(reply::completeExceptionally);
            }
        });
        try {
            return reply.get(timeoutSeconds, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            throw RuleFailure.interrupted();
        } catch (TimeoutException late) {
            throw RuleFailure.fault("no reply within " + timeoutSeconds + " s");
        } catch (ExecutionException failed) {
            throw explain(endpoint, Objects.requireNonNullElse(failed.getCause(), failed));
        } finally {
            reply.cancel(false);
            if (reply.isCompletedExceptionally()) {
                connected.onSuccess(HttpClientRequest::reset);
            }
        }
    }

    private Future<HttpClientRequest> connect(Endpoint endpoint, byte[] authorities, int timeoutSeconds) {
        var tls = new ClientSSLOptions().setHostnameVerificationAlgorithm("HTTPS");
        tls.setSslHandshakeTimeout(timeoutSeconds + 1L);
        if (authorities.length > 0) {
            tls.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(authorities)));
        }
        try {
            return client.request(new RequestOptions()
                    .setMethod(HttpMethod.POST)
                    .setServer(SocketAddress.inetSocketAddress(endpoint.port(), endpoint.address()))
                    .setHost(endpoint.host())
                    .setPort(endpoint.port())
                    .setURI(endpoint.path())
                    .setSsl(true)
                    .setSslOptions(tls)
                    .setConnectTimeout(TimeUnit.SECONDS.toMillis(timeoutSeconds + 1L))
                    .putHeader("Content-Type", "application/json")
                    .putHeader("Accept", "application/json"));
        } catch (IllegalArgumentException | IllegalStateException unusable) {
            return Future.failedFuture(unusable);
        }
    }

    private static void collect(HttpClientResponse response, CompletableFuture<byte[]> reply) {
        response.exceptionHandler(reply::completeExceptionally);
        if (response.statusCode() / 100 != 2) {
            reply.completeExceptionally(RuleFailure.error("the server answered HTTP " + response.statusCode()));
            return;
        }
        Buffer body = Buffer.buffer();
        response.handler(chunk -> {
            if (body.length() + chunk.length() > REPLY_LIMIT_MIB << 20) {
                reply.completeExceptionally(RuleFailure.error("the reply is larger than " + REPLY_LIMIT_MIB + " MiB"));
            } else {
                body.appendBuffer(chunk);
            }
        });
        response.endHandler(ended -> reply.complete(body.getBytes()));
    }

    private static RuleFailure explain(Endpoint endpoint, Throwable cause) {
        if (cause instanceof RuleFailure failure) {
            return failure;
        }
        return RuleFailure.fault("the call to " + endpoint.host() + ":" + endpoint.port() + " failed: "
                + Objects.requireNonNullElse(
                        cause.getMessage(), cause.getClass().getSimpleName()));
    }

    @Override
    public void close() {
        vertx.close();
    }
}
