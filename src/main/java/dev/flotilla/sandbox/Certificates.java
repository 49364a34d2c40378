package dev.flotilla.sandbox;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** PEM files of a throwaway authority, and of the one loopback certificate that it signs for all servers. */
record Certificates(Path authority, Path certificate, Path key) {
    private static final X500Principal ISSUER = new X500Principal("CN=flotilla-sandbox-ca");
    private static final Duration VALIDITY = Duration.ofDays(365);
    private static final int KEY_BITS = 2048;

    static Certificates issue(Path folder) throws IOException {
        var files = new Certificates(folder.resolve("ca.crt"), folder.resolve("tls.crt"), folder.resolve("tls.key"));
        KeyPair authority = newKey();
        KeyPair server = newKey();
        try {
            ContentSigner signer = new JcaContentSignerBuilder("SHA256withRSA").build(authority.getPrivate());
            var identifiers = new JcaX509ExtensionUtils();
            write(
                    files.authority,
                    unsigned(1, ISSUER, authority)
                            .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign))
                            .addExtension(
                                    Extension.subjectKeyIdentifier,
                                    false,
                                    identifiers.createSubjectKeyIdentifier(authority.getPublic()))
                            .build(signer));
            var purposes = new KeyPurposeId[] {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
            var names = new GeneralName[] {
                new GeneralName(GeneralName.iPAddress, Sandbox.LOOPBACK),
                new GeneralName(GeneralName.dNSName, "localhost")
            };
            write(
                    files.certificate,
                    unsigned(2, new X500Principal("CN=flotilla-sandbox"), server)
                            .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes))
                            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))
                            .addExtension(
                                    Extension.authorityKeyIdentifier,
                                    false,
                                    identifiers.createAuthorityKeyIdentifier(authority.getPublic()))
                            .build(signer));
        } catch (OperatorCreationException | GeneralSecurityException failure) {
            throw new IllegalStateException("this Java runtime cannot sign certificates", failure);
        }
        write(files.key, new JcaPKCS8Generator(server.getPrivate(), null));
        return files;
    }

    /** Writes a key for signing service-account tokens. */
    static void writeSigningKey(Path file) throws IOException {
        write(file, newKey().getPrivate());
    }

    String authorityData() throws IOException {
        return Base64.getEncoder().encodeToString(Files.readAllBytes(authority));
    }

    private static X509v3CertificateBuilder unsigned(int serial, X500Principal subject, KeyPair key) {
        Instant since = Instant.now().minus(Duration.ofHours(1));
        return new JcaX509v3CertificateBuilder(
                ISSUER,
                BigInteger.valueOf(serial),
                Date.from(since),
                Date.from(since.plus(VALIDITY)),
                subject,
                key.getPublic());
    }

    private static KeyPair newKey() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(KEY_BITS);
            return generator.generateKeyPair();
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private static void write(Path file, Object content) throws IOException {
        try (var writer = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            writer.writeObject(content);
        }
    }
}
