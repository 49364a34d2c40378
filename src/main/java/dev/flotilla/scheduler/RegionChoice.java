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
 * Finds the best set of regions within the spread constraints.
 *
 * <p>Regions are considered smallest first, and a set is complete as soon as it meets both minimums. The best has the
 * highest total score, then the most clusters. What a partial set can still gain depends only on its two counts, so
 * the search remembers that and never lists the sets, whose number is exponential.
 */
final class RegionChoice {
    record Region(String name, List<Candidate> clusters, long score) {
        int size() {
            return clusters.size();
        }
    }

    private static final Comparator<Region> BY_SCORE =
            Comparator.comparingLong(Region::score).reversed().thenComparing(Region::name);
    private static final Comparator<Region> BY_SIZE =
            Comparator.comparingInt(Region::size).thenComparing(BY_SCORE);

    private record State(int next, int regions, int clusters) {}

    /** The regions that complete a partial set, as a linked list with its totals. */
    private record Completion(
            @Nullable Region first, @Nullable Completion rest, long score, int clusters) {}

    private static final Completion NOTHING_MORE = new Completion(null, null, 0, 0);

    private final List<Region> regions;
    private final int fewestRegions;
    private final int mostRegions;
    private final int fewestClusters;
    private final Map<State, Optional<Completion>> known = new HashMap<>();

    RegionChoice(List<Region> regions, int fewestRegions, int mostRegions, int fewestClusters) {
        this.regions = regions.stream().sorted(BY_SIZE).toList();
        this.fewestRegions = fewestRegions;
        this.mostRegions = mostRegions;
        this.fewestClusters = fewestClusters;
    }

    /** Highest score first; empty if the constraints cannot be met. */
    List<Region> best() {
        var best = new ArrayList<Region>();
        for (Completion link = complete(new State(0, 0, 0)).orElse(null); link != null; link = link.rest()) {
            if (link.first() != null) {
                best.add(link.first());
            }
        }
        best.sort(BY_SCORE);
        // More regions add up to a higher score, but are not wanted where the leading ones are enough.
        for (int length = 1; length < best.size(); length++) {
            if (justEnough(best.subList(0, length))) {
                return best.subList(0, length);
            }
        }
        return best;
    }

    private Optional<Completion> complete(State state) {
        if (enough(state.regions(), state.clusters())) {
            return Optional.of(NOTHING_MORE);
        }
        if (state.next() == regions.size() || state.regions() >= mostRegions) {
            return Optional.empty();
        }
        Optional<Completion> best = known.get(state);
        if (best == null) {
            Region region = regions.get(state.next());
            int clusters = Math.min(fewestClusters, state.clusters() + region.size());
            Optional<Completion> with = complete(new State(state.next() + 1, state.regions() + 1, clusters))
                    .map(rest -> new Completion(
                            region, rest, rest.score() + region.score(), rest.clusters() + region.size()));
            Optional<Completion> without = complete(new State(state.next() + 1, state.regions(), state.clusters()));
            best = Stream.concat(with.stream(), without.stream())
                    .reduce((left, right) -> better(right, left) ? right : left);
            known.put(state, best);
        }
        return best;
    }

    private static boolean better(Completion one, Completion other) {
        return one.score() != other.score() ? one.score() > other.score() : one.clusters() > other.clusters();
    }

    /** Whether the search would have stopped at this very set: it is enough, and was not before its last region. */
    private boolean justEnough(List<Region> set) {
        int clusters = set.stream().mapToInt(Region::size).sum();
        return enough(set.size(), clusters)
                && !enough(
                        set.size() - 1, clusters - Collections.max(set, BY_SIZE).size());
    }

    private boolean enough(int regionCount, int clusterCount) {
        return regionCount >= fewestRegions && clusterCount >= fewestClusters;
    }
}
