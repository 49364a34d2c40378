package dev.flotilla.scheduler;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The reasons behind a {@link Decision}.
 *
 * @param trigger why scheduling ran, or that it did not
 * @param affinityTerm the term of {@code clusterAffinities} that {@code clusters} speaks of; empty if there is none
 * @param failedTerms each term that was tried in vain, with the reason
 * @param clusters every cluster of the fleet, in name order
 */
public record Account(
        String trigger, String strategy, String affinityTerm, List<String> failedTerms, List<Entry> clusters) {
    public enum Verdict {
        /** It is in the binding's clusters. */
        CHOSEN,
        /** It passes the filters, but got nothing. */
        PASSED_OVER,
        /** It fails a filter. */
        REJECTED
    }

    /** One cluster: the filter that rejected it, or its share and the arithmetic. */
    public record Entry(
            String cluster, Verdict verdict, @Nullable Filter filter, int replicas, String detail) {}
}
