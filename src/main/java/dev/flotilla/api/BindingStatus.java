package dev.flotilla.api;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@RecordBuilder
public record BindingStatus(
        long schedulerObservedGeneration,
        String schedulerObservingAffinityName,
        @Nullable Instant lastScheduledTime,
        List<Condition> conditions,
        List<MemberStatus> aggregatedStatus)
        implements BindingStatusBuilder.With {

    public static final BindingStatus EMPTY = new BindingStatus(0, "", null, List.of(), List.of());
    public static final String SCHEDULED = "Scheduled";
    public static final String FULLY_APPLIED = "FullyApplied";
    public static final String EVICTION_BLOCKED = "EvictionBlocked";
}
