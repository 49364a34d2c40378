package dev.flotilla.feature.rollout;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.matching.ClusterAffinities;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Which stage, and so which revision, a cluster has. */
public final class Stages {
    private static final Set<String> CONFIGURATION = Set.of("ConfigMap.", "Secret.");

    private Stages() {}

    /** Whether a kind passes a stage on the health of the workloads that depend on it. */
    public static boolean followsDependants(Gvk kind) {
        return CONFIGURATION.contains(kind.groupKind());
    }

    /** The index of the first stage that matches; their number if none does. */
    static int indexOf(List<RolloutPolicy.Stage> stages, Cluster cluster) {
        int index = 0;
        while (index < stages.size()
                && !ClusterAffinities.matches(stages.get(index).clusters(), cluster)) {
            index++;
        }
        return index;
    }

    /** A cluster that a rollout has not met starts on the stable revision, unless its stage has passed. */
    public static ToIntFunction<Cluster> revisions(RolloutRecord.State state) {
        Map<String, Integer> assigned = state.clusters().stream()
                .collect(Collectors.toMap(RolloutRecord.Assignment::name, RolloutRecord.Assignment::revision));
        return cluster -> assigned.getOrDefault(
                cluster.name(),
                indexOf(state.passed(), cluster) < state.passed().size() ? state.target() : state.stable());
    }

    /** The names of the clusters in each stage that has any, by its index in {@link RolloutPolicy#allStages}. */
    public static SortedMap<Integer, List<String>> membersOf(RolloutPolicy policy, List<Cluster> clusters) {
        List<RolloutPolicy.Stage> stages = policy.allStages();
        var byStage = new TreeMap<Integer, List<String>>();
        clusters.forEach(cluster -> byStage.computeIfAbsent(indexOf(stages, cluster), ignored -> new ArrayList<>())
                .add(cluster.name()));
        return byStage;
    }

    /** The stages that hold any of these clusters, in words. */
    public static List<String> describe(RolloutPolicy policy, List<Cluster> clusters) {
        List<RolloutPolicy.Stage> stages = policy.allStages();
        return membersOf(policy, clusters).entrySet().stream()
                .map(each -> describe(stages.get(each.getKey()), each.getValue()))
                .toList();
    }

    private static String describe(RolloutPolicy.Stage stage, List<String> clusters) {
        return stage.name() + ": " + String.join(", ", clusters)
                + (stage.approval() ? ", once approved" : "")
                + (stage.maxConcurrent() == null ? "" : ", " + stage.maxConcurrent() + " at a time")
                + (stage.soakSeconds() == 0 ? "" : ", with a soak of " + stage.soakSeconds() + " s");
    }
}
