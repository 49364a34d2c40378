package dev.flotilla.scheduler;

import dev.flotilla.api.policy.Placement.SpreadConstraint;
import dev.flotilla.api.policy.Placement.SpreadField;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses among candidates by the spread constraints. Bounds on zones and providers choose nothing, as in Karmada. */
final class Spread {
    private Spread() {}

    /** The chosen clusters, or else why there are none. */
    record Selection(List<Candidate> chosen, @Nullable Failure failure) {
        static Selection failed(String message) {
            return new Selection(List.of(), Failure.spread(message));
        }
    }

    /** The candidates come best first. */
    static Selection select(Request request, List<Candidate> candidates) {
        if (!request.spreads()) {
            return new Selection(candidates, null);
        }
        SpreadConstraint clusters = request.constraint(SpreadField.CLUSTER).orElse(null);
        if (clusters == null) {
            return Selection.failed("spread constraints need one with spreadByField: cluster");
        }
        if (candidates.size() < clusters.minGroups()) {
            return Selection.failed("the spread constraint needs " + clusters.minGroups()
                    + " clusters, and the number eligible is " + candidates.size());
        }
        return request.constraint(SpreadField.REGION)
                .map(regions -> byRegion(request, candidates, regions, clusters))
                .orElseGet(() -> byCluster(request, candidates, clusters));
    }

    static int most(SpreadConstraint constraint) {
        return constraint.maxGroups() <= 0 ? Integer.MAX_VALUE : constraint.maxGroups();
    }

    private static Selection byCluster(Request request, List<Candidate> candidates, SpreadConstraint bounds) {
        int count = Math.min(most(bounds), candidates.size());
        var ordered = new ArrayList<>(candidates);
        List<Candidate> picks = ordered.subList(0, count);
        if (!request.placement().divided()) {
            return new Selection(picks, null);
        }
        long room = Candidate.room(picks);
        for (int pick = count - 1; pick >= 0 && room < request.needed(); pick--) {
            int roomiest = pick;
            for (int other = count; other < ordered.size(); other++) {
                if (ordered.get(other).room() > ordered.get(roomiest).room()) {
                    roomiest = other;
                }
            }
            room += ordered.get(roomiest).room() - ordered.get(pick).room();
            Collections.swap(ordered, pick, roomiest);
        }
        if (room < request.needed()) {
            String what = request.countsSets() ? "all the components" : request.needed() + " replicas";
            return Selection.failed(
                    "there is no room for " + what + " within the spread constraint's " + count + " cluster(s)");
        }
        return new Selection(picks, null);
    }

    private static Selection byRegion(
            Request request,
            List<Candidate> candidates,
            SpreadConstraint regionBounds,
            SpreadConstraint clusterBounds) {
        Map<String, List<Candidate>> members = candidates.stream()
                .collect(Collectors.groupingBy(
                        candidate -> candidate.site().cluster().spec().region()));
        if (members.size() < regionBounds.minGroups()) {
            return Selection.failed("the spread constraint needs " + regionBounds.minGroups()
                    + " regions, and the number eligible is " + members.size());
        }
        var regions = new ArrayList<RegionChoice.Region>();
        members.forEach((name, clusters) -> regions.add(new RegionChoice.Region(
                name,
                clusters,
                request.placement().divided()
                        ? dividedScore(clusters, request.spec().replicas(), regionBounds, clusterBounds)
                        : duplicatedScore(clusters, request.spec().replicas()))));
        // Every chosen region gets a cluster. Where the bounds contradict each other, the regions' minimum wins.
        int mostRegions = Math.min(most(regionBounds), Math.max(regionBounds.minGroups(), most(clusterBounds)));
        List<RegionChoice.Region> chosen =
                new RegionChoice(regions, regionBounds.minGroups(), mostRegions, clusterBounds.minGroups()).best();
        if (chosen.isEmpty()) {
            return Selection.failed("no set of regions meets the spread constraints on both regions and clusters");
        }
        var picks = new ArrayList<Candidate>();
        chosen.forEach(region -> picks.add(region.clusters().get(0)));
        chosen.stream()
                .flatMap(region -> region.clusters().stream().skip(1))
                .sorted(Candidate.ORDER)
                .limit(Math.max(0, most(clusterBounds) - chosen.size()))
                .forEach(picks::add);
        return new Selection(picks, null);
    }

    /** Prefers regions with more clusters that can hold a full copy. */
    private static long duplicatedScore(List<Candidate> clusters, int replicas) {
        List<Candidate> fitting =
                clusters.stream().filter(each -> each.room() >= replicas).toList();
        return fitting.isEmpty() ? 0 : 1000L * fitting.size() + meanScore(fitting);
    }

    /** Prefers regions that can hold their part of the replicas. */
    private static long dividedScore(
            List<Candidate> clusters, int replicas, SpreadConstraint regionBounds, SpreadConstraint clusterBounds) {
        long part = -Math.floorDiv(-(long) replicas, regionBounds.minGroups());
        int fewest = Math.max(1, Math.max(regionBounds.minGroups(), clusterBounds.minGroups()));
        int walked = 0;
        long room = 0;
        while (walked < clusters.size() && (room < part || walked < fewest)) {
            room += clusters.get(walked++).room();
        }
        return 1000 * Math.min(room, part) + meanScore(clusters.subList(0, walked));
    }

    private static long meanScore(List<Candidate> clusters) {
        return clusters.stream().mapToLong(Candidate::score).sum() / clusters.size();
    }
}
