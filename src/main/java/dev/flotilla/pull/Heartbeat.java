package dev.flotilla.pull;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.member.Observations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides what an agent's Lease tells. Every time here is the hub's own, so the agent's clock does not matter.
 *
 * @param sign changes whenever the agent shows that it lives
 * @param signAt when it last did, or when the hub began to be able to hear it
 * @param contact null unless agent and member are both known to answer
 */
record Heartbeat(
        String sign, Instant signAt, Duration lease, Observations.@Nullable Contact contact, boolean everLost) {
    /** For an agent that has made no Lease yet. */
    static final Duration STARTUP = Duration.ofSeconds(60);

    /** An agent chooses its Lease's duration, but cannot have its death go unnoticed for longer than this. */
    static final Duration LONGEST = Duration.ofMinutes(10);

    /** What the hub has of an agent's Lease. */
    record Lease(String version, long seconds, boolean memberSilent) {
        static final Lease NONE = new Lease("", 0, false);

        static Lease of(ObjectNode object) {
            return new Lease(
                    object.at("/metadata/resourceVersion").asString(""),
                    object.at("/spec/leaseDurationSeconds").asLong(0),
                    object.at("/metadata/annotations").has(Annotations.MEMBER_SILENT));
        }

        Duration duration() {
            return seconds <= 0 ? STARTUP : Collections.min(List.of(Duration.ofSeconds(seconds), LONGEST));
        }
    }

    /** A Lease that was found, and not seen to be renewed, gets its whole time: the hub may have been away. */
    static Heartbeat found(Lease lease, Cluster cluster, Instant now) {
        boolean answers = cluster.ready() && !lease.memberSilent();
        return new Heartbeat(
                signOf(lease, cluster),
                now,
                lease.duration(),
                answers ? new Observations.Contact(now, true) : null,
                false);
    }

    Heartbeat next(Lease seen, Cluster cluster, Instant now) {
        String current = signOf(seen, cluster);
        if (current.equals(sign) || isUnknown(cluster)) {
            boolean late = !now.isBefore(lateAt());
            return new Heartbeat(current, signAt, lease, late ? null : contact, everLost || late);
        }
        if (seen.memberSilent()) {
            return new Heartbeat(current, now, seen.duration(), null, true);
        }
        return new Heartbeat(
                current,
                now,
                seen.duration(),
                contact != null ? contact : new Observations.Contact(now, !everLost),
                everLost);
    }

    /** Agents renew four times in a Lease, so from here one renewal is missing, and the member's reports may be old. */
    Instant lateAt() {
        return signAt.plus(lease.dividedBy(2));
    }

    Instant runsOutAt() {
        return signAt.plus(lease);
    }

    static boolean isUnknown(Cluster cluster) {
        return readiness(cluster).equals(Condition.UNKNOWN);
    }

    /** An agent that returns may report before it renews. */
    private static String signOf(Lease lease, Cluster cluster) {
        return lease.version() + " " + readiness(cluster);
    }

    private static String readiness(Cluster cluster) {
        return Condition.find(cluster.status().conditions(), ClusterStatus.READY)
                .map(Condition::status)
                .orElse("");
    }
}
