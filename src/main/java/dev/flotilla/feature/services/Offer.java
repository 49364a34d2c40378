package dev.flotilla.feature.services;

import dev.flotilla.api.query.Slice;
import java.util.List;
import java.util.SortedMap;

/**
 * What one cluster provides of a Service.
 *
 * @param doubt why its endpoints are not known; empty if they are. Those that were sent on then stay as they are.
 */
record Offer(List<Slice> slices, String doubt) {
    static final Offer NOTHING = of(List.of());

    /** As after every start. A member that stays like this turns not Ready, or fails with a reason. */
    static final Offer AWAITED = unknown("they have yet to be listed");

    static Offer of(List<Slice> slices) {
        return new Offer(slices, "");
    }

    static Offer unknown(String doubt) {
        return new Offer(List.of(), doubt);
    }

    boolean known() {
        return doubt.isEmpty();
    }

    boolean isPassing() {
        return equals(AWAITED);
    }

    /** Each cluster whose endpoints are not known, and why. */
    static List<String> doubts(SortedMap<String, Offer> offers) {
        return offers.entrySet().stream()
                .filter(offer -> !offer.getValue().known())
                .map(offer -> "the endpoints of " + offer.getKey() + " are not known: "
                        + offer.getValue().doubt())
                .toList();
    }
}
