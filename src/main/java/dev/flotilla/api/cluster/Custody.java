package dev.flotilla.api.cluster;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.json.Json;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the hub remembers of its deliveries to a member, to compare with what the member remembers.
 *
 * @param registration the UID of the Cluster that it was written on, which a copy of that Cluster does not share
 * @param hub the UID of the hub's kube-system namespace
 * @param mark rises after each burst of writes to the member: milliseconds since the Unix epoch
 * @param ahead the member's mark, while that is the higher one
 * @param accepted when a recovery was last accepted; managed copies from before then may be taken over
 */
@RecordBuilder
public record Custody(
        String registration,
        String hub,
        long mark,
        long ahead,
        @Nullable Instant accepted) implements CustodyBuilder.With {
    /** One that is unreadable counts as forgotten, which can only hold the member. */
    public static Custody on(Meta cluster) {
        var none = new Custody(cluster.uid(), "", 0, 0, null);
        String text = cluster.annotation(Annotations.CUSTODY);
        try {
            Custody found = text.isEmpty() ? none : Json.read(Json.parse(text), Custody.class);
            return found.registration().equals(cluster.uid()) ? found : none;
        } catch (RuntimeException edited) {
            return none;
        }
    }

    public Meta writtenOn(Meta cluster) {
        return equals(on(cluster)) ? cluster : cluster.withAnnotation(Annotations.CUSTODY, Json.text(this));
    }

    /** With a mark above both sides' last ones, whatever the clock says. */
    public Custody advanced(Instant now) {
        return new Custody(registration, hub, Math.max(now.toEpochMilli(), Math.max(mark, ahead) + 1), 0, accepted);
    }
}
