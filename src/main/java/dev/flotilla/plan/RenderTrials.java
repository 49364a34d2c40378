package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.matching.ClusterAffinities;
import dev.flotilla.render.RenderException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Finds the Works that cannot be rendered. They can be very many, so one is rendered only where that could fail in a
 * new way. Thread-safe.
 */
final class RenderTrials {
    /** Clusters that are alike in this render a template alike, but for their names. */
    private record Likeness(BitSet rules, int share) {}

    private final List<OverridePolicy> overrides;
    private final boolean anyOverrideSetAside;
    private final Interpreter interpreter;
    private final Map<String, BitSet> rulesByCluster = new ConcurrentHashMap<>();

    RenderTrials(List<OverridePolicy> overrides, boolean anyOverrideSetAside, Interpreter interpreter) {
        this.overrides = overrides;
        this.anyOverrideSetAside = anyOverrideSetAside;
        this.interpreter = interpreter;
    }

    /**
     * Why a template's Work for a cluster cannot be rendered. The function is for one thread.
     *
     * @param render renders the Work for the named cluster
     */
    Function<Cluster, Optional<String>> failuresOf(Outcome outcome, Consumer<String> render) {
        // Only a script or a webhook can fail for one share and not for another.
        boolean scripted = interpreter
                .source(outcome.template().gvk(), Operation.REVISE_REPLICAS)
                .filter(source -> source.origin() != Source.Origin.BUILT_IN)
                .isPresent();
        var tried = new HashMap<Likeness, Optional<String>>();
        return cluster -> {
            var likeness = new Likeness(rulesFor(cluster), scripted ? outcome.share(cluster.name()) : 0);
            return !scripted && likeness.rules().isEmpty() && !anyOverrideSetAside
                    ? Optional.empty()
                    : tried.computeIfAbsent(likeness, ignored -> failure(render, cluster));
        };
    }

    private static Optional<String> failure(Consumer<String> render, Cluster cluster) {
        try {
            render.accept(cluster.name());
            return Optional.empty();
        } catch (RenderException failure) {
            return Optional.of(String.valueOf(failure.getMessage()));
        }
    }

    /** Which of all the override rules target the cluster. */
    private BitSet rulesFor(Cluster cluster) {
        return rulesByCluster.computeIfAbsent(cluster.name(), ignored -> {
            var matching = new BitSet();
            int index = 0;
            for (OverridePolicy policy : overrides) {
                matching.set(
                        index++,
                        policy.spec().overriders() != null
                                && ClusterAffinities.matches(policy.spec().targetCluster(), cluster));
                for (OverridePolicy.Rule rule : policy.spec().overrideRules()) {
                    matching.set(index++, ClusterAffinities.matches(rule.targetCluster(), cluster));
                }
            }
            return matching;
        });
    }
}
