package dev.flotilla.admin.rest;

import dev.flotilla.api.work.Binding;
import dev.flotilla.plan.Explanation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A page of workloads. The counts are over all pages, and each ignores its own filter, to show what else there is. */
public record WorkloadPage(
        int total,
        int offset,
        int limit,
        List<WorkloadSummary> items,
        Map<Explanation.State, Integer> byState,
        Map<String, Integer> byCluster) {

    private static final Comparator<Binding> ORDER = Comparator.comparing(Binding::key);

    /** @param cluster empty for any */
    static WorkloadPage of(
            Stream<Binding> bindings, String cluster, Explanation.@Nullable State state, Page.Window window) {
        var byState = new EnumMap<Explanation.State, Integer>(Explanation.State.class);
        var byCluster = new TreeMap<String, Integer>();
        var matching = new ArrayList<Binding>();
        bindings.forEach(binding -> {
            Set<String> holders = binding.spec().holders();
            Explanation.State actual = WorkloadSummary.stateOf(binding);
            boolean inCluster = cluster.isEmpty() || holders.contains(cluster);
            if (inCluster) {
                byState.merge(actual, 1, Integer::sum);
            }
            if (state == null || state == actual) {
                holders.forEach(holder -> byCluster.merge(holder, 1, Integer::sum));
                if (inCluster) {
                    matching.add(binding);
                }
            }
        });
        matching.sort(ORDER);
        Page<WorkloadSummary> page = window.of(matching, WorkloadSummary::of);
        return new WorkloadPage(page.total(), page.offset(), page.limit(), page.items(), byState, byCluster);
    }
}
