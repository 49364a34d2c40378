package dev.flotilla.api;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Objects;

/** A member cluster. */
@RecordBuilder
public record Cluster(Meta metadata, ClusterSpec spec, ClusterStatus status) implements ApiObject, ClusterBuilder.With {
    public Cluster {
        status = Objects.requireNonNullElse(status, ClusterStatus.EMPTY);
    }

    public boolean ready() {
        return Condition.holds(status.conditions(), ClusterStatus.READY);
    }

    /** Whether the hub writes to it. A pull-mode cluster is served by an agent of its own. */
    public boolean pushed() {
        return !spec.syncMode().equals(ClusterSpec.PULL);
    }
}
