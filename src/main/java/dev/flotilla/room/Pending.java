package dev.flotilla.room;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.fate.Seen;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JsonNode;

/** Says how much of a binding's share has yet to show as pods in a member. It counts in {@link Demand#unitOf units}. */
public final class Pending {
    private Pending() {}

    public static int shareOf(BindingSpec spec, TargetCluster target) {
        return spec.components().isEmpty() ? target.replicas() : 1;
    }

    /** Whether the copies of a kind say how many pods they have. */
    static boolean tellsItsPods(Gvk kind) {
        return kind.group().equals("apps");
    }

    /** How much of the share has pods, by what the copy last reported. */
    public static int started(Binding binding, int share, Seen seen) {
        Gvk kind = binding.templateId().gvk();
        JsonNode status = seen.status() == null ? Json.object() : seen.status().tree();
        if (tellsItsPods(kind)) {
            // A healthy one has all that it is going to, which under an autoscaler may be fewer.
            return seen.applied() && seen.healthy()
                    ? share
                    : Math.min(share, status.path("replicas").asInt(0));
        }
        // A Job has no copy where its work is done.
        boolean done = JobRuns.isJob(kind)
                && seen.equals(Seen.NOTHING)
                && Condition.holds(binding.status().conditions(), BindingStatus.FULLY_APPLIED);
        return done || (seen.applied() && (seen.healthy() || !status.isEmpty())) ? share : 0;
    }

    /**
     * The pods that are still to come, by cluster.
     *
     * @param counted how much of each target's share its cluster's figures show already
     */
    public static Map<String, List<Demand>> claimsOf(
            Binding binding,
            ToIntFunction<TargetCluster> counted,
            Function<String, Optional<Cluster>> clusters,
            Demands demands) {
        var claims = new HashMap<String, List<Demand>>();
        SingletonSupplier<Function<Cluster, List<Demand>>> units = SingletonSupplier.of(() -> demands.of(binding));
        try {
            for (TargetCluster target : binding.spec().clusters()) {
                int missing = shareOf(binding.spec(), target) - counted.applyAsInt(target);
                if (missing > 0) {
                    clusters.apply(target.name())
                            .ifPresent(cluster -> claims.put(
                                    target.name(),
                                    units.obtain().apply(cluster).stream()
                                            .map(demand -> demand.times(missing))
                                            .toList()));
                }
            }
            return claims;
        } catch (IllegalArgumentException malformed) {
            // The member makes no pod of such requests.
            return Map.of();
        }
    }
}
