package dev.flotilla.gateway;

import dev.flotilla.gateway.Authority.User;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Principal;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.jspecify.annotations.Nullable;

/** Decides, as an API server does, whom a client certificate stands for. */
final class ClientAuthorities {
    private final @Nullable X509TrustManager trust;

    private ClientAuthorities(@Nullable X509TrustManager trust) {
        this.trust = trust;
    }

    /**
     * The hub only ever adds to the list that it publishes, so an authority that it has dropped is still there. Its
     * handshake names those of today, and of several with one name the later ones have replaced the earlier.
     *
     * @param published PEM, oldest first
     * @param named the subjects in the hub's request for a client certificate
     */
    static ClientAuthorities of(String published, List<Principal> named, Instant now) {
        try {
            var newestFirst = new ArrayList<Certificate>(CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(published.getBytes(StandardCharsets.UTF_8))));
            Collections.reverse(newestFirst);
            var unmatched = new ArrayList<>(named);
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate each : newestFirst) {
                var authority = (X509Certificate) each;
                if (unmatched.remove(authority.getSubjectX500Principal())
                        && authority.getNotAfter().toInstant().isAfter(now)) {
                    trusted.setCertificateEntry(Integer.toString(trusted.size()), authority);
                }
            }
            var factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(trusted);
            return new ClientAuthorities(trusted.size() == 0 ? null : (X509TrustManager) factory.getTrustManagers()[0]);
        } catch (GeneralSecurityException | IOException malformed) {
            throw new Refusal(Refusal.Reason.UNAVAILABLE, "the hub's list of client authorities cannot be read");
        }
    }

    /** Its common name is the user, and its organizations are the groups. Empty if the hub would not accept it. */
    Optional<User> userOf(List<X509Certificate> chain) {
        if (trust == null) {
            return Optional.empty();
        }
        X509Certificate leaf = chain.get(0);
        try {
            trust.checkClientTrusted(
                    chain.toArray(X509Certificate[]::new), leaf.getPublicKey().getAlgorithm());
        } catch (CertificateException refused) {
            return Optional.empty();
        }
        X500Name subject = X500Name.getInstance(leaf.getSubjectX500Principal().getEncoded());
        List<String> groups = Stream.concat(valuesOf(subject, BCStyle.O), Stream.of("system:authenticated"))
                .distinct()
                .toList();
        return valuesOf(subject, BCStyle.CN)
                .reduce((earlier, later) -> later)
                .filter(name -> !name.isEmpty())
                .map(name -> new User(name, "", groups, Map.of()));
    }

    private static Stream<String> valuesOf(X500Name subject, ASN1ObjectIdentifier attribute) {
        return Stream.of(subject.getRDNs())
                .flatMap(part -> Stream.of(part.getTypesAndValues()))
                .filter(each -> each.getType().equals(attribute))
                .map(each -> each.getValue() instanceof ASN1String text ? text.getString() : "");
    }
}
