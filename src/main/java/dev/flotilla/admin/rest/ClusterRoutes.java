package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.plan.DrainForecast;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.plan.WhatIf;
import dev.flotilla.state.WorkloadStates;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The members, and what a drain would do to one. */
@RestController
@RequestMapping("/api/v1/clusters")
final class ClusterRoutes {
    /** One page of each list of a {@link DrainForecast}. */
    record Drain(Page<DrainForecast.Item> move, Page<DrainForecast.Item> stay, Page<DrainForecast.Item> go) {}

    private final Clusters clusters;
    private final WorkloadStates states;
    private final Works works;
    private final Snapshots snapshots;
    private final DryRuns dryRuns;
    private final InstantSource clock;

    ClusterRoutes(
            Clusters clusters,
            WorkloadStates states,
            Works works,
            Snapshots snapshots,
            DryRuns dryRuns,
            InstantSource clock) {
        this.clusters = clusters;
        this.states = states;
        this.works = works;
        this.snapshots = snapshots;
        this.dryRuns = dryRuns;
        this.clock = clock;
    }

    @GetMapping
    Page<ClusterSummary> list(View view, Page.Window window) {
        view.require(Right.list(Kinds.CLUSTER, ""));
        var census = new Occupancy.Census(states.all(), works, view::sees);
        return window.of(
                clusters.readable().stream()
                        .sorted(Comparator.comparing(Cluster::name))
                        .toList(),
                cluster -> ClusterSummary.of(cluster, census, view));
    }

    @GetMapping("/{name}")
    ClusterSummary one(View view, @PathVariable String name) {
        return ClusterSummary.of(
                named(clusters, view, name), new Occupancy.Census(states.all(), works, view::sees), view);
    }

    @GetMapping("/{name}/drain")
    Drain drain(View view, @PathVariable String name, Page.Window window) throws InterruptedException {
        named(clusters, view, name);
        view.requirePlacements("");
        Snapshot present = snapshots.of(view::seesPlacements, view);
        DrainForecast forecast =
                dryRuns.run(planner -> new WhatIf(planner).drain(present, name, Timestamps.now(clock)));
        Function<List<DrainForecast.Item>, Page<DrainForecast.Item>> shown = items -> window.of(
                items.stream().filter(item -> view.sees(item.template())).toList(), item -> item);
        return new Drain(shown.apply(forecast.move()), shown.apply(forecast.stay()), shown.apply(forecast.go()));
    }

    /** For a caller who may list Clusters. */
    static Cluster named(Clusters clusters, View view, String name) {
        view.require(Right.list(Kinds.CLUSTER, ""));
        return clusters.named(name)
                .orElseThrow(() ->
                        new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no cluster named " + name + "."));
    }
}
