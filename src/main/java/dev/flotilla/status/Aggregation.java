package dev.flotilla.status;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Listing;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Drift;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.JobRuns;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Decides what a binding says of its Works. */
public final class Aggregation {
    private static final int MOST_DRIFT = 10;
    private static final int MOST_NAMES = 20;

    private Aggregation() {}

    /** The binding's status with its members' reports and the FullyApplied condition. */
    public static BindingStatus of(Binding binding, List<Work> works, Instant now) {
        return of(binding, works, binding.spec().holders(), false, now);
    }

    /** The same for a Job, which is to have copies only where it has work. */
    static BindingStatus ofJob(Binding binding, List<Work> works, JobRuns runs, Instant now) {
        return of(binding, works, runs.holders(), !runs.owesWork(), now);
    }

    private static BindingStatus of(
            Binding binding, List<Work> works, Set<String> expected, boolean needsNoCopy, Instant now) {
        BindingStatus status = binding.status();
        var reports = new TreeMap<String, MemberStatus>();
        String identity = binding.templateId().identity();
        works.stream()
                .filter(work -> !work.metadata().terminating() && work.holds(identity))
                .forEach(work -> reports.put(work.cluster(), reportOf(work)));
        if (reports.isEmpty()
                && expected.isEmpty()
                && !needsNoCopy
                && Condition.find(status.conditions(), BindingStatus.FULLY_APPLIED)
                        .isEmpty()) {
            return status.withAggregatedStatus(List.of());
        }
        List<String> lacking = expected.stream()
                .filter(cluster ->
                        !reports.containsKey(cluster) || !reports.get(cluster).applied())
                .toList();
        Set<String> kept = works.stream()
                .filter(work -> !work.metadata().annotation(Annotations.KEPT).isEmpty())
                .map(Work::cluster)
                .collect(Collectors.toSet());
        List<String> surplus = reports.keySet().stream()
                .filter(cluster -> !expected.contains(cluster) && !kept.contains(cluster))
                .toList();
        boolean applied = (needsNoCopy || !expected.isEmpty()) && lacking.isEmpty() && surplus.isEmpty();
        Condition condition = Condition.of(
                BindingStatus.FULLY_APPLIED,
                applied,
                applied ? "FullyAppliedSuccess" : "FullyAppliedFailed",
                describe(expected, lacking, surplus),
                now);
        return status.withAggregatedStatus(List.copyOf(reports.values()))
                .withConditions(condition.setIn(status.conditions()));
    }

    /**
     * The reports to fold into the template. A cluster that has no Work yet counts as silent, so that the template
     * cannot look rolled out without it.
     *
     * @param reachable whether what a cluster last reported still holds; if not, its copy does not count as applied
     */
    public static List<MemberStatus> reportsFor(Binding binding, Predicate<String> reachable) {
        var reports = new TreeMap<String, MemberStatus>();
        binding.spec().holders().forEach(cluster -> reports.put(cluster, silent(cluster)));
        binding.status().aggregatedStatus().forEach(report -> reports.put(report.clusterName(), report));
        return reports.values().stream()
                .map(report -> reachable.test(report.clusterName())
                        ? report
                        : new MemberStatus(
                                report.clusterName(), report.status(), false, report.appliedMessage(), Health.UNKNOWN))
                .toList();
    }

    /**
     * A refused copy's report with its counters alone, unless it is unhealthy. The shipped scripts would take its phase
     * and its conditions for those of the version that was refused.
     */
    static MemberStatus withoutOldSuccess(MemberStatus report) {
        RawJson status = report.status();
        if (status == null || report.appliedMessage().isEmpty() || report.health() == Health.UNHEALTHY) {
            return report;
        }
        ObjectNode counters = status.tree().without("resourceTemplateGeneration");
        counters.removeIf(value -> !value.isNumber());
        return new MemberStatus(
                report.clusterName(), RawJson.of(counters), false, report.appliedMessage(), report.health());
    }

    static MemberStatus silent(String cluster) {
        return new MemberStatus(cluster, null, false, "", Health.UNKNOWN);
    }

    /** A copy whose newest write is refused still runs and is reported, but its health is that of an older version. */
    static MemberStatus reportOf(Work work) {
        Optional<Condition> condition = Condition.find(work.status().conditions(), Work.APPLIED);
        boolean applied = condition.filter(Condition::holds).isPresent();
        Optional<Work.ManifestStatus> reflected =
                work.status().manifestStatuses().stream().findFirst();
        return new MemberStatus(
                work.cluster(),
                reflected.map(Work.ManifestStatus::status).orElse(null),
                applied,
                applied ? "" : condition.map(Condition::message).orElse(""),
                reflected
                        .map(Work.ManifestStatus::health)
                        .filter(health -> applied || health == Health.UNHEALTHY)
                        .orElse(Health.UNKNOWN),
                reflected.map(Work.ManifestStatus::troubles).orElse(List.of()),
                // Tenants read bindings, and may not read Works.
                reflected
                        .map(Work.ManifestStatus::drift)
                        .filter(drift -> !drift.isEmpty())
                        .map(drift -> drift.stream()
                                .limit(MOST_DRIFT)
                                .map(Drift::withoutValues)
                                .toList())
                        .orElse(List.of()));
    }

    private static String describe(Set<String> expected, List<String> lacking, List<String> surplus) {
        if (expected.isEmpty()) {
            return "No cluster is to hold a copy.";
        }
        if (!lacking.isEmpty()) {
            return "Not applied in " + some(lacking) + ".";
        }
        return surplus.isEmpty() ? "Applied in every cluster." : "A copy is still held in " + some(surplus) + ".";
    }

    private static String some(List<String> clusters) {
        return Listing.NAMES.counted(clusters, MOST_NAMES, name -> name);
    }
}
