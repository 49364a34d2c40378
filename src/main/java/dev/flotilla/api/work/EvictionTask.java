package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.policy.PurgeMode;
import io.fabric8.generator.annotation.Required;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A workload on its way out of one cluster. */
@RecordBuilder
public record EvictionTask(
        @JsonPropertyDescription("The cluster being left.") @Required
        String fromCluster,

        @JsonPropertyDescription("When the old copy goes.") @Nullable
        PurgeMode purgeMode,

        @JsonPropertyDescription("The share that the cluster had.") @Nullable
        Integer replicas,

        @JsonPropertyDescription("The cause, as one word for programs.") @Required
        String reason,

        @JsonPropertyDescription("The cause, for people.") String message,

        @JsonPropertyDescription("Who asked for the eviction.") @Required
        String producer,

        @JsonPropertyDescription("How long to wait for a healthy replacement.") @Nullable
        Integer gracePeriodSeconds,

        @JsonPropertyDescription("True keeps the old copy until this is set to false.") @Nullable
        Boolean suppressDeletion,

        @JsonPropertyDescription("Labels for the new copy, taken from the old one's status.")
        Map<String, String> preservedLabelState,

        @JsonPropertyDescription("When the grace period began.") @Nullable
        Instant creationTimestamp,

        @JsonPropertyDescription("Where the workload ran before the eviction.")
        List<String> clustersBeforeFailover)
        implements EvictionTaskBuilder.With {

    public static final String APPLICATION_FAILURE = "ApplicationFailure";

    /** Whether the old copy stays for as long as the task does. */
    public boolean keepsCopy() {
        return purgeMode == null || !purgeMode.direct();
    }
}
