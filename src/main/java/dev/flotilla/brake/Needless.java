package dev.flotilla.brake;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.matching.Shares;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides whether a copy's deletion loses nothing, and so is not counted. */
public final class Needless {
    private Needless() {}

    /**
     * Whether the object's other copies do its work.
     *
     * @param copies all of the object's, with the one that is to go
     * @param newcomers the clusters that were given a copy when this one began to leave
     * @param ready whether a cluster is up, so that what it last reported still holds
     */
    public static boolean is(
            Copy old, Binding binding, List<Copy> copies, Set<String> newcomers, Predicate<String> ready) {
        BindingSpec spec = binding.spec();
        Set<String> wanted = spec.deliveredTo();
        if (JobRuns.isJob(old.object().gvk())) {
            // A run that has ended makes way for the next, which would wait for it.
            return !wanted.isEmpty() && !old.seen().hasActivePods();
        }
        boolean counted = Shares.counted(spec);
        if (counted && spec.replicas() == 0) {
            return true;
        }
        Map<String, Integer> shares = spec.shares();
        Set<String> serving = copies.stream()
                .filter(copy ->
                        wanted.contains(copy.cluster()) && !copy.cluster().equals(old.cluster()))
                .filter(copy -> !copy.withdrawn() && copy.share() >= shares.getOrDefault(copy.cluster(), 0))
                .filter(copy -> ready.test(copy.cluster()) && copy.seen().canReplace(old.seen()))
                .map(Copy::cluster)
                .collect(Collectors.toSet());
        if (counted && spec.divided()) {
            return serving.stream()
                            .mapToLong(name -> shares.getOrDefault(name, 0))
                            .sum()
                    >= spec.replicas();
        }
        if (spec.placement() == null) {
            // A dependency leaves only after its workload, whose deletion has been judged.
            return !serving.isEmpty();
        }
        // One new copy does not replace many.
        long leaving = copies.stream()
                .map(Copy::cluster)
                .filter(name -> name.equals(old.cluster()) || !wanted.contains(name))
                .distinct()
                .count();
        return newcomers.stream().filter(serving::contains).count() >= leaving;
    }

    /** Those on record for a Work. If it was itself to replace a copy and that move is taken back, that one counts. */
    public static SortedSet<String> newcomersOf(Work work, List<Work> siblings) {
        SortedSet<String> newcomers = recordedOn(work);
        siblings.stream()
                .filter(other -> recordedOn(other).contains(work.cluster()))
                .forEach(other -> newcomers.add(other.cluster()));
        return newcomers;
    }

    private static SortedSet<String> recordedOn(Work work) {
        return Stream.of(work.metadata().annotation(Annotations.REPLACED_BY).split(",", -1))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
