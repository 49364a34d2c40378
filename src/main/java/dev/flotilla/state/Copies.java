package dev.flotilla.state;

import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.api.work.WorkRefusal;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.state.CopyState.Phase;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Tells how each copy of a workload stands. */
final class Copies {
    private final Evidence evidence;
    private final Binding binding;
    private final Set<String> wanted;
    private final Map<String, Integer> shares;
    private final List<String> unwritable;
    private final boolean job;

    private Copies(Evidence evidence) {
        this.evidence = evidence;
        binding = evidence.binding();
        wanted = binding.spec().deliveredTo();
        shares = binding.spec().shares();
        unwritable = WorkRefusal.on(binding).stream()
                .flatMap(refusal -> refusal.clusters().stream())
                .toList();
        job = JobRuns.isJob(evidence.kind());
    }

    /** One for each cluster that has a copy or is to get one, in name order. */
    static List<CopyState> of(Evidence evidence) {
        return new Copies(evidence).all();
    }

    private List<CopyState> all() {
        var copies = new TreeMap<String, CopyState>();
        List<Work> works = evidence.works();
        if (works == null) {
            binding.status().aggregatedStatus().forEach(report -> copies.put(report.clusterName(), of(report)));
        } else {
            // A successor takes over the copy of a Work that is being deleted.
            for (Work work : works) {
                if (!work.metadata().terminating() || !copies.containsKey(work.cluster())) {
                    copies.put(work.cluster(), of(work));
                }
            }
        }
        // A Job has no copy in a cluster for which no work is left.
        if (!job || !Condition.holds(binding.status().conditions(), BindingStatus.FULLY_APPLIED)) {
            wanted.forEach(name -> copies.computeIfAbsent(name, ignored -> copy(name, lacking(name), "", Report.NONE)));
        }
        return List.copyOf(copies.values());
    }

    private CopyState of(Work work) {
        String name = work.cluster();
        Report report = Report.of(work, evidence);
        String kept = work.metadata().annotation(Annotations.KEPT);
        Optional<Marks.Hold> hold = Marks.holdOn(work);
        if (hold.isPresent()) {
            return copy(name, Phase.BRAKED, hold.get().budget(), report);
        }
        if (!kept.isEmpty() && !work.metadata().terminating()) {
            return copy(name, Phase.KEPT, kept, report);
        }
        if (!wanted.contains(name)) {
            return copy(name, Phase.DELETING, "", report);
        }
        if (work.metadata().terminating() || unwritable.contains(name)) {
            return copy(name, lacking(name), "", report);
        }
        if (work.spec().suspendDispatching()) {
            boolean same = report.exists()
                    && work.metadata().annotation(Annotations.HELD_BACK).isEmpty()
                    && isCurrent(work);
            return copy(name, same ? Phase.SUSPENDED : Phase.HELD_BACK, "", report);
        }
        return Condition.find(work.status().conditions(), Work.APPLIED)
                .filter(applied -> !applied.holds())
                .map(refused -> copy(name, Phase.FAILED, refused.message(), report))
                .orElseGet(() ->
                        copy(name, work.upToDate() && isCurrent(work) ? Phase.APPLIED : lacking(name), "", report));
    }

    private CopyState of(MemberStatus summary) {
        String name = summary.clusterName();
        Report report = Report.of(summary, evidence);
        Unstructured template = evidence.template();
        boolean behind = template == null || report.predates(template);
        if (!wanted.contains(name)) {
            boolean kept = Condition.holds(binding.status().conditions(), BindingStatus.FULLY_APPLIED)
                    && binding.spec().evictionFrom(name).isEmpty();
            return copy(name, kept ? Phase.KEPT : Phase.DELETING, "", report);
        }
        if (unwritable.contains(name)) {
            return copy(name, Phase.OUTDATED, "", report);
        }
        if (binding.spec().dispatchSuspendedOn(name)) {
            return copy(name, behind || !report.exists() ? Phase.HELD_BACK : Phase.SUSPENDED, "", report);
        }
        if (!summary.applied() && !summary.appliedMessage().isEmpty()) {
            return copy(name, Phase.FAILED, summary.appliedMessage(), report);
        }
        return copy(name, summary.applied() && !behind ? Phase.APPLIED : Phase.PENDING, "", report);
    }

    /** For a cluster that does not have what is wanted of it. */
    private Phase lacking(String name) {
        if (unwritable.contains(name)) {
            return Phase.OUTDATED;
        }
        return binding.spec().dispatchSuspendedOn(name) ? Phase.HELD_BACK : Phase.PENDING;
    }

    /** Whether rendering would leave the Work as it is. One from before Works named their source is believed. */
    private boolean isCurrent(Work work) {
        int share = work.share();
        if (!job && share >= 0 && share != shares.getOrDefault(work.cluster(), 0)) {
            return false;
        }
        if (evidence.revision() > 0 && work.revision() != evidence.revision()) {
            return false;
        }
        return work.source().isEmpty()
                || evidence.clusters()
                        .apply(work.cluster())
                        .map(evidence.sources())
                        .filter(work.source()::equals)
                        .isPresent();
    }

    private CopyState copy(String name, Phase phase, String message, Report report) {
        Condition away = evidence.clusters()
                .apply(name)
                .flatMap(cluster -> Condition.find(cluster.status().conditions(), ClusterStatus.READY))
                .filter(ready -> !ready.holds())
                .orElse(null);
        return new CopyState(name, shares.getOrDefault(name, 0), phase, message, away, report);
    }
}
