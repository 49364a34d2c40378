package dev.flotilla.recovery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Custody;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Whether a member may be written to, and whose its managed copies are. It follows from both sides' records alone. */
public record Verdict(Cluster cluster, Receipts receipts, Hold hold) {

    public enum Hold {
        NONE,
        /** The member has had deliveries that this hub has forgotten. */
        RESTORED,
        /** The member runs what another hub has delivered under this name. */
        NEW_HUB
    }

    /** What may be done about a copy that is not its Work's own. */
    public enum Title {
        /** Its Work is lost, and an operator has said that this hub succeeds it, or is yet to be asked. */
        INHERITED,
        /** It is another hub's, which no conflict resolution overrules. */
        FOREIGN,
        UNKNOWN
    }

    /** @param allUnknown whether the member has copies under this name, and this hub none of their templates */
    static Verdict of(Cluster cluster, Receipts receipts, BooleanSupplier allUnknown) {
        Optional<Receipts.Receipt> ours = receipts.of(cluster);
        long mark = cluster.custody().mark();
        if (ours.filter(receipt -> receipt.mark() > mark).isPresent()) {
            return new Verdict(cluster, receipts, Hold.RESTORED);
        }
        boolean newHub = ours.isEmpty()
                && mark == 0
                && receipts.foreignTo(cluster).stream()
                        .anyMatch(other -> other.cluster().equals(cluster.name()))
                && allUnknown.getAsBoolean();
        return new Verdict(cluster, receipts, newHub ? Hold.NEW_HUB : Hold.NONE);
    }

    public boolean held() {
        return hold != Hold.NONE;
    }

    /** With {@code overwrites}, the Work asks to overwrite whatever has its object's name. */
    public Title titleTo(Meta copy, boolean overwrites) {
        String deliveredAs = Names.clusterOf(copy.annotation(Annotations.WORK_NAMESPACE));
        if (!copy.label(Labels.MANAGED).equals("true") || deliveredAs.isEmpty()) {
            return Title.UNKNOWN;
        }
        Instant accepted = cluster.custody().accepted();
        Instant created = copy.creationTimestamp();
        boolean covered = held() || (accepted != null && created != null && !created.isAfter(accepted));
        if (covered && (overwrites || deliveredAs.equals(cluster.name()))) {
            return Title.INHERITED;
        }
        return receipts.foreignTo(cluster).stream()
                        .anyMatch(other -> other.cluster().equals(deliveredAs))
                ? Title.FOREIGN
                : Title.UNKNOWN;
    }

    /** Whether an acceptance has yet to reach the member. */
    boolean owesReceipt() {
        return !held()
                && cluster.custody().accepted() != null
                && receipts.of(cluster)
                        .filter(receipt -> receipt.mark() == cluster.custody().mark())
                        .isEmpty();
    }

    /** The Cluster's custody, with how far the member is ahead. */
    Custody custody() {
        return cluster.custody()
                .withAhead(
                        hold == Hold.RESTORED
                                ? receipts.of(cluster).orElseThrow().mark()
                                : 0);
    }

    /** The Cluster's status, saying so if it is held. */
    ClusterStatus status(Instant now) {
        ClusterStatus status = cluster.status();
        long ahead = custody().ahead();
        String advice =
                " Nothing is written to it until `flotilla recovery accept`; `flotilla recovery status` shows what would be.";
        return status.withConditions(
                switch (hold) {
                    case NONE -> Condition.without(status.conditions(), ClusterStatus.DELIVERY_HELD);
                    case RESTORED ->
                        Condition.of(
                                        ClusterStatus.DELIVERY_HELD,
                                        true,
                                        "HubRestored",
                                        "The member had deliveries until "
                                                + Instant.ofEpochMilli(ahead).truncatedTo(ChronoUnit.SECONDS)
                                                + " that this hub does not know of." + advice,
                                        now)
                                .setIn(status.conditions());
                    case NEW_HUB ->
                        Condition.of(
                                        ClusterStatus.DELIVERY_HELD,
                                        true,
                                        "NewHub",
                                        "The member runs what another hub has delivered under this name." + advice,
                                        now)
                                .setIn(status.conditions());
                });
    }
}
