package dev.flotilla.kube.client;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.NetUtil;
import io.vertx.core.net.SSLEngineOptions;
import io.vertx.core.spi.tls.DefaultSslContextFactory;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSessionContext;

/**
 * TLS that asks for, and verifies, another name than the one dialled: a kubeconfig's {@code tls-server-name}. As in
 * kubectl, an https proxy must show that name too.
 */
public final class ServerName {
    private ServerName() {}

    /** Throws an IllegalArgumentException, which names the field, if no server can have the name. */
    public static void check(String field, String name) {
        try {
            var unused = indication(name);
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException(field + " must be a host name or an address");
        }
    }

    /** An address is verified, but never sent. */
    private static List<SNIServerName> indication(String name) {
        return NetUtil.isValidIpV4Address(name) || NetUtil.isValidIpV6Address(name)
                ? List.of()
                : List.of(new SNIHostName(name));
    }

    static SSLEngineOptions engine(String name, SslProvider provider) {
        return engine(provider, context -> new Renamed(context, name));
    }

    static SSLEngineOptions engine(SslProvider provider, UnaryOperator<SslContext> wrapper) {
        return new SSLEngineOptions() {
            @Override
            public SSLEngineOptions copy() {
                return engine(provider, wrapper);
            }

            @Override
            public SslContextFactory sslContextFactory() {
                return new DefaultSslContextFactory(provider, false) {
                    @Override
                    public SslContext create() throws SSLException {
                        return wrapper.apply(super.create());
                    }
                };
            }
        };
    }

    static class Renamed extends SslContext {
        private final SslContext context;
        private final String name;

        Renamed(SslContext context, String name) {
            this.context = context;
            this.name = name;
        }

        @Override
        public SSLEngine newEngine(ByteBufAllocator allocator, String dialled, int port) {
            SSLEngine engine = context.newEngine(allocator, name, port);
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setServerNames(indication(name));
            engine.setSSLParameters(parameters);
            return engine;
        }

        @Override
        public SSLEngine newEngine(ByteBufAllocator allocator) {
            return newEngine(allocator, name, -1);
        }

        @Override
        public boolean isClient() {
            return context.isClient();
        }

        @Override
        public List<String> cipherSuites() {
            return context.cipherSuites();
        }

        @Override
        @SuppressWarnings("deprecation") // SslContext still demands it.
        public io.netty.handler.ssl.ApplicationProtocolNegotiator applicationProtocolNegotiator() {
            return context.applicationProtocolNegotiator();
        }

        @Override
        public SSLSessionContext sessionContext() {
            return context.sessionContext();
        }
    }
}
