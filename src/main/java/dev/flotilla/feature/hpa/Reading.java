package dev.flotilla.feature.hpa;

import dev.flotilla.api.query.MetricsReport;
import org.jspecify.annotations.Nullable;

/** What one member said of a workload's metrics, or else why it said nothing. */
record Reading(@Nullable MetricsReport report, String problem) {
    /** As after a start, or in a cluster that is new to the workload. */
    static final Reading AWAITED = failed("its first reading is awaited");

    static Reading of(MetricsReport report) {
        return new Reading(report, "");
    }

    static Reading failed(String problem) {
        return new Reading(null, problem);
    }
}
