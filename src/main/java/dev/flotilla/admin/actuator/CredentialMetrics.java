package dev.flotilla.admin.actuator;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.member.MemberToken;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** When each credential that this process holds ends. They are read when scraped, so a renewal shows at once. */
@Component
final class CredentialMetrics {

    private static final Map<String, List<String>> SERVED = Map.of(
            "admin-certificate", List.of("server.ssl.certificate", "spring.ssl.bundle.pem.admin.keystore.certificate"),
            "gateway-certificate", List.of("flotilla.gateway.certificate"));

    private final Clusters clusters;
    private final Templates templates;
    private final MeterRegistry meters;

    CredentialMetrics(
            Clusters clusters, Templates templates, Config hub, Environment properties, MeterRegistry meters) {
        this.clusters = clusters;
        this.templates = templates;
        this.meters = meters;
        gauge(
                "hub-certificate",
                Names.HUB,
                () -> hub.getClientCertFile() != null
                        ? ofFile(hub.getClientCertFile())
                        : ends(hub.getClientCertData()).findFirst());
        gauge("hub-authority", Names.HUB, () -> ofData(hub.getCaCertData()));
        // A plugin's or a file's token is renewed by its source, and asking for it might run the plugin.
        gauge(
                "hub-token",
                Names.HUB,
                () -> Optional.ofNullable(hub.getAutoOAuthToken())
                        .filter(token -> hub.getOauthTokenProvider() == null && hub.getFile() != null)
                        .flatMap(MemberToken::of)
                        .map(MemberToken::end));
        SERVED.forEach((credential, names) -> names.stream()
                .map(properties::getProperty)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(file -> gauge(credential, Names.HUB, () -> ofFile(file.replaceFirst("^file:", "")))));
        clusters.onChange(change -> {
            if (change.before() == null) {
                follow(change.latest().key());
            }
        });
        clusters.cached().forEach(cluster -> follow(cluster.key()));
    }

    /** {@link FleetMetrics} takes these away with their cluster. */
    private void follow(Key cluster) {
        gauge(
                "member-token",
                cluster.name(),
                () -> secret(cluster, ClusterSpec::secretRef)
                        .flatMap(MemberToken::in)
                        .map(MemberToken::end));
        gauge(
                "impersonator-token",
                cluster.name(),
                () -> secret(cluster, ClusterSpec::impersonatorSecretRef)
                        .flatMap(MemberToken::in)
                        .map(MemberToken::end));
        gauge(
                "member-authority",
                cluster.name(),
                () -> secret(cluster, ClusterSpec::secretRef)
                        .flatMap(secret ->
                                ofData(secret.tree().at("/data/caBundle").asString(""))));
    }

    private Optional<Unstructured> secret(
            Key cluster, Function<ClusterSpec, ClusterSpec.@Nullable SecretReference> reference) {
        return clusters.peek(cluster)
                .filter(Cluster::pushed)
                .flatMap(found -> Optional.ofNullable(reference.apply(found.spec())))
                .flatMap(secret -> templates.peek(ObjectId.of(Kinds.SECRET.gvk(), secret.key())));
    }

    private void gauge(String credential, String cluster, Supplier<Optional<Instant>> end) {
        Gauge.builder(
                        "flotilla.credential.expiry",
                        () -> end.get()
                                .map(time -> (double) time.getEpochSecond())
                                .orElse(Double.POSITIVE_INFINITY))
                .description("When a credential ends, since the Unix epoch")
                .baseUnit("seconds")
                .tags("credential", credential, "cluster", cluster)
                .register(meters);
    }

    /** Of a chain, the first certificate counts. */
    private static Optional<Instant> ofFile(String file) {
        try {
            return certificates(Files.readAllBytes(Path.of(file))).findFirst();
        } catch (IOException | InvalidPathException unreadable) {
            return Optional.empty();
        }
    }

    /** A bundle of authorities serves for as long as any of them does. */
    private static Optional<Instant> ofData(@Nullable String base64) {
        return ends(base64).max(Comparator.naturalOrder());
    }

    private static Stream<Instant> ends(@Nullable String base64) {
        return base64 == null
                ? Stream.empty()
                : certificates(Base64.getMimeDecoder().decode(base64));
    }

    private static Stream<Instant> certificates(byte[] pem) {
        try {
            return CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem)).stream()
                    .map(certificate ->
                            ((X509Certificate) certificate).getNotAfter().toInstant());
        } catch (CertificateException malformed) {
            return Stream.empty();
        }
    }
}
