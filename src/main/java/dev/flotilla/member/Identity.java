package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Decides whether the server that a Cluster leads to is the member that it stands for. */
final class Identity {
    static final String MISMATCH = "ClusterIdentityMismatch";

    private static final Comparator<Cluster> SENIORITY = Comparator.comparing((Cluster cluster) ->
                    Objects.requireNonNullElse(cluster.metadata().creationTimestamp(), Instant.MAX))
            .thenComparing(Cluster::name);

    private Identity() {}

    /**
     * Why nothing may be sent there.
     *
     * @param seen the UID of its {@code kube-system} namespace; empty if we may not read that
     * @param claimants the Clusters that remember that UID
     */
    static Optional<String> objection(Cluster cluster, String seen, List<Cluster> claimants) {
        String remembered = cluster.metadata().annotation(Annotations.MEMBER_UID);
        if (!remembered.isEmpty() && !remembered.equals(seen)) {
            return Optional.of(
                    seen.isEmpty()
                            ? "The member cannot be identified: its kube-system namespace may not be read."
                            : "The server is another cluster than the one that joined. Correct spec.apiEndpoint or, if the member was rebuilt, run `flotilla join --rebuilt`.");
        }
        return seniorOf(cluster, claimants)
                .or(() -> Optional.of(cluster.metadata().annotation(Annotations.DUPLICATE_OF))
                        .filter(other -> !other.isEmpty()))
                .map(other -> "The member is registered already, as " + other + ". Delete one of the two Clusters.");
    }

    /** The Cluster that has a better claim to the same member, if any. */
    static Optional<String> seniorOf(Cluster cluster, List<Cluster> claimants) {
        boolean identified =
                !cluster.metadata().annotation(Annotations.MEMBER_UID).isEmpty();
        return claimants.stream()
                .filter(other ->
                        !other.name().equals(cluster.name()) && (!identified || SENIORITY.compare(other, cluster) < 0))
                .findFirst()
                .map(Cluster::name);
    }
}
