package dev.flotilla.scheduler;

import dev.flotilla.api.policy.Placement.SpreadConstraint;
import dev.flotilla.api.policy.Placement.SpreadField;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses among candidates by the spread constraints.  */
final class Spread {
    private static final SpreadConstraint ANY_NUMBER = new SpreadConstraint(SpreadField.CLUSTER, "", 0, 1);

    private static final long ABOVE_ANY_ROOM = 1L << 48;

    private Spread() {}

    /** The chosen clusters, or else why there are none. */
    record Selection(List<Candidate> chosen, @Nullable Failure failure, boolean lacksRoom) {
        Selection(List<Candidate> chosen, @Nullable Failure failure) {
            this(chosen, failure, false);
        }

        static Selection failed(String message) {
            return new Selection(List.of(), Failure.spread(message));
        }
    }

    /** The candidates come best first. */
    static Selection select(Request request, List<Candidate> candidates) {
        if (!request.spreads()) {
            return new Selection(candidates, null);
        }
        SpreadConstraint clusters = request.constraint(SpreadField.CLUSTER).orElse(ANY_NUMBER);
        if (candidates.size() < clusters.minGroups()) {
            return Selection.failed("the spread constraint needs " + clusters.minGroups()
                    + " clusters, and the number eligible is " + candidates.size());
        }
        List<Grouping> groupings = Grouping.of(request.placement());
        for (Grouping grouping : groupings) {
            long eligible = candidates.stream()
                    .flatMap(each -> grouping.groupsOf(each.site().cluster()).stream())
                    .distinct()
                    .count();
            if (eligible < grouping.fewest()) {
                return Selection.failed("the spread constraint on the " + grouping.name() + " needs "
                        + grouping.fewest() + " groups, and the number eligible is " + eligible);
            }
        }
        if (groupings.isEmpty()) {
            return byCluster(request, candidates, clusters);
        }
        Grouping first = groupings.get(0);
        boolean disjoint = groupings.size() == 1
                && candidates.stream()
                        .allMatch(each -> first.groupsOf(each.site().cluster()).size() == 1);
        List<Candidate> picks = disjoint
                ? byGroup(request, candidates, first, clusters)
                : new GroupSearch(groupings, candidates, clusters.minGroups()).best(most(clusters));
        return picks.isEmpty()
                ? Selection.failed("no set of clusters was found that meets all the spread constraints")
                : new Selection(picks, null);
    }

    static int most(SpreadConstraint constraint) {
        return constraint.maxGroups() <= 0 ? Integer.MAX_VALUE : constraint.maxGroups();
    }

    private static Selection byCluster(Request request, List<Candidate> candidates, SpreadConstraint bounds) {
        int count = Math.min(most(bounds), candidates.size());
        var ordered = new ArrayList<>(candidates);
        List<Candidate> picks = ordered.subList(0, count);
        if (!Strategy.askedBy(request.placement()).followsCapacity()) {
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
            return new Selection(
                    List.of(),
                    Failure.spread("there is no room for " + what + " within the spread constraint's " + count
                            + " cluster(s)"),
                    true);
        }
        return new Selection(picks, null);
    }

    private static List<Candidate> byGroup(
            Request request, List<Candidate> candidates, Grouping grouping, SpreadConstraint clusterBounds) {
        SpreadConstraint groupBounds = grouping.bounds();
        Map<String, List<Candidate>> members = candidates.stream()
                .collect(Collectors.groupingBy(candidate ->
                        grouping.groupsOf(candidate.site().cluster()).get(0)));
        // Data that was left behind must not draw a running workload back.
        boolean idle = candidates.stream().noneMatch(Candidate::current);
        var groups = new ArrayList<GroupChoice.Group>();
        members.forEach((name, clusters) -> groups.add(new GroupChoice.Group(
                name,
                clusters,
                (request.placement().divided()
                                ? dividedScore(clusters, request.spec().replicas(), groupBounds, clusterBounds)
                                : duplicatedScore(clusters, request.spec().replicas()))
                        + (idle && clusters.stream().anyMatch(Candidate::hasData) ? ABOVE_ANY_ROOM : 0))));
        // Every chosen group gets a cluster. Where the bounds contradict each other, the groups' minimum wins.
        int mostGroups = Math.min(most(groupBounds), Math.max(groupBounds.minGroups(), most(clusterBounds)));
        List<GroupChoice.Group> chosen =
                new GroupChoice(groups, groupBounds.minGroups(), mostGroups, clusterBounds.minGroups()).best();

        var picks = new ArrayList<Candidate>();
        chosen.forEach(group -> picks.add(group.clusters().get(0)));
        chosen.stream()
                .flatMap(group -> group.clusters().stream().skip(1))
                .sorted(Candidate.ORDER)
                .limit(Math.max(0, most(clusterBounds) - chosen.size()))
                .forEach(picks::add);
        return picks;
    }

    /** Prefers groups with more clusters that can hold a full copy. */
    private static long duplicatedScore(List<Candidate> clusters, int replicas) {
        List<Candidate> fitting =
                clusters.stream().filter(each -> each.room() >= replicas).toList();
        return fitting.isEmpty() ? 0 : 1000L * fitting.size() + meanScore(fitting);
    }

    /** Prefers groups that can hold their part of the replicas. */
    private static long dividedScore(
            List<Candidate> clusters, int replicas, SpreadConstraint groupBounds, SpreadConstraint clusterBounds) {
        long part = -Math.floorDiv(-(long) replicas, groupBounds.minGroups());
        int fewest = Math.max(1, Math.max(groupBounds.minGroups(), clusterBounds.minGroups()));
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
