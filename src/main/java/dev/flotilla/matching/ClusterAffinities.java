package dev.flotilla.matching;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.policy.ClusterSelection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether a cluster is among those that an affinity, a static weight or an override rule names. */
public final class ClusterAffinities {
    private ClusterAffinities() {}

    /** An absent selection matches every cluster. */
    public static boolean matches(@Nullable ClusterSelection selection, Cluster cluster) {
        return selection == null
                || (listed(selection, cluster)
                        && !selection.exclude().contains(cluster.name())
                        && LabelSelectors.matches(
                                selection.labelSelector(), cluster.metadata().labels())
                        && unmetField(selection, cluster) == null);
    }

    /** Why the cluster does not match; empty if it does. */
    public static Optional<String> objection(ClusterSelection selection, Cluster cluster) {
        if (selection.exclude().contains(cluster.name())) {
            return Optional.of("it is listed in exclude");
        }
        if (!listed(selection, cluster)) {
            return Optional.of("it is not listed in clusterNames");
        }
        LabelSelector selector = selection.labelSelector();
        List<String> unmet = selector == null
                ? List.of()
                : LabelSelectors.unmet(selector, cluster.metadata().labels());
        if (!unmet.isEmpty()) {
            return Optional.of("its labels do not satisfy " + String.join(", ", unmet));
        }
        return Optional.ofNullable(unmetField(selection, cluster))
                .map(field -> "it does not satisfy " + LabelSelectors.describe(field));
    }

    private static boolean listed(ClusterSelection selection, Cluster cluster) {
        return selection.clusterNames().isEmpty() || selection.clusterNames().contains(cluster.name());
    }

    private static @Nullable Requirement unmetField(ClusterSelection selection, Cluster cluster) {
        ClusterSelection.FieldSelector selector = selection.fieldSelector();
        if (selector != null) {
            for (Requirement requirement : selector.matchExpressions()) {
                if (!LabelSelectors.holds(requirement, field(cluster.spec(), requirement.key()))) {
                    return requirement;
                }
            }
        }
        return null;
    }

    private static List<String> field(ClusterSpec spec, String key) {
        return switch (key) {
            case "provider" -> spec.provider().isEmpty() ? List.of() : List.of(spec.provider());
            case "region" -> spec.region().isEmpty() ? List.of() : List.of(spec.region());
            case "zone" -> spec.allZones();
            default -> List.of();
        };
    }
}
