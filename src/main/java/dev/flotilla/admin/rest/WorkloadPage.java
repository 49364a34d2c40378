package dev.flotilla.admin.rest;

import dev.flotilla.state.State;
import dev.flotilla.state.Workload;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A page of workloads. The counts are over all pages, and each ignores its own filter, to show what else there is. */
public record WorkloadPage(
        int total,
        int offset,
        int limit,
        List<WorkloadSummary> items,
        Map<State, Integer> byState,
        Map<String, Integer> byCluster) {

    /** @param cluster empty for any */
    static WorkloadPage of(Stream<Workload> workloads, String cluster, @Nullable State state, Page.Window window) {
        var byState = new EnumMap<State, Integer>(State.class);
        var byCluster = new TreeMap<String, Integer>();
        var matching = new ArrayList<Workload>();
        workloads.forEach(workload -> {
            boolean inCluster =
                    cluster.isEmpty() || workload.assessment().copyIn(cluster).isPresent();
            if (inCluster) {
                byState.merge(workload.state(), 1, Integer::sum);
            }
            if (state == null || state == workload.state()) {
                workload.assessment().copies().forEach(copy -> byCluster.merge(copy.cluster(), 1, Integer::sum));
                if (inCluster) {
                    matching.add(workload);
                }
            }
        });
        Page<WorkloadSummary> page = window.of(matching, WorkloadSummary::of);
        return new WorkloadPage(page.total(), page.offset(), page.limit(), page.items(), byState, byCluster);
    }
}
