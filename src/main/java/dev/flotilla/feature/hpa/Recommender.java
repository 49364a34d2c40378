package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.HpaMetrics;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.query.MetricsReport;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;

/** Kubernetes' replica calculation for one metric, over the sums of all members. */
final class Recommender {
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    /** The replicas that a metric asks for, and how it stands. */
    record Proposal(int replicas, HpaMetrics.Reading current) {}

    /** How far from its target a metric may be, as a share of it, before anything is done. */
    record Tolerance(BigDecimal up, BigDecimal down) {}

    /** A fraction, so that ten pods at 110% are exactly eleven. */
    private record Ratio(BigDecimal usage, BigDecimal target) {
        int direction() {
            return usage.compareTo(target);
        }

        boolean isWithin(Tolerance tolerance) {
            return usage.subtract(target)
                            .abs()
                            .compareTo(target.multiply(direction() > 0 ? tolerance.up() : tolerance.down()))
                    <= 0;
        }
    }

    private final int current;
    private final int copies;
    private final Tolerance tolerance;

    /** @param copies how many pods each of the template's replicas makes */
    Recommender(int current, int copies, Tolerance tolerance) {
        this.current = current;
        this.copies = copies;
        this.tolerance = tolerance;
    }

    /** Empty if no ready pod has a value. */
    Optional<Proposal> ofPods(Measure measure, MetricsReport.Sample sample) {
        MetricsReport.Group counted = sample.measured();
        BigDecimal usage = Quantities.amount(sample.value());
        boolean relative = measure.goal() == Measure.Goal.UTILIZATION;
        if (counted.pods() <= 0
                || (relative && Quantities.amount(counted.requests()).signum() <= 0)) {
            return Optional.empty();
        }
        Ratio first = ratio(measure, usage, counted);
        var reading =
                new HpaMetrics.Reading(null, average(usage, counted.pods()), relative ? bounded(first.usage()) : null);
        // Pods without a usable value are taken to be idle on the way up, and busy on the way down.
        if (first.direction() > 0) {
            counted = counted.plus(sample.missing()).plus(sample.unready());
        } else if (first.direction() < 0) {
            counted = counted.plus(sample.missing());
            usage = usage.add(
                    relative
                            ? Quantities.amount(sample.missing().requests())
                                    .multiply(measure.target().max(HUNDRED))
                                    .movePointLeft(2)
                            : measure.target()
                                    .multiply(
                                            BigDecimal.valueOf(sample.missing().pods())));
        }
        Ratio cautious = ratio(measure, usage, counted);
        return Optional.of(new Proposal(
                cautious.direction() == first.direction() ? scaled(cautious, counted.pods()) : current, reading));
    }

    /** For an object's metric or an external one. */
    Proposal ofWhole(Measure measure, BigDecimal value, int pods, int readyPods) {
        if (measure.goal() == Measure.Goal.VALUE) {
            return new Proposal(
                    scaled(new Ratio(value, measure.target()), readyPods),
                    new HpaMetrics.Reading(Quantities.of(value, false), null, null));
        }
        int sharing = Math.max(1, pods);
        var ratio = new Ratio(value, measure.target().multiply(BigDecimal.valueOf(sharing)));
        return new Proposal(
                ratio.isWithin(tolerance) ? current : times(ratio, sharing),
                new HpaMetrics.Reading(null, average(value, sharing), null));
    }

    /** The pods may be fewer than the replicas while some wait for room, and more in a move. Neither turns the answer round. */
    private int scaled(Ratio ratio, int pods) {
        if (ratio.isWithin(tolerance)) {
            return current;
        }
        return ratio.direction() > 0 ? Math.max(current, times(ratio, pods)) : Math.min(current, times(ratio, pods));
    }

    private int times(Ratio ratio, int pods) {
        return bounded(ratio.usage()
                .multiply(BigDecimal.valueOf(pods))
                .divide(ratio.target().multiply(BigDecimal.valueOf(copies)), 0, RoundingMode.CEILING));
    }

    /** Utilisation is in whole percent, as in Kubernetes. */
    private static Ratio ratio(Measure measure, BigDecimal usage, MetricsReport.Group group) {
        return measure.goal() == Measure.Goal.UTILIZATION
                ? new Ratio(
                        usage.multiply(HUNDRED).divide(Quantities.amount(group.requests()), 0, RoundingMode.DOWN),
                        measure.target())
                : new Ratio(usage, measure.target().multiply(BigDecimal.valueOf(group.pods())));
    }

    private static Quantity average(BigDecimal sum, int pods) {
        return Quantities.of(sum.divide(BigDecimal.valueOf(pods), 3, RoundingMode.DOWN), false);
    }

    private static int bounded(BigDecimal number) {
        return number.max(BigDecimal.ZERO)
                .min(BigDecimal.valueOf(Integer.MAX_VALUE))
                .intValue();
    }
}
