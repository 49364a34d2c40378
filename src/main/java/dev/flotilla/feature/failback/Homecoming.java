package dev.flotilla.feature.failback;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Disks;
import dev.flotilla.fate.Drain;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.matching.Shares;
import dev.flotilla.scheduler.Preference;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says which clusters a placement would give more to, and whether failback may make that move. It knows no time. */
public final class Homecoming {
    private Homecoming() {}

    /** What failback would come to once every cluster that is fit now has proved itself; empty if to nothing. */
    public static String outlook(Binding binding, Preference preference) {
        if (!isMovable(binding)) {
            return "";
        }
        Placement placement = Objects.requireNonNull(binding.spec().placement());
        Predicate<Cluster> fit = cluster -> TaintHistory.isFit(cluster, placement);
        return choice(binding, preference, fit, Absences.on(binding).away())
                .map(choice -> "to " + String.join(", ", gaining(binding, choice.targets()))
                        + obstacle(binding, choice.targets(), preference.data())
                                .map(why -> " is blocked: " + why)
                                .orElse(" would follow"))
                .orElse("");
    }

    /** Whether it is ours to place, and can be moved without doing its work twice or leaving its content behind. */
    static boolean isMovable(Binding binding) {
        Gvk kind = binding.templateId().gvk();
        return binding.oursToSchedule()
                && binding.claimed()
                && !JobRuns.isJob(kind)
                && !kind.equals(Kinds.POD.gvk())
                && !Disks.isClaimOrVolume(kind);
    }

    /** A placement that gives more to clusters that are all open; empty if there is none, or room alone asks for it. */
    static Optional<Preference.Choice> choice(
            Binding binding, Preference preference, Predicate<Cluster> open, Collection<String> away) {
        return preference
                .among(cluster -> open.test(cluster) || isIn(binding, cluster.name()))
                .filter(choice -> {
                    List<String> gaining = gaining(binding, choice.targets());
                    return !gaining.isEmpty()
                            && gaining.stream()
                                    .allMatch(name -> preference
                                            .fleet()
                                            .cluster(name)
                                            .filter(open)
                                            .isPresent())
                            && (!choice.followsRoom() || gaining.stream().anyMatch(away::contains));
                });
    }

    /** Whether a cluster has a share. */
    static boolean isIn(Binding binding, String cluster) {
        return binding.spec()
                .target(cluster)
                .filter(target -> target.replicas() > 0 || !Shares.counted(binding.spec()))
                .isPresent();
    }

    static List<String> gaining(Binding binding, List<TargetCluster> targets) {
        return growth(binding.spec().clusters(), targets, Shares.counted(binding.spec()));
    }

    /** Why the move must not be made. */
    static Optional<String> obstacle(Binding binding, List<TargetCluster> targets, Set<String> data) {
        BindingSpec spec = binding.spec();
        List<String> losing = growth(targets, spec.clusters(), Shares.counted(spec));
        if (losing.stream().anyMatch(data::contains)) {
            return Optional.of(losing.stream()
                    .filter(data::contains)
                    .collect(Collectors.joining(", ", "it has data in ", ", which would be left behind")));
        }
        if (spec.purgesDirectly() && Drain.mayRunPods(binding.templateId().gvk())) {
            return Optional.of("under purgeMode Directly it would stop before it starts");
        }
        return Stream.concat(losing.stream(), gaining(binding, targets).stream())
                .filter(spec::dispatchSuspendedOn)
                .findFirst()
                .map(name -> "dispatch to " + name + " is suspended");
    }

    private static List<String> growth(List<TargetCluster> from, List<TargetCluster> to, boolean counted) {
        var before = new HashMap<String, Integer>();
        from.forEach(target -> before.put(target.name(), target.replicas()));
        return to.stream()
                .filter(target -> counted
                        ? target.replicas() > before.getOrDefault(target.name(), 0)
                        : !before.containsKey(target.name()))
                .map(TargetCluster::name)
                .toList();
    }

    /** One move at a time, so that there is a whole placement to go back to. */
    static boolean isAtRest(Binding binding, List<Work> works) {
        BindingStatus status = binding.status();
        return binding.spec().gracefulEvictionTasks().isEmpty()
                && status.schedulerObservedGeneration() == binding.metadata().generation()
                && Condition.holds(status.conditions(), BindingStatus.SCHEDULED)
                && Condition.find(status.conditions(), BindingStatus.MOVE_WAITING)
                        .filter(waiting -> waiting.reason().startsWith("Awaits"))
                        .isEmpty()
                && binding.spec().clusters().stream()
                        .allMatch(target -> works.stream()
                                .anyMatch(
                                        work -> work.cluster().equals(target.name()) && work.carriesShareOf(binding)));
    }
}
