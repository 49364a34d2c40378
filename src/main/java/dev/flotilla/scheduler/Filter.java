package dev.flotilla.scheduler;

/** The reasons for which a cluster is no candidate, in the order in which they are tested. */
public enum Filter {
    TERMINATING("being deleted"),
    AFFINITY("outside the cluster affinity"),
    SPREAD_FIELD("without a field that a spread constraint names"),
    EVICTING("evicting this workload"),
    API("not serving the API"),
    TAINT("with an untolerated taint"),
    WORKLOAD_AFFINITY("without the rest of the affinity group"),
    WORKLOAD_ANTI_AFFINITY("holding a member of the anti-affinity group");

    private final String summary;

    Filter(String summary) {
        this.summary = summary;
    }

    /** Completes "3 clusters ...". */
    String summary() {
        return summary;
    }
}
