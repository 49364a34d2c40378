package dev.flotilla.status;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Decides what a binding says of its Works. */
public final class Aggregation {
    private Aggregation() {}

    /** The binding's status with its members' reports and the FullyApplied condition. */
    public static BindingStatus of(Binding binding, List<Work> works, Instant now) {
        BindingStatus status = binding.status();
        var reports = new TreeMap<String, MemberStatus>();
        String identity = binding.templateId().identity();
        works.stream()
                .filter(work -> !work.metadata().terminating() && work.holds(identity))
                .forEach(work -> reports.put(work.cluster(), reportOf(work)));
        SortedSet<String> expected = binding.spec().holders();
        if (reports.isEmpty()
                && expected.isEmpty()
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
        boolean applied = !expected.isEmpty() && lacking.isEmpty() && surplus.isEmpty();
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
     * cannot look rolled out, or a Job complete, without it.
     */
    public static List<MemberStatus> reportsFor(Binding binding) {
        var reports = new TreeMap<String, MemberStatus>();
        binding.spec()
                .holders()
                .forEach(cluster -> reports.put(cluster, new MemberStatus(cluster, null, false, "", Health.UNKNOWN)));
        binding.status().aggregatedStatus().forEach(report -> reports.put(report.clusterName(), report));
        return List.copyOf(reports.values());
    }

    private static MemberStatus reportOf(Work work) {
        Optional<Condition> applied = Condition.find(work.status().conditions(), Work.APPLIED);
        if (applied.filter(Condition::holds).isEmpty()) {
            return new MemberStatus(
                    work.cluster(), null, false, applied.map(Condition::message).orElse(""), Health.UNKNOWN);
        }
        Optional<Work.ManifestStatus> reflected =
                work.status().manifestStatuses().stream().findFirst();
        return new MemberStatus(
                work.cluster(),
                reflected.map(Work.ManifestStatus::status).orElse(null),
                true,
                "",
                reflected.map(Work.ManifestStatus::health).orElse(Health.UNKNOWN));
    }

    private static String describe(Set<String> expected, List<String> lacking, List<String> surplus) {
        if (expected.isEmpty()) {
            return "No cluster is to hold a copy.";
        }
        if (!lacking.isEmpty()) {
            return "Not applied in " + String.join(", ", lacking) + ".";
        }
        return surplus.isEmpty()
                ? "Applied in every cluster."
                : "A copy is still held in " + String.join(", ", surplus) + ".";
    }
}
