package dev.flotilla.member;

import dev.flotilla.api.cluster.ClusterDescription;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Proxy;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.node.ObjectNode;

/**
 * What is to be registered. Empty descriptions leave those of an already registered cluster as they are.
 *
 * @param connection gives the address, authority, server name and proxy that the hub will use; its user stays here
 */
public record RegistrationRequest(
        String name,
        Config connection,
        String provider,
        String region,
        List<String> zones,
        Map<String, String> labels) {

    /** The Cluster's new fields, which serve both as an object to create and as a merge patch. */
    ObjectNode cluster(String id) {
        ObjectNode cluster = new ClusterDescription(provider, region, zones, labels).toCluster(name);
        cluster.withObject("/metadata/annotations").put(Annotations.MEMBER_UID, id);
        ObjectNode spec = cluster.withObjectProperty("spec")
                .put("id", id)
                .put("syncMode", ClusterSpec.PUSH)
                .put("apiEndpoint", endpoint())
                .put("insecureSkipTLSVerification", connection.isTrustCerts() ? Boolean.TRUE : null)
                .put("proxyURL", Proxy.of(connection).map(Proxy::url).orElse(null));
        var objects = new RegistrationObjects(name);
        spec.set("secretRef", Json.tree(objects.hubSecret()));
        spec.set("impersonatorSecretRef", Json.tree(objects.hubImpersonatorSecret()));
        return cluster;
    }

    String endpoint() {
        return connection.getMasterUrl().replaceFirst("/+$", "");
    }

    /** What the hub's Secret holds beside the token, in base64. */
    ObjectNode accessData() {
        ObjectNode data = Json.object()
                .put("caBundle", authorityData())
                .put(Access.SERVER_NAME, base64(Objects.toString(connection.getTlsServerName(), "")))
                .put(
                        Access.PROXY_CREDENTIALS,
                        base64(Proxy.of(connection).map(Proxy::credentials).orElse("")));
        return data.removeIf(value -> value.asString().isEmpty());
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    /** The member's certificate authority in base64; empty if its certificate is not to be checked. */
    private String authorityData() {
        if (connection.getCaCertData() != null) {
            return connection.getCaCertData();
        }
        if (connection.getCaCertFile() != null) {
            try {
                return Base64.getEncoder().encodeToString(Files.readAllBytes(Path.of(connection.getCaCertFile())));
            } catch (IOException failure) {
                throw new UncheckedIOException(
                        "cannot read the certificate authority " + connection.getCaCertFile(), failure);
            }
        }
        if (connection.isTrustCerts()) {
            return "";
        }
        throw new IllegalArgumentException("the kubeconfig of " + name
                + " names no certificate authority, so the hub could not verify it; add certificate-authority to it");
    }

    /** Leaves the connection out, since it holds credentials. */
    @Override
    public String toString() {
        return name + " at " + endpoint();
    }
}
