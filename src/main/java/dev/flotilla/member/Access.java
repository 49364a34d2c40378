package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Unstructured;
import io.fabric8.kubernetes.client.Config;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** How to reach one member. When any of it changes, the connection is made anew. */
public record Access(String endpoint, String token, String caBundle, boolean insecure, String proxyUrl) {
    /** What a Cluster and its Secret say.
     *
     * @throws IllegalArgumentException naming what is missing */
    public static Access of(Cluster cluster, Function<Key, Optional<Unstructured>> secrets) {
        ClusterSpec spec = cluster.spec();
        ClusterSpec.SecretReference reference = spec.secretRef();
        if (spec.apiEndpoint().isEmpty() || reference == null) {
            throw new IllegalArgumentException("spec.apiEndpoint and spec.secretRef must both be set");
        }
        JsonNode data = secrets.apply(reference.key())
                .orElseThrow(() -> new IllegalArgumentException("the Secret " + reference.key() + " does not exist"))
                .tree()
                .path("data");
        String token =
                new String(Base64.getDecoder().decode(data.path("token").asString("")), StandardCharsets.UTF_8).strip();
        // An HTTP client would quote a token that cannot go into a header.
        if (!token.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("the Secret " + reference.key() + " has no usable token");
        }
        String caBundle = data.path("caBundle").asString("");
        if (caBundle.isEmpty() && !spec.insecureSkipTLSVerification()) {
            throw new IllegalArgumentException("the Secret " + reference.key() + " has no caBundle");
        }
        return new Access(spec.apiEndpoint(), token, caBundle, spec.insecureSkipTLSVerification(), spec.proxyURL());
    }

    /** Starts from an empty configuration: any other would lend the member this process's own credentials. */
    public Config toConfig() {
        Config config = Config.empty();
        config.setMasterUrl(endpoint.contains("://") ? endpoint : "https://" + endpoint);
        config.setOauthToken(token);
        config.setTrustCerts(insecure);
        config.setDisableHostnameVerification(insecure);
        if (!insecure) {
            config.setCaCertData(caBundle);
        }
        if (!proxyUrl.isEmpty()) {
            config.setHttpProxy(proxyUrl);
            config.setHttpsProxy(proxyUrl);
        }
        return config;
    }

    @Override
    public String toString() {
        return endpoint;
    }
}
