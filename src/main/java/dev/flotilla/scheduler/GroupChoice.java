package dev.flotilla.scheduler;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the best set of groups within the spread constraints.
 *
 * <p>Groups are considered smallest first, and a set is complete as soon as it meets both minimums. The best has the
 * highest total score, then the most clusters. What a partial set can still gain depends only on its two counts, so
 * the search remembers that and never lists the sets, whose number is exponential.
 */
final class GroupChoice {
    record Group(String name, List<Candidate> clusters, long score) {
        int size() {
            return clusters.size();
        }
    }

    private static final Comparator<Group> BY_SCORE =
            Comparator.comparingLong(Group::score).reversed().thenComparing(Group::name);
    private static final Comparator<Group> BY_SIZE =
            Comparator.comparingInt(Group::size).thenComparing(BY_SCORE);

    private record State(int next, int groups, int clusters) {}

    /** The groups that complete a partial set, as a linked list with its totals. */
    private record Completion(
            @Nullable Group first, @Nullable Completion rest, long score, int clusters) {}

    private static final Completion NOTHING_MORE = new Completion(null, null, 0, 0);

    private final List<Group> groups;
    private final int fewestGroups;
    private final int mostGroups;
    private final int fewestClusters;
    private final Map<State, Optional<Completion>> known = new HashMap<>();

    GroupChoice(List<Group> groups, int fewestGroups, int mostGroups, int fewestClusters) {
        this.groups = groups.stream().sorted(BY_SIZE).toList();
        this.fewestGroups = fewestGroups;
        this.mostGroups = mostGroups;
        this.fewestClusters = fewestClusters;
    }

    /** Highest score first; empty if the constraints cannot be met. */
    List<Group> best() {
        var best = new ArrayList<Group>();
        for (Completion link = complete(new State(0, 0, 0)).orElse(null); link != null; link = link.rest()) {
            if (link.first() != null) {
                best.add(link.first());
            }
        }
        best.sort(BY_SCORE);
        // More groups add up to a higher score, but are not wanted where the leading ones are enough.
        for (int length = 1; length < best.size(); length++) {
            if (justEnough(best.subList(0, length))) {
                return best.subList(0, length);
            }
        }
        return best;
    }

    private Optional<Completion> complete(State state) {
        if (enough(state.groups(), state.clusters())) {
            return Optional.of(NOTHING_MORE);
        }
        if (state.next() == groups.size() || state.groups() >= mostGroups) {
            return Optional.empty();
        }
        Optional<Completion> best = known.get(state);
        if (best == null) {
            Group group = groups.get(state.next());
            int clusters = Math.min(fewestClusters, state.clusters() + group.size());
            Optional<Completion> with = complete(new State(state.next() + 1, state.groups() + 1, clusters))
                    .map(rest ->
                            new Completion(group, rest, rest.score() + group.score(), rest.clusters() + group.size()));
            Optional<Completion> without = complete(new State(state.next() + 1, state.groups(), state.clusters()));
            best = Stream.concat(with.stream(), without.stream())
                    .reduce((left, right) -> better(right, left) ? right : left);
            known.put(state, best);
        }
        return best;
    }

    private static boolean better(Completion one, Completion other) {
        return one.score() != other.score() ? one.score() > other.score() : one.clusters() > other.clusters();
    }

    /** Whether the search would have stopped at this very set: it is enough, and was not before its last group. */
    private boolean justEnough(List<Group> set) {
        int clusters = set.stream().mapToInt(Group::size).sum();
        return enough(set.size(), clusters)
                && !enough(
                        set.size() - 1, clusters - Collections.max(set, BY_SIZE).size());
    }

    private boolean enough(int groupCount, int clusterCount) {
        return groupCount >= fewestGroups && clusterCount >= fewestClusters;
    }
}
