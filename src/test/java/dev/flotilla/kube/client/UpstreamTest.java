package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.flotilla.testing.SelfSigned;
import dev.flotilla.testing.TunnelProxy;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Vertx;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whom the gateway's client takes for the server, and so would send a token to. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class UpstreamTest {
    private final Vertx vertx = Vertx.vertx();
    private KeyStore keys;
    private KeyStore strangers;
    private HttpsServer server;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        keys = SelfSigned.keys(folder);
        strangers = SelfSigned.keys(folder);
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(SelfSigned.context(keys)));
        server.createContext("/prefix/version", exchange -> {
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
    }

    @AfterAll
    void stop() {
        server.stop(0);
        vertx.close().await();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the server itself                  | ''    | 127.0.0.1      | ''              | true  | true
        another authority's                | ''    | 127.0.0.1      | ''              | false | false
        one with another address           | ''    | localhost      | ''              | true  | false
        one with the name that is asked    | ''    | localhost      | hooks.tools.svc | true  | true
        one without that name              | ''    | 127.0.0.1      | other.test      | true  | false
        a name that only the proxy knows   | http  | hooks.tools.svc | ''             | true  | true
        the same through a proxy with TLS  | https | hooks.tools.svc | ''             | true  | true
        another name behind a proxy        | https | other.test     | ''              | true  | false
        another authority's behind a proxy | http  | 127.0.0.1      | ''              | false | false
        """)
    void verifiesTheServer(String rule, String proxy, String host, String serverName, boolean trusted, boolean reached)
            throws Exception {
        int port = server.getAddress().getPort();
        ServerSocketFactory sockets = proxy.equals("https")
                ? SelfSigned.context(keys).getServerSocketFactory()
                : ServerSocketFactory.getDefault();
        try (var tunnel = new TunnelProxy(sockets, port)) {
            Config config = Config.empty();
            config.setMasterUrl("https://" + host + ":" + port + "/prefix/");
            config.setCaCertData(SelfSigned.caBundle(trusted ? keys : strangers));
            config.setTlsServerName(serverName);
            if (!proxy.isEmpty()) {
                new Proxy(proxy, "127.0.0.1", tunnel.port(), "").applyTo(config);
            }
            try (Upstream upstream = Upstream.of(vertx, config, Map.of(), null, 1)) {
                String outcome = upstream.open()
                        .compose(request ->
                                request.setURI(upstream.target("/version")).send())
                        .map(reply -> "HTTP " + reply.statusCode())
                        .otherwise(Throwable::toString)
                        .await();
                assertThat(outcome).contains(reached ? "HTTP 204" : "SSLHandshakeException");
            }
        }
    }
}
