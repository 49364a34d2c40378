package dev.flotilla.scheduler;

import dev.flotilla.api.policy.Placement;

/** How replicas are assigned to the selected clusters. */
enum Strategy {
    WHOLE("Whole copies"),
    DUPLICATED("Duplicated"),
    STATIC_WEIGHT("Static weight"),
    DYNAMIC_WEIGHT("Dynamic weight"),
    AGGREGATED("Aggregated");

    private final String title;

    Strategy(String title) {
        this.title = title;
    }

    /** The strategy that the placement asks for, which holds only if the object has replicas to count. */
    static Strategy askedBy(Placement placement) {
        Placement.ReplicaScheduling scheduling = placement.replicaScheduling();
        if (scheduling == null || !placement.divided()) {
            return DUPLICATED;
        }
        if (scheduling.replicaDivisionPreference() == Placement.DivisionPreference.AGGREGATED) {
            return AGGREGATED;
        }
        Placement.WeightPreference weights = scheduling.weightPreference();
        return weights != null && weights.dynamicWeight() != null ? DYNAMIC_WEIGHT : STATIC_WEIGHT;
    }

    boolean followsCapacity() {
        return this == DYNAMIC_WEIGHT || this == AGGREGATED;
    }

    String title() {
        return title;
    }
}
