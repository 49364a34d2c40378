package dev.flotilla.gateway;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.gateway.Refusal.Reason;
import dev.flotilla.member.Access;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/**
 * How the gateway reaches a member: as the control plane does, but with the impersonator account's token.
 *
 * @param unreachable what to tell a caller if the member does not answer
 */
record MemberRoute(Access access, Map<String, String> proxyHeaders, String unreachable) {
    /** Refuses with what is missing. */
    static MemberRoute of(Cluster cluster, Function<Key, Optional<Unstructured>> secrets) {
        String unreachable = cluster.pushed()
                ? "the cluster " + cluster.name() + " cannot be reached"
                : "the cluster " + cluster.name()
                        + " is in pull mode and the hub cannot reach it (there is no tunnel through its agent)";
        try {
            return new MemberRoute(access(cluster, secrets), cluster.spec().proxyHeader(), unreachable);
        } catch (IllegalArgumentException missing) {
            throw new Refusal(Reason.UNAVAILABLE, unreachable + ": " + missing.getMessage());
        }
    }

    private static Access access(Cluster cluster, Function<Key, Optional<Unstructured>> secrets) {
        ClusterSpec spec = cluster.spec();
        ClusterSpec.SecretReference impersonator = spec.impersonatorSecretRef();
        if (spec.apiEndpoint().isEmpty() || impersonator == null) {
            throw new IllegalArgumentException("spec.apiEndpoint and spec.impersonatorSecretRef must both be set");
        }
        String token = secrets.apply(impersonator.key())
                .map(secret -> secret.tree().at("/data/token").asString(""))
                .filter(found -> !found.isEmpty())
                .orElseThrow(() -> new IllegalArgumentException(
                        "the Secret " + impersonator.key() + " is missing, or has no token"));
        // A member in pull mode may have given the hub no other Secret.
        ClusterSpec complete = spec.withSecretRef(Objects.requireNonNullElse(spec.secretRef(), impersonator));
        return Access.of(
                new Cluster(cluster.metadata(), complete, cluster.status()),
                key -> secrets.apply(key).map(secret -> withToken(secret, token)));
    }

    private static Unstructured withToken(Unstructured secret, String token) {
        ObjectNode tree = secret.tree();
        tree.withObjectProperty("data").put("token", token);
        return Unstructured.of(tree);
    }

    /** Whether connections that were made by that route serve this one. A new token ends no stream. */
    boolean leadsWhere(MemberRoute other) {
        Access theirs = other.access;
        return proxyHeaders.equals(other.proxyHeaders)
                && access.equals(new Access(
                        theirs.endpoint(),
                        access.token(),
                        theirs.caBundle(),
                        theirs.insecure(),
                        theirs.serverName(),
                        theirs.proxy()));
    }

    /** Leaves out the proxy's headers, which may be its password. */
    @Override
    public String toString() {
        return access.toString();
    }
}
