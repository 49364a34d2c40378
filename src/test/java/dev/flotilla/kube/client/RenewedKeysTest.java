package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.testing.SelfSigned;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RenewedKeysTest {
    @TempDir
    Path folder;

    @Test
    void aNewConnectionPresentsTheRenewedCertificateAndABrokenFileChangesNothing() throws Exception {
        KeyStore first = SelfSigned.keys(folder);
        KeyStore second = SelfSigned.keys(folder);
        write(first);
        Config config = Config.empty();
        config.setClientCertFile(folder.resolve("tls.crt").toString());
        config.setClientKeyFile(folder.resolve("tls.key").toString());
        RenewedKeys keys = RenewedKeys.of(config).orElseThrow();
        assertThat(presented(keys)).isEqualTo(first.getCertificate("server"));

        write(second);
        assertThat(presented(keys)).isEqualTo(second.getCertificate("server"));

        Files.writeString(folder.resolve("tls.key"), "half a file");
        assertThat(presented(keys)).isEqualTo(second.getCertificate("server"));
    }

    private static X509Certificate presented(RenewedKeys keys) {
        return keys.getCertificateChain(keys.chooseEngineClientAlias(new String[] {"EC"}, null, null))[0];
    }

    private void write(KeyStore keys) throws Exception {
        Files.write(folder.resolve("tls.crt"), Base64.getDecoder().decode(SelfSigned.caBundle(keys)));
        Files.write(folder.resolve("tls.key"), Base64.getDecoder().decode(SelfSigned.keyData(keys)));
    }
}
