package dev.flotilla.kube.client;

import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** A kubeconfig's client certificate and key. Apart from {@link Pem}, since Bouncy Castle is slow to load. */
final class ClientKey {
    private ClientKey() {}

    /** fabric8 reads only a file's first block, and takes every PKCS#8 key for an RSA key. */
    static void applyTo(Config config, String certificateField, String keyField) {
        byte[] chain = Pem.content(certificateField, config.getClientCertData(), config.getClientCertFile());
        List<X509CertificateHolder> certificates = only(X509CertificateHolder.class, blocks(certificateField, chain));
        if (certificates.isEmpty()) {
            throw new IllegalArgumentException(certificateField + " holds no certificate");
        }
        PrivateKeyInfo key =
                privateKey(keyField, Pem.content(keyField, config.getClientKeyData(), config.getClientKeyFile()));
        String algorithm = Map.of(PKCSObjectIdentifiers.rsaEncryption, "RSA", X9ObjectIdentifiers.id_ecPublicKey, "EC")
                .get(key.getPrivateKeyAlgorithm().getAlgorithm());
        if (algorithm == null) {
            throw new IllegalArgumentException(keyField + " must be an RSA or EC key");
        }
        try {
            var written = new StringBuilder();
            for (X509CertificateHolder certificate : certificates) {
                written.append(block("CERTIFICATE", certificate.getEncoded()));
            }
            config.setClientCertData(Pem.base64(written.toString()));
            config.setClientKeyData(Pem.base64(block("PRIVATE KEY", key.getEncoded())));
            config.setClientKeyAlgo(algorithm);
        } catch (IOException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private static PrivateKeyInfo privateKey(String field, byte[] content) {
        List<Object> blocks = blocks(field, content).stream()
                .map(block -> block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
                .toList();
        return only(PrivateKeyInfo.class, blocks).stream()
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(field + " holds no unencrypted private key"));
    }

    private static List<Object> blocks(String field, byte[] content) {
        var blocks = new ArrayList<Object>();
        try (var parser = new PEMParser(new StringReader(new String(content, StandardCharsets.UTF_8)))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                blocks.add(block);
            }
        } catch (IOException | RuntimeException malformed) {
            throw new IllegalArgumentException(field + " is not valid PEM");
        }
        return blocks;
    }

    private static <T> List<T> only(Class<T> type, List<Object> blocks) {
        return blocks.stream().filter(type::isInstance).map(type::cast).toList();
    }

    private static String block(String type, byte[] content) throws IOException {
        var text = new StringWriter();
        try (var writer = new PemWriter(text)) {
            writer.writeObject(new PemObject(type, content));
        }
        return text.toString();
    }
}
