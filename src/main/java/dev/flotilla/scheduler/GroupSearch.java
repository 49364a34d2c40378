package dev.flotilla.scheduler;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds clusters that keep the bounds of groupings that overlap, where no choice of groups can be made on its own. */
final class GroupSearch {
    /** The problem is hard in general. Bounds that people write take a few dozen steps. */
    private static final int MOST_STEPS = 20_000;

    /** A cluster, with the one group of each grouping that it would count for. */
    private record Option(Candidate cluster, List<String> groups) {}

    private final List<Grouping> groupings;
    private final int fewestClusters;
    private final List<Option> options;
    private final List<Option> chosen = new ArrayList<>();
    private int steps;

    /** The candidates come best first. */
    GroupSearch(List<Grouping> groupings, List<Candidate> candidates, int fewestClusters) {
        this.groupings = groupings;
        this.fewestClusters = fewestClusters;
        this.options = candidates.stream().flatMap(this::optionsOf).toList();
    }

    /** Empty if none were found. Where the groupings' minimums need more clusters than {@code most}, they get them. */
    List<Candidate> best(int most) {
        int least = Math.max(
                most, groupings.stream().mapToInt(Grouping::fewest).max().orElse(1));
        if (!search(least) && !search(Integer.MAX_VALUE)) {
            return List.of();
        }
        List<Set<String>> used = used();
        for (Option option : options) {
            if (chosen.size() < most
                    && !isChosen(option)
                    && newGroups(option, used).findAny().isEmpty()) {
                chosen.add(option);
            }
        }
        return chosen.stream().map(Option::cluster).toList();
    }

    private boolean search(int most) {
        steps = 0;
        return complete(most, new HashSet<>());
    }

    /** Adds the best cluster that meets a bound which is still unmet, and takes it back if that leads nowhere. */
    private boolean complete(int most, Set<Set<Option>> failed) {
        List<Set<String>> used = used();
        OptionalInt unmet = IntStream.range(0, used.size())
                .filter(index -> used.get(index).size() < groupings.get(index).fewest())
                .findFirst();
        if (unmet.isEmpty() && chosen.size() >= fewestClusters) {
            return true;
        }
        if (chosen.size() >= most || !failed.add(Set.copyOf(chosen))) {
            return false;
        }
        var tried = new HashSet<List<String>>();
        for (Option option : options) {
            boolean helps = unmet.isEmpty()
                    || !used.get(unmet.getAsInt()).contains(option.groups().get(unmet.getAsInt()));
            if (helps
                    && !isChosen(option)
                    && newGroups(option, used)
                            .allMatch(index -> used.get(index).size()
                                    < groupings.get(index).most())
                    && tried.add(option.groups())) {
                if (++steps > MOST_STEPS) {
                    return false;
                }
                chosen.add(option);
                if (complete(most, failed)) {
                    return true;
                }
                chosen.remove(chosen.size() - 1);
            }
        }
        return false;
    }

    /** The groupings in which an option's group is not used yet. */
    private static IntStream newGroups(Option option, List<Set<String>> used) {
        return IntStream.range(0, used.size())
                .filter(index -> !used.get(index).contains(option.groups().get(index)));
    }

    private List<Set<String>> used() {
        return IntStream.range(0, groupings.size())
                .mapToObj(index -> chosen.stream()
                        .map(option -> option.groups().get(index))
                        .collect(Collectors.toSet()))
                .toList();
    }

    private boolean isChosen(Option option) {
        return chosen.stream()
                .anyMatch(each -> each.cluster().name().equals(option.cluster().name()));
    }

    private Stream<Option> optionsOf(Candidate cluster) {
        Stream<List<String>> combinations = Stream.of(List.of());
        for (Grouping grouping : groupings) {
            List<String> groups = grouping.groupsOf(cluster.site().cluster());
            combinations = combinations.flatMap(earlier -> groups.stream()
                    .map(group ->
                            Stream.concat(earlier.stream(), Stream.of(group)).toList()));
        }
        return combinations.map(groups -> new Option(cluster, groups));
    }
}
