package dev.flotilla.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GroupChoiceTest {
    private static final Candidate ANY = new Candidate(null, 0, false, 0, 0, false, 0);
    private static final Comparator<GroupChoice.Group> BY_SCORE =
            Comparator.comparingLong(GroupChoice.Group::score).reversed().thenComparing(GroupChoice.Group::name);

    private record Bounds(int fewestGroups, int mostGroups, int fewestClusters) {
        boolean areMetBy(List<GroupChoice.Group> set) {
            return set.size() >= fewestGroups && clustersOf(set) >= fewestClusters;
        }

        /** The set is in the order of the search, which ends as soon as it has enough. */
        boolean areJustMetBy(List<GroupChoice.Group> set) {
            return set.size() <= mostGroups && areMetBy(set) && !areMetBy(set.subList(0, set.size() - 1));
        }
    }

    @Test
    void findsWhatListingEverySetWould() {
        var random = new Random(1);
        int found = 0;
        for (int round = 0; round < 3000; round++) {
            List<GroupChoice.Group> groups = IntStream.range(0, 1 + random.nextInt(7))
                    .mapToObj(number -> new GroupChoice.Group(
                            "g" + number, Collections.nCopies(1 + random.nextInt(4), ANY), random.nextInt(4)))
                    .toList();
            int fewest = 1 + random.nextInt(4);
            var bounds = new Bounds(fewest, fewest + random.nextInt(4), random.nextInt(14));

            List<GroupChoice.Group> best =
                    new GroupChoice(groups, fewest, bounds.mostGroups(), bounds.fewestClusters()).best();

            assertThat(best).as("round %d, %s", round, bounds).isEqualTo(byListing(groups, bounds));
            found += best.isEmpty() ? 0 : 1;
        }
        assertThat(found).isBetween(1000, 2500);
    }

    private static List<GroupChoice.Group> byListing(List<GroupChoice.Group> groups, Bounds bounds) {
        List<GroupChoice.Group> ordered = inSearchOrder(groups);
        List<GroupChoice.Group> best = List.of();
        // Downwards, with the first group as the highest bit, so that of equal sets the earliest wins.
        for (int bits = (1 << groups.size()) - 1; bits > 0; bits--) {
            int chosen = bits;
            List<GroupChoice.Group> set = IntStream.range(0, groups.size())
                    .filter(index -> ((chosen >> (groups.size() - 1 - index)) & 1) == 1)
                    .mapToObj(ordered::get)
                    .toList();
            boolean better = best.isEmpty()
                    || scoreOf(set) > scoreOf(best)
                    || (scoreOf(set) == scoreOf(best) && clustersOf(set) > clustersOf(best));
            if (bounds.areJustMetBy(set) && better) {
                best = set;
            }
        }
        List<GroupChoice.Group> ranked = best.stream().sorted(BY_SCORE).toList();
        return IntStream.range(1, ranked.size())
                .mapToObj(length -> ranked.subList(0, length))
                .filter(leading -> bounds.areJustMetBy(inSearchOrder(leading)))
                .findFirst()
                .orElse(ranked);
    }

    private static List<GroupChoice.Group> inSearchOrder(List<GroupChoice.Group> groups) {
        return groups.stream()
                .sorted(Comparator.comparingInt(GroupChoice.Group::size).thenComparing(BY_SCORE))
                .toList();
    }

    private static long scoreOf(List<GroupChoice.Group> set) {
        return set.stream().mapToLong(GroupChoice.Group::score).sum();
    }

    private static int clustersOf(List<GroupChoice.Group> set) {
        return set.stream().mapToInt(GroupChoice.Group::size).sum();
    }
}
