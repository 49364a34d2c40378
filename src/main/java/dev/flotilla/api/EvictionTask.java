package dev.flotilla.api;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A workload on its way out of one cluster. */
@RecordBuilder
public record EvictionTask(
        String fromCluster,
        @Nullable PurgeMode purgeMode,
        @Nullable Integer replicas,
        String reason,
        String message,
        String producer,
        @Nullable Integer gracePeriodSeconds,
        @Nullable Boolean suppressDeletion,
        Map<String, String> preservedLabelState,
        @Nullable Instant creationTimestamp,
        List<String> clustersBeforeFailover)
        implements EvictionTaskBuilder.With {

    /** Whether the old copy stays for as long as the task does. */
    public boolean keepsCopy() {
        return purgeMode == null || !purgeMode.direct();
    }
}
