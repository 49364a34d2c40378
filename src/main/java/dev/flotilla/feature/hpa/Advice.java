package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.HpaMetrics;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.query.MetricsReport;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What all the metrics of a FederatedHPA ask for, over the members that could be read.
 *
 * @param replicas the most that any asks for; empty if none could be worked out
 * @param gaps what could not be read, and why
 */
record Advice(OptionalInt replicas, String metric, List<HpaMetrics.Observed> observed, List<String> gaps) {

    /** @param sumsExternal whether each member has a value of its own for an external metric, and not a view of one value */
    static Advice of(
            List<Measure> measures,
            SortedMap<String, Reading> readings,
            Recommender recommender,
            boolean sumsExternal) {
        var gaps = new ArrayList<String>();
        var reports = new TreeMap<String, MetricsReport>();
        readings.forEach((cluster, reading) -> {
            MetricsReport report = reading.report();
            if (report != null && report.samples().size() == measures.size()) {
                reports.put(cluster, report);
            } else {
                gaps.add(cluster + ": " + (report == null ? reading.problem() : "its answer is malformed"));
            }
        });
        var observed = new ArrayList<HpaMetrics.Observed>();
        int most = -1;
        String deciding = "";
        for (int index = 0; index < measures.size() && !reports.isEmpty(); index++) {
            Measure measure = measures.get(index);
            Recommender.Proposal proposal = propose(measure, index, reports, recommender, sumsExternal, gaps)
                    .orElse(null);
            if (proposal != null) {
                observed.add(measure.observed(proposal.current()));
                deciding = proposal.replicas() > most ? measure.name() : deciding;
                most = Math.max(most, proposal.replicas());
            }
        }
        return new Advice(most < 0 ? OptionalInt.empty() : OptionalInt.of(most), deciding, observed, gaps);
    }

    private static Optional<Recommender.Proposal> propose(
            Measure measure,
            int index,
            Map<String, MetricsReport> reports,
            Recommender recommender,
            boolean sumsExternal,
            List<String> gaps) {
        var samples = new ArrayList<MetricsReport.Sample>();
        reports.forEach((cluster, report) -> {
            MetricsReport.Sample sample = report.samples().get(index);
            if (!sample.problem().isEmpty()) {
                gaps.add(cluster + ": " + measure.name() + ": " + sample.problem());
            } else if (sample.measured().pods() == 0 && sample.missing().pods() > 0) {
                // A metrics server that has lost its nodes answers with an empty list.
                gaps.add(cluster + ": " + measure.name() + ": none of its pods has a value");
                samples.add(sample);
            } else {
                samples.add(sample);
            }
        });
        if (samples.isEmpty()) {
            return Optional.empty();
        }
        if (measure.ofPods()) {
            Optional<Recommender.Proposal> proposal = recommender.ofPods(
                    measure, samples.stream().reduce(Advice::sum).orElseThrow());
            if (proposal.isEmpty()) {
                gaps.add(measure.name() + ": no ready pod has a value");
            }
            return proposal;
        }
        BigDecimal value = samples.stream()
                .map(sample -> Quantities.amount(sample.value()))
                .reduce(
                        measure.source() == Measure.Source.EXTERNAL && !sumsExternal
                                ? BigDecimal::max
                                : BigDecimal::add)
                .orElseThrow();
        return Optional.of(recommender.ofWhole(
                measure,
                value,
                reports.values().stream().mapToInt(MetricsReport::pods).sum(),
                reports.values().stream().mapToInt(MetricsReport::readyPods).sum()));
    }

    private static MetricsReport.Sample sum(MetricsReport.Sample one, MetricsReport.Sample other) {
        return new MetricsReport.Sample(
                "",
                Quantities.add(one.value(), other.value()),
                one.measured().plus(other.measured()),
                one.missing().plus(other.missing()),
                one.unready().plus(other.unready()));
    }
}
