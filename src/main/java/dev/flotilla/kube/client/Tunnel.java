package dev.flotilla.kube.client;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.proxy.HttpProxyHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.SSLEngineOptions;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * TLS through an HTTP proxy that wants headers on its CONNECT request. Netty can send those, but Vert.x has no option
 * for them. So Vert.x dials the proxy as if it were the server, and the TLS handler puts Netty's tunnel before itself.
 */
final class Tunnel {
    private final Proxy proxy;
    private final HttpHeaders headers = new DefaultHttpHeaders();
    private final InetSocketAddress server;
    private final String serverName;

    /** @param serverName empty to verify the names that are dialled */
    Tunnel(Proxy proxy, Map<String, String> proxyHeaders, InetSocketAddress server, String serverName) {
        this.proxy = proxy;
        this.server = server;
        this.serverName = serverName;
        try {
            // As in Karmada, a comma separates a header's values.
            proxyHeaders.forEach((name, values) ->
                    Stream.of(values.split(",", -1)).forEach(value -> headers.add(name, value.strip())));
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException("spec.proxyHeader has a name or a value that HTTP does not allow");
        }
    }

    SSLEngineOptions engine(SslProvider provider) {
        return ServerName.engine(provider, this::tunnelled);
    }

    private SslContext tunnelled(SslContext context) {
        return new ServerName.Renamed(context, nameOr(server.getHostString())) {
            @Override
            protected SslHandler newHandler(
                    ByteBufAllocator allocator, String dialled, int port, boolean startTls, Executor tasks) {
                return new SslHandler(newEngine(allocator, dialled, port), startTls, tasks) {
                    @Override
                    public void connect(
                            ChannelHandlerContext channel,
                            SocketAddress proxyAddress,
                            SocketAddress local,
                            ChannelPromise done)
                            throws Exception {
                        channel.pipeline().addFirst(connector(proxyAddress));
                        if (proxy.scheme().equals("https")) {
                            var toProxy = new ServerName.Renamed(context, nameOr(proxy.host()));
                            channel.pipeline().addFirst(toProxy.newHandler(allocator));
                        }
                        super.connect(channel, server, local, done);
                    }

                    /** Vert.x would take the handshake with an https proxy for that with the server. */
                    @Override
                    public void userEventTriggered(ChannelHandlerContext channel, Object event) throws Exception {
                        if (!SslHandshakeCompletionEvent.SUCCESS.equals(event)) {
                            super.userEventTriggered(channel, event);
                        }
                    }
                };
            }
        };
    }

    private HttpProxyHandler connector(SocketAddress proxyAddress) {
        ProxyOptions login = proxy.options();
        return login.getUsername() == null
                ? new HttpProxyHandler(proxyAddress, headers)
                : new HttpProxyHandler(proxyAddress, login.getUsername(), login.getPassword(), headers);
    }

    private String nameOr(String dialled) {
        return serverName.isEmpty() ? dialled : serverName;
    }
}
