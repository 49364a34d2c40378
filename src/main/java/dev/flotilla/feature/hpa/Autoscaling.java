package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.autoscaling.HpaMetrics;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Listing;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;

/** Decides a FederatedHPA's replicas, and the conditions that say why. */
final class Autoscaling {
    static final String ABLE = "AbleToScale";
    static final String ACTIVE = "ScalingActive";
    static final String LIMITED = "ScalingLimited";
    static final String COMPLETE = "MetricsComplete";

    private static final int MOST_GAPS_TOLD = 5;

    /** {@code history} has the recommendation, and the change. */
    record Outcome(
            int replicas,
            String cause,
            List<Condition> conditions,
            List<HpaMetrics.Observed> observed,
            History history) {}

    private final FederatedHpa autoscaler;
    private final List<Measure> measures;
    private final Behavior behavior;
    private final Instant now;

    /** Throws {@link IllegalArgumentException} naming the field that is wrong. */
    Autoscaling(FederatedHpa autoscaler, Instant now) {
        Measure.requireSegment(autoscaler.spec().scaleTargetRef().name(), "spec.scaleTargetRef.name");
        this.autoscaler = autoscaler;
        this.measures = Measure.of(Measure.wantedBy(autoscaler.spec()));
        this.behavior = Behavior.of(autoscaler.spec().behavior());
        this.now = now;
    }

    /**
     * Decides.
     *
     * @param copies how many pods each replica makes
     * @param readings one for each cluster that is to have a copy
     */
    Outcome decide(int current, int copies, SortedMap<String, Reading> readings, History history) {
        if (current == 0) {
            return new Outcome(
                    0,
                    "",
                    List.of(condition(
                            ACTIVE, false, "ScalingDisabled", "The target has no replicas, which turns scaling off.")),
                    List.of(),
                    history);
        }
        boolean sums =
                autoscaler.metadata().annotation(Annotations.EXTERNAL_METRICS).equals("sum");
        Advice advice = Advice.of(measures, readings, new Recommender(current, copies, behavior.tolerance()), sums);
        // What is not known may be where the load is.
        int recommended = advice.gaps().isEmpty()
                ? advice.replicas().orElse(current)
                : Math.max(current, advice.replicas().orElse(current));
        int stable = behavior.stabilised(current, recommended, history, now);
        int paced = behavior.paced(current, stable, history, now);
        int least = Objects.requireNonNullElse(autoscaler.spec().minReplicas(), 1);
        int replicas = Math.min(autoscaler.spec().maxReplicas(), Math.max(least, paced));
        String cause = replicas == paced || Integer.signum(paced - current) == Integer.signum(replicas - current)
                ? advice.metric() + " is " + (replicas > current ? "above" : "below") + " its target"
                : "it was outside minReplicas and maxReplicas";
        List<Condition> conditions = List.of(
                able(current, recommended, stable, replicas),
                active(advice, readings.isEmpty()),
                limited(stable, paced, replicas),
                complete(advice));
        return new Outcome(
                replicas,
                cause,
                conditions,
                advice.observed(),
                history.recommending(recommended, now, behavior.memory())
                        .changing(replicas - current, now, behavior.memory()));
    }

    private Condition able(int current, int recommended, int stable, int replicas) {
        if (replicas != current) {
            return condition(ABLE, true, "SucceededRescale", "The target was scaled to " + replicas + ".");
        }
        if (stable == recommended) {
            return condition(ABLE, true, "ReadyForNewScale", "No earlier recommendation holds it back.");
        }
        return condition(
                ABLE,
                true,
                recommended < stable ? "ScaleDownStabilized" : "ScaleUpStabilized",
                "The recommendation has yet to hold for the stabilization window.");
    }

    private Condition active(Advice advice, boolean unplaced) {
        if (advice.replicas().isPresent()) {
            return condition(ACTIVE, true, "ValidMetricFound", "The replicas follow " + advice.metric() + ".");
        }
        return unplaced
                ? condition(ACTIVE, false, "TargetNotPlaced", "The target is placed in no cluster.")
                : condition(ACTIVE, false, "FailedGetMetrics", "No metric could be worked out; see " + COMPLETE + ".");
    }

    private Condition limited(int stable, int paced, int replicas) {
        if (replicas != paced) {
            return replicas < paced
                    ? condition(LIMITED, true, "TooManyReplicas", "More than maxReplicas are called for.")
                    : condition(LIMITED, true, "TooFewReplicas", "Fewer than minReplicas are called for.");
        }
        return paced == stable
                ? condition(LIMITED, false, "DesiredWithinRange", "No limit holds it back.")
                : condition(
                        LIMITED,
                        true,
                        stable > paced ? "ScaleUpLimit" : "ScaleDownLimit",
                        "The policies of its behavior allow no more for now.");
    }

    private Condition complete(Advice advice) {
        if (advice.gaps().isEmpty()) {
            return condition(COMPLETE, true, "AllRead", "Every metric was read in every member.");
        }
        String told = Listing.CLAUSES.uncounted(advice.gaps(), MOST_GAPS_TOLD, gap -> gap);
        return condition(
                COMPLETE, false, "Unreadable", "It does not scale down while these cannot be read: " + told + ".");
    }

    private Condition condition(String type, boolean holds, String reason, String message) {
        return Condition.of(type, holds, reason, message, now);
    }
}
