package dev.flotilla.gateway;

import dev.flotilla.kube.client.RenewedKeys;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code flotilla.gateway.*} properties. The gateway is off if none is set.
 *
 * @param address null for that of the admin routes
 */
public record GatewaySettings(
        @Nullable Integer port,
        @Nullable String address,
        @Nullable String certificate,
        @Nullable String privateKey) {
    private static final int HIGHEST_PORT = 65_535;

    public GatewaySettings {
        long given = Stream.of(port, certificate, privateKey)
                .filter(Objects::nonNull)
                .count();
        if (given != 3 && (given > 0 || address != null)) {
            throw new IllegalArgumentException(
                    "flotilla.gateway.port, flotilla.gateway.certificate and flotilla.gateway.private-key must be set together");
        }
        if (port != null && (port < 0 || port > HIGHEST_PORT)) {
            throw new IllegalArgumentException("flotilla.gateway.port must be from 0 to " + HIGHEST_PORT);
        }
    }

    public boolean enabled() {
        return port != null;
    }

    /** Throws an IllegalArgumentException that names the property, and quotes nothing of the key. */
    KeyCertOptions keys(Vertx vertx) {
        read("certificate", certificate);
        read("private-key", privateKey);
        try {
            return KeyCertOptions.wrap(new RenewedKeys(
                    Objects.requireNonNull(certificate),
                    Objects.requireNonNull(privateKey),
                    () -> new PemKeyCertOptions()
                            .setCertValue(read("certificate", certificate))
                            .setKeyValue(read("private-key", privateKey))
                            .getKeyManagerFactory(vertx)
                            .getKeyManagers()));
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException(
                    "flotilla.gateway.certificate and flotilla.gateway.private-key must be PEM files of a certificate and its unencrypted key");
        }
    }

    private static Buffer read(String property, @Nullable String file) {
        try {
            return Buffer.buffer(Files.readAllBytes(Path.of(Objects.requireNonNull(file))));
        } catch (IOException unreadable) {
            throw new IllegalArgumentException("flotilla.gateway." + property + ": cannot read " + file);
        }
    }
}
