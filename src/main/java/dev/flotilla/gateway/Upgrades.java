package dev.flotilla.gateway;

import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpRequest;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.impl.VertxConnection;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Passes on exec, attach and port-forward, whose connections change to another protocol. The proxy library knows only
 * WebSocket, and copies it without back-pressure, so these go through Vert.x's own sockets.
 *
 * <p>Vert.x upgrades only a GET, while SPDY opens with a POST, by which the server also picks the verb to authorize. So
 * the method is changed as the request comes off the wire, and changed back as it goes onto the next.
 */
final class Upgrades {
    private static final Set<String> PROTOCOLS = Set.of("websocket", "spdy/3.1");
    private static final String WAS_POST = "X-Forwarded-As-Get";
    private static final String VERTX_HANDLER = "handler";
    private static final int SWITCHING_PROTOCOLS = 101;

    private Upgrades() {}

    /** Call it for each new connection of a caller. */
    static void prepare(HttpConnection connection) {
        channelOf(connection).pipeline().addBefore(VERTX_HANDLER, null, new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                if (message instanceof HttpRequest request) {
                    request.headers().remove(WAS_POST);
                    if (request.method().equals(HttpMethod.POST.toNetty()) && isAsked(request.headers()::get)) {
                        request.setMethod(HttpMethod.GET.toNetty()).headers().set(WAS_POST, "true");
                    }
                }
                context.fireChannelRead(message);
            }
        });
    }

    static boolean isAskedBy(HttpServerRequest request) {
        return request.method().equals(HttpMethod.GET) && isAsked(request::getHeader);
    }

    /** The method that the caller sent. */
    static HttpMethod methodOf(HttpServerRequest request) {
        return request.headers().contains(WAS_POST) ? HttpMethod.POST : request.method();
    }

    static Future<Void> pass(HttpServerRequest request, Passage passage, HttpClientRequest outgoing) {
        HttpConnection connection = outgoing.connection();
        sendAs(methodOf(request), connection);
        outgoing.setURI(passage.server().target(passage.uri()))
                .headers()
                .addAll(passage.headers())
                .set(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE)
                .set(HttpHeaders.UPGRADE, request.getHeader(HttpHeaders.UPGRADE));
        request.response().exceptionHandler(callerLeft -> connection.close());
        return Relay.awaited(outgoing.connect().map(HttpClientResponse::pause), passage, outgoing)
                .compose(reply -> {
                    request.response()
                            .setStatusCode(reply.statusCode())
                            .headers()
                            .addAll(reply.headers());
                    request.resume();
                    // Until the server has agreed, the caller's bytes would be requests that nobody has checked.
                    return reply.statusCode() == SWITCHING_PROTOCOLS
                            ? request.toNetSocket()
                                    .compose(caller -> join(
                                            caller,
                                            reply.netSocket(),
                                            channelOf(connection).config()))
                            : reply.pipe().endOnFailure(false).to(request.response());
                })
                .onComplete(ended -> connection.close());
    }

    private static boolean isAsked(Function<String, @Nullable String> header) {
        return Objects.toString(header.apply("Connection"), "")
                        .toLowerCase(Locale.ROOT)
                        .contains("upgrade")
                && PROTOCOLS.contains(
                        Objects.toString(header.apply("Upgrade"), "").toLowerCase(Locale.ROOT));
    }

    private static void sendAs(HttpMethod method, HttpConnection connection) {
        channelOf(connection).pipeline().addBefore(VERTX_HANDLER, null, new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext context, Object message, ChannelPromise done) {
                if (message instanceof HttpRequest request) {
                    request.setMethod(method.toNetty());
                }
                var unused = context.write(message, done);
            }
        });
    }

    /** A paused reply loses what it holds when its server hangs up, so the server's channel is paused instead. */
    private static Future<Void> join(NetSocket caller, NetSocket server, ChannelConfig serverChannel) {
        Promise<Void> ended = Promise.promise();
        caller.drainHandler(room -> serverChannel.setAutoRead(true));
        caller.exceptionHandler(broken -> caller.close());
        server.exceptionHandler(broken -> caller.close());
        server.closeHandler(closed -> caller.close());
        server.handler(bytes -> {
            caller.write(bytes);
            serverChannel.setAutoRead(!caller.writeQueueFull());
        });
        server.resume();
        caller.closeHandler(closed -> ended.tryComplete());
        caller.pipe().endOnComplete(false).to(server);
        return ended.future();
    }

    private static Channel channelOf(HttpConnection connection) {
        return ((VertxConnection) connection).channelHandlerContext().channel();
    }
}
