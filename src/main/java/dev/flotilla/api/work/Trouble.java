package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Some pods of a copy that do not run, all for one reason. */
@RecordBuilder
public record Trouble(
        @JsonPropertyDescription("The pods' own reason, such as Unschedulable, ImagePullBackOff or CrashLoopBackOff.")
        String reason,

        @JsonPropertyDescription("How many pods give it.") int pods,

        @JsonPropertyDescription("Since when none of them has been running.") @Nullable
        Instant since,

        @JsonPropertyDescription("What the member first said of one of them.")
        String message,

        @JsonPropertyDescription(
                "For Unschedulable: by how many replicas the copy can shrink before it loses a pod that has a node.")
        int spare)
        implements TroubleBuilder.With {

    public static final String UNSCHEDULABLE = "Unschedulable";
}
