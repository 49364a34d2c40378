package dev.flotilla.kube.client;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A kubeconfig's certificates and keys. Every method throws an error that names the field. */
final class Pem {
    private static final String AUTHORITY = "certificate-authority";

    private Pem() {}

    /** The authority in base64; empty if there is none. */
    static String authority(Config config) {
        return Base64.getEncoder().encodeToString(content(AUTHORITY, config.getCaCertData(), config.getCaCertFile()));
    }

    static void checkAuthority(Config config) {
        byte[] authority = content(AUTHORITY, config.getCaCertData(), config.getCaCertFile());
        if (authority.length == 0 && Utils.isNullOrEmpty(config.getCaCertFile())) {
            return;
        }
        try {
            CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(authority));
        } catch (CertificateException malformed) {
            throw new IllegalArgumentException(AUTHORITY + " holds no valid certificate");
        }
        config.setCaCertData(Base64.getEncoder().encodeToString(authority));
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    /** From the data or else the file; empty if there is neither. */
    static byte[] content(String field, @Nullable String data, @Nullable String file) {
        try {
            if (data != null && !data.isEmpty()) {
                return Base64.getMimeDecoder().decode(data);
            }
            return file == null || file.isEmpty() ? new byte[0] : Files.readAllBytes(Path.of(file));
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException(field + "-data is not base64");
        } catch (IOException unreadable) {
            throw new IllegalArgumentException(field + ": cannot read " + file);
        }
    }
}
