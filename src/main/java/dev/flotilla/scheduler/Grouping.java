package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.Placement.SpreadConstraint;
import dev.flotilla.api.policy.Placement.SpreadField;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One spread constraint's way of grouping clusters. */
record Grouping(SpreadConstraint bounds) {
    /** Every constraint of a placement but the one on clusters. */
    static List<Grouping> of(Placement placement) {
        return placement.spreadConstraints().stream()
                .filter(constraint -> constraint.spreadByField() != SpreadField.CLUSTER)
                .map(Grouping::new)
                .toList();
    }

    /** Those that a cluster can stand for. One in several zones counts for one of them, since its pods may all be there. */
    List<String> groupsOf(Cluster cluster) {
        SpreadField field = bounds.spreadByField();
        if (field == null) {
            return Stream.ofNullable(cluster.metadata().labels().get(bounds.spreadByLabel()))
                    .toList();
        }
        if (field == SpreadField.ZONE) {
            return cluster.spec().allZones();
        }
        String group = field == SpreadField.REGION
                ? cluster.spec().region()
                : cluster.spec().provider();
        return group.isEmpty() ? List.of() : List.of(group);
    }

    String name() {
        SpreadField field = bounds.spreadByField();
        return field == null ? "label " + bounds.spreadByLabel() : field.name().toLowerCase(Locale.ROOT);
    }

    int fewest() {
        return bounds.minGroups();
    }

    int most() {
        return Spread.most(bounds);
    }
}
