package dev.flotilla.scheduler;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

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

    private static final long IMPOSSIBLE = -1;

    /**
     * The best completions of the partial sets that have one number of groups, by their number of clusters.
     *
     * <p>A score is what the completion adds, or {@link #IMPOSSIBLE}. The first is for the fewest clusters that such a set can have.
     */
    private static final class Row {
        final int first;
        final long[] scores;
        final int[] clusters;

        Row(int first, int last) {
            this.first = first;
            scores = new long[last - first + 1];
            clusters = new int[scores.length];
        }
    }

    private final List<Group> groups;
    private final int fewestGroups;
    private final int mostGroups;
    private final int fewestClusters;
    /** The clusters in the first so many groups. */
    private final int[] sizes;

    GroupChoice(List<Group> groups, int fewestGroups, int mostGroups, int fewestClusters) {
        this.groups = groups.stream().sorted(BY_SIZE).toList();
        this.fewestGroups = fewestGroups;
        this.mostGroups = mostGroups;
        this.fewestClusters = fewestClusters;
        sizes = new int[groups.size() + 1];
        for (int index = 0; index < groups.size(); index++) {
            sizes[index + 1] = sizes[index] + this.groups.get(index).size();
        }
    }

    /** Highest score first; empty if the constraints cannot be met. */
    List<Group> best() {
        var best = new ArrayList<Group>();
        BitSet[][] takes = decideBackwards();
        int clusters = 0;
        for (int next = 0; next < groups.size() && !enough(best.size(), clusters); next++) {
            if (takes[next][best.size()].get(clusters)) {
                best.add(groups.get(next));
                clusters = capped(clusters + groups.get(next).size());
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

    /** For each group, and each partial set of those before it by its two counts: whether the best completion takes it. */
    private BitSet[][] decideBackwards() {
        var takes = new BitSet[groups.size()][];
        Row[] later = new Row[0];
        for (int next = groups.size(); next >= 0; next--) {
            var rows = new Row[Math.min(next, mostGroups) + 1];
            var taken = new BitSet[rows.length];
            for (int count = 0; count < rows.length; count++) {
                rows[count] = new Row(capped(sizes[count]), capped(sizes[next] - sizes[next - count]));
                taken[count] = fill(rows[count], next, count, later);
            }
            if (next < groups.size()) {
                takes[next] = taken;
            }
            later = rows;
        }
        return takes;
    }

    /** Returns the numbers of clusters at which the next group is taken. It is on a tie too. */
    private BitSet fill(Row row, int next, int count, Row[] later) {
        var taken = new BitSet();
        for (int index = 0; index < row.scores.length; index++) {
            int clusters = row.first + index;
            if (enough(count, clusters)) {
                continue;
            }
            if (next == groups.size() || count >= mostGroups) {
                row.scores[index] = IMPOSSIBLE;
                continue;
            }
            Row without = later[count];
            row.scores[index] = without.scores[clusters - without.first];
            row.clusters[index] = without.clusters[clusters - without.first];
            Group group = groups.get(next);
            Row with = later[count + 1];
            int rest = capped(clusters + group.size()) - with.first;
            long score = with.scores[rest] + group.score();
            int gained = with.clusters[rest] + group.size();
            if (with.scores[rest] != IMPOSSIBLE
                    && (score > row.scores[index] || (score == row.scores[index] && gained >= row.clusters[index]))) {
                row.scores[index] = score;
                row.clusters[index] = gained;
                taken.set(clusters);
            }
        }
        return taken;
    }

    private int capped(int clusters) {
        return Math.min(fewestClusters, clusters);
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
