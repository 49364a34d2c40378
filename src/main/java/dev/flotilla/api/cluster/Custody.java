package dev.flotilla.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What the hub remembers of its deliveries to a member, to compare with what the member remembers. */
@RecordBuilder
public record Custody(
        @JsonPropertyDescription("The UID of the hub's kube-system namespace.")
        String hub,

        @JsonPropertyDescription("Rises after each burst of writes to the member: milliseconds since the Unix epoch.")
        long mark,

        @JsonPropertyDescription("The member's mark, while that is the higher one.")
        long ahead,

        @JsonPropertyDescription(
                "When a recovery was last accepted. Managed copies from before then may be taken over.")
        @Nullable
        Instant accepted)
        implements CustodyBuilder.With {

    public static final Custody NONE = new Custody("", 0, 0, null);

    /** With a mark above both sides' last ones, whatever the clock says. */
    public Custody advanced(Instant now) {
        return new Custody(hub, Math.max(now.toEpochMilli(), Math.max(mark, ahead) + 1), 0, accepted);
    }
}
