package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.client.Proxy;
import dev.flotilla.kube.client.ServerName;
import io.fabric8.kubernetes.client.Config;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How to reach one member. When any of it changes, the connection is made anew.
 *
 * @param serverName what its certificate must say; empty if that is the endpoint's host
 */
public record Access(
        String endpoint,
        String token,
        String caBundle,
        boolean insecure,
        String serverName,
        @Nullable Proxy proxy) {
    /** Keys of the Secret. A Cluster has no field for the one, and too many readers for the other. */
    static final String SERVER_NAME = "tlsServerName";

    static final String PROXY_CREDENTIALS = "proxyCredentials";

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
        String token = text(data, "token");
        // An HTTP client would quote a token that cannot go into a header.
        if (!token.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("the Secret " + reference.key() + " has no usable token");
        }
        String caBundle = data.path("caBundle").asString("");
        if (caBundle.isEmpty() && !spec.insecureSkipTLSVerification()) {
            throw new IllegalArgumentException("the Secret " + reference.key() + " has no caBundle");
        }
        String serverName = text(data, SERVER_NAME);
        if (!serverName.isEmpty()) {
            ServerName.check(SERVER_NAME + " in the Secret " + reference.key(), serverName);
        }
        Proxy proxy = spec.proxyURL().isEmpty() ? null : Proxy.parse("spec.proxyURL", spec.proxyURL());
        if (proxy != null && data.has(PROXY_CREDENTIALS)) {
            proxy = proxy.withCredentials(text(data, PROXY_CREDENTIALS));
        }
        return new Access(spec.apiEndpoint(), token, caBundle, spec.insecureSkipTLSVerification(), serverName, proxy);
    }

    private static String text(JsonNode data, String key) {
        return new String(Base64.getDecoder().decode(data.path(key).asString("")), StandardCharsets.UTF_8).strip();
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
        config.setTlsServerName(serverName);
        if (proxy != null) {
            proxy.applyTo(config);
        }
        return config;
    }

    @Override
    public String toString() {
        return endpoint;
    }
}
