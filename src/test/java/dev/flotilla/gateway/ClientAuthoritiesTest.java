package dev.flotilla.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Principal;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientAuthoritiesTest {
    private final Instant now = Instant.now();
    private final Instant tomorrow = now.plus(Duration.ofDays(1));

    private record Issued(X509Certificate certificate, KeyPair keys) {}

    private final Issued hub = issue("CN=hub", null, tomorrow, null);

    @Test
    void theCommonNameIsTheUserAndTheOrganizationsAreTheGroups() {
        assertThat(trusting(List.of(hub), hub).userOf(client("O=sre+O=dev,OU=other,CN=ann", hub)))
                .hasValueSatisfying(user -> {
                    assertThat(user.name()).isEqualTo("ann");
                    assertThat(user.groups()).containsExactlyInAnyOrder("sre", "dev", "system:authenticated");
                });
    }

    @Test
    void whatTheHubWouldRefuseIsRefused() {
        ClientAuthorities authorities = trusting(List.of(hub), hub);
        assertThat(authorities.userOf(client("CN=ann", issue("CN=hub", null, tomorrow, null))))
                .as("another signer")
                .isEmpty();
        assertThat(authorities.userOf(client("O=system:masters", hub)))
                .as("no name")
                .isEmpty();
        Issued expired = issue("CN=ann", hub, now.minusSeconds(60), KeyPurposeId.id_kp_clientAuth);
        assertThat(authorities.userOf(List.of(expired.certificate())))
                .as("expired")
                .isEmpty();
        Issued server = issue("CN=ann", hub, tomorrow, KeyPurposeId.id_kp_serverAuth);
        assertThat(authorities.userOf(List.of(server.certificate())))
                .as("a server's")
                .isEmpty();
        assertThat(trusting(List.of(hub)).userOf(client("CN=ann", hub)))
                .as("a hub that asks for none")
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"CN=hub", "CN=renamed"})
    void anAuthorityThatWasReplacedCountsNoMoreThoughItIsStillPublished(String name) {
        Issued successor = issue(name, null, tomorrow, null);
        ClientAuthorities after = trusting(List.of(hub, successor), successor);
        assertThat(after.userOf(client("CN=ann", hub))).isEmpty();
        assertThat(after.userOf(client("CN=ann", successor))).isPresent();
        assertThat(trusting(List.of(hub, successor), hub, successor).userOf(client("CN=ann", hub)))
                .as("while both are in use")
                .isPresent();
    }

    private ClientAuthorities trusting(List<Issued> published, Issued... inUse) {
        var text = new StringWriter();
        try (var writer = new JcaPEMWriter(text)) {
            for (Issued authority : published) {
                writer.writeObject(authority.certificate());
            }
        } catch (IOException impossible) {
            throw new AssertionError(impossible);
        }
        return ClientAuthorities.of(
                text.toString(),
                Stream.of(inUse)
                        .<Principal>map(each -> each.certificate().getSubjectX500Principal())
                        .toList(),
                now);
    }

    private List<X509Certificate> client(String subject, Issued signer) {
        return List.of(
                issue(subject, signer, tomorrow, KeyPurposeId.id_kp_clientAuth).certificate());
    }

    /** Without a signer, it is an authority. */
    private Issued issue(String subject, Issued signer, Instant end, KeyPurposeId purpose) {
        try {
            KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
            X500Name issuer = signer == null
                    ? new X500Name(subject)
                    : X500Name.getInstance(
                            signer.certificate().getSubjectX500Principal().getEncoded());
            var builder = new JcaX509v3CertificateBuilder(
                    issuer,
                    BigInteger.ONE,
                    Date.from(now.minus(Duration.ofDays(1))),
                    Date.from(end),
                    new X500Name(subject),
                    keys.getPublic());
            if (signer == null) {
                builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(true));
            } else {
                builder.addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purpose));
            }
            ContentSigner signature = new JcaContentSignerBuilder("SHA256withECDSA")
                    .build((signer == null ? keys : signer.keys()).getPrivate());
            return new Issued(new JcaX509CertificateConverter().getCertificate(builder.build(signature)), keys);
        } catch (IOException | GeneralSecurityException | OperatorCreationException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
