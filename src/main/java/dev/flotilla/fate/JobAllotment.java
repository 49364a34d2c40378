package dev.flotilla.fate;

import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.fate.JobLedger.End;
import dev.flotilla.matching.Shares;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/**
 * How much work a Job has, and how that is shared out. Work is counted in completions if the Job is divided by them,
 * and otherwise in whole runs.
 */
final class JobAllotment {
    private final BindingSpec spec;
    private final int completions;
    private final boolean indexed;
    private final boolean byCompletions;

    /** The placed clusters that may be given work, with their weights. */
    private final NavigableMap<String, Long> takers = new TreeMap<>();

    /** @param wasDivided whether any of its runs so far was given a part of the completions */
    JobAllotment(ObjectNode job, BindingSpec spec, Set<String> placed, boolean wasDivided) {
        this.spec = spec;
        completions = job.at("/spec/completions").asInt(0);
        indexed = job.at("/spec/completionMode").asString("").equals("Indexed");
        byCompletions = completions > 0 && !indexed && (spec.divided() || wasDivided);
        boolean weighted = spec.divided() && (byCompletions || spec.replicas() > 0);
        Map<String, Integer> shares = spec.shares();
        for (String name : placed) {
            long weight = weighted ? shares.getOrDefault(name, 0) : 1;
            if (weight > 0) {
                takers.put(name, weight);
            }
        }
    }

    boolean indexed() {
        return indexed;
    }

    boolean byCompletions() {
        return byCompletions;
    }

    /** In order of name. */
    Set<String> takers() {
        return takers.keySet();
    }

    /** The work that no run which has ended has done. Negative if they have done more than there is. */
    long undone(JobLedger ledger) {
        return total(ledger)
                - ledger.runs().stream()
                        .mapToLong(entry -> byCompletions ? entry.done() : entry.end() == End.COMPLETE ? 1 : 0)
                        .sum();
    }

    /** What an open run answers for. */
    long heldBy(JobCopy run) {
        return byCompletions ? run.allotted() : 1;
    }

    Map<String, Integer> shareOut(int work, List<String> names) {
        if (!byCompletions) {
            return names.stream().limit(work).collect(Collectors.toMap(name -> name, name -> 1));
        }
        var weights = new HashMap<>(takers);
        weights.keySet().retainAll(Set.copyOf(names));
        return Shares.apportion(work, weights, spec.resource().uid());
    }

    /** The pods that each of these runs may have at once. With fewer pods than runs, some wait for their turn. */
    Map<String, Integer> parallelismOf(List<String> running) {
        if (!spec.divided()) {
            return running.stream().collect(Collectors.toMap(name -> name, name -> spec.replicas()));
        }
        Map<String, Long> weights = running.stream().collect(Collectors.toMap(name -> name, name -> 1L));
        return Shares.apportion(spec.replicas(), weights, spec.resource().uid());
    }

    private long total(JobLedger ledger) {
        if (byCompletions) {
            return completions;
        }
        if (spec.divided()) {
            // The first success in a queue of work ends the Job, in Kubernetes too.
            return indexed || ledger.any(End.COMPLETE) ? 1 : Math.max(1, takers.size());
        }
        return Math.max(1, ledger.copies() > 0 ? Math.min(ledger.copies(), takers.size()) : takers.size());
    }
}
