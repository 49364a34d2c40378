package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Condition;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@RecordBuilder
public record BindingStatus(
        @JsonPropertyDescription("The latest generation that the scheduler has dealt with.")
        long schedulerObservedGeneration,

        @JsonPropertyDescription("The entry of clusterAffinities in use.")
        String schedulerObservingAffinityName,

        @JsonPropertyDescription("When the binding was last placed.") @Nullable
        Instant lastScheduledTime,

        @JsonPropertyDescription(
                "Scheduled says whether clusters were found; FullyApplied, whether all of them have a copy.")
        List<Condition> conditions,

        @JsonPropertyDescription("What each cluster reports.")
        List<MemberStatus> aggregatedStatus)
        implements BindingStatusBuilder.With {

    public static final BindingStatus EMPTY = new BindingStatus(0, "", null, List.of(), List.of());
    public static final String SCHEDULED = "Scheduled";
    public static final String FULLY_APPLIED = "FullyApplied";
    public static final String EVICTION_BLOCKED = "EvictionBlocked";

    /** Flotilla's own: how far the return to a preferred cluster has come. Absent while there is none to make. */
    public static final String FAILED_BACK = "FailedBack";

    /** Present, and False, while a rebalance policy has replicas to move that a member cannot schedule. */
    public static final String RELIEVED = "Relieved";

    /** Flotilla's own: which of the hub's limits a Work passes. */
    public static final String WORK_TOO_LARGE = "WorkTooLarge";

    /** Flotilla's own: why a Work cannot be rendered, or what else the hub refuses it for. */
    public static final String WORK_REFUSED = "WorkRefused";

    /** Flotilla's own: why the binding cannot follow its template or its policy. */
    public static final String UPDATE_REFUSED = "UpdateRefused";

    /** Flotilla's own: what a move waits for. */
    public static final String MOVE_WAITING = "MoveWaiting";

    /** Flotilla's own: how far a staged rollout has come. */
    public static final String ROLLED_OUT = "RolledOut";

    /** Its reason while a deletion budget holds a copy. */
    public static final String DELETION_HELD = "DeletionHeld";
}
