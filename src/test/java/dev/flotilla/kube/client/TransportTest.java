package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsServer;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.member.Access;
import dev.flotilla.testing.SelfSigned;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Path;
import java.security.KeyStore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** TLS runs in a native library, which must judge certificates as the JDK would. */
class TransportTest {
    private static KeyStore keys;
    private static KeyStore otherKeys;
    private static HttpsServer server;
    private static Transport transport;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        keys = SelfSigned.keys(directory);
        otherKeys = SelfSigned.keys(directory);
        server = SelfSigned.serve(keys, SelfSigned::callerOf);
        transport = new Transport();
    }

    @AfterAll
    static void stop() {
        transport.close();
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.1, true, false", "localhost, false, true"})
    void aTrustedServerIsReached(String host, boolean rightAuthority, boolean insecure) throws Exception {
        assertThat(ask(config(host, rightAuthority, insecure))).isEqualTo("anonymous");
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, false, (?i).*(signature|certification path).*",
        "localhost, true, .*No subject alternative DNS name matching localhost.*"
    })
    void anyOtherIsRefusedWithTheReason(String host, boolean rightAuthority, String reason) throws Exception {
        Config config = config(host, rightAuthority, false);
        assertThatThrownBy(() -> ask(config)).isInstanceOf(ApiException.class).hasMessageMatching(reason);
    }

    @Test
    void aClientCertificateIsPresented() throws Exception {
        Config config = config("127.0.0.1", true, false);
        config.setClientCertData(SelfSigned.caBundle(keys));
        config.setClientKeyData(SelfSigned.keyData(keys));
        config.setClientKeyAlgo("EC");
        assertThat(ask(config)).isEqualTo("CN=stub");
    }

    private static Config config(String host, boolean rightAuthority, boolean insecure) throws Exception {
        String caBundle = SelfSigned.caBundle(rightAuthority ? keys : otherKeys);
        return new Access(host + ":" + server.getAddress().getPort(), "token", caBundle, insecure, "", null).toConfig();
    }

    private static String ask(Config config) {
        try (ApiServer connection = transport.connect(config)) {
            return connection.fetch("/caller", "*/*");
        }
    }
}
