package dev.flotilla.enrolment;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Meta;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** What is to become of one agent's rights. */
enum Standing {
    /** Its invitation is still open. */
    INVITED,
    /** Its invitation has been spent. It keeps its rights for as long as the Cluster exists, a drain included. */
    ENROLLED,
    /** Its invitation ran out unused. */
    EXPIRED,
    /** The same, and the Cluster goes too: the invitation made it, and no member ever stood behind it. */
    ABANDONED,
    /** Its Cluster is gone, or someone has deleted the anchor. */
    REVOKED;

    /** Each argument is null if the hub does not have it. */
    static Standing of(
            AgentAccount account,
            @Nullable Meta anchor,
            @Nullable Cluster cluster,
            @Nullable Meta invitation,
            Instant now) {
        if (anchor == null
                || anchor.terminating()
                || cluster == null
                || !cluster.metadata().uid().equals(anchor.annotation(Grant.CLUSTER_UID))) {
            return REVOKED;
        }
        if (invitation == null) {
            return ENROLLED;
        }
        if (now.isBefore(endOf(invitation))) {
            return INVITED;
        }
        return isVacant(cluster) && cluster.metadata().annotation(Grant.INVITED).equals(account.name())
                ? ABANDONED
                : EXPIRED;
    }

    /** An invitation whose date cannot be read is over. */
    static Instant endOf(Meta invitation) {
        try {
            return Instant.parse(invitation.annotation(Grant.EXPIRES));
        } catch (DateTimeParseException malformed) {
            return Instant.EPOCH;
        }
    }

    static boolean isVacant(Cluster cluster) {
        return !cluster.pushed()
                && cluster.spec().id().isEmpty()
                && cluster.metadata().annotation(Annotations.MEMBER_UID).isEmpty();
    }

    boolean keepsRights() {
        return this == INVITED || this == ENROLLED;
    }
}
