package dev.flotilla.feature.failover;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.cluster.TaintPolicy;
import dev.flotilla.api.cluster.TaintPolicy.ConditionMatch;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.matching.ClusterAffinities;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Adds and removes the taints that ClusterTaintPolicies tie to clusters' conditions. */
public final class TaintPolicyController implements Controller {
    private static final Comparator<TaintPolicy> OLDEST_FIRST = Comparator.<TaintPolicy, Instant>comparing(
                    policy -> Objects.requireNonNullElse(policy.metadata().creationTimestamp(), Instant.EPOCH))
            .thenComparing(TaintPolicy::name);

    private final Clusters clusters;
    private final Events events;
    private final InstantSource clock;

    private final Store<TaintPolicy> policies;
    private final WorkQueue<Key> queue;

    public TaintPolicyController(
            Clusters clusters,
            Events events,
            InstantSource clock,
            ApiServer hub,
            InformerRegistry registry,
            Dispatcher dispatcher) {
        this.clusters = clusters;
        this.events = events;
        this.clock = clock;

        this.policies = new Store<>(hub, registry, TaintPolicy.class, Kinds.TAINT_POLICY);
        this.queue = dispatcher.queue("taint-policy", this::reconcile);
    }

    @Override
    public void watch() {
        clusters.onChange(change -> queue.add(change.latest().key(), change.lane()));
        policies.onChange(change -> clusters.cached().forEach(cluster -> queue.add(cluster.key(), change.lane())));
    }

    /** The taints that the cluster must have. */
    static List<Taint> taints(Cluster cluster, List<TaintPolicy> policies, Instant now) {
        var taints = new ArrayList<>(cluster.spec().taints());
        for (TaintPolicy policy : policies.stream().sorted(OLDEST_FIRST).toList()) {
            if (policy.metadata().terminating()
                    || !ClusterAffinities.matches(policy.spec().targetClusters(), cluster)) {
                continue;
            }
            for (TaintPolicy.PolicyTaint asked : policy.spec().taints()) {
                var taint = new Taint(asked.key(), asked.value(), asked.effect(), now);
                if (allHold(policy.spec().removeOnConditions(), cluster)) {
                    taints.removeIf(taint::sameAs);
                } else if (allHold(policy.spec().addOnConditions(), cluster)
                        && taints.stream().noneMatch(taint::sameAs)) {
                    // One policy may undo another, and that must not date the taint anew each time.
                    taints.add(cluster.spec().taints().stream()
                            .filter(taint::sameAs)
                            .findFirst()
                            .orElse(taint));
                }
            }
        }
        return Set.copyOf(taints).equals(Set.copyOf(cluster.spec().taints()))
                ? cluster.spec().taints()
                : taints;
    }

    private static boolean allHold(List<ConditionMatch> matches, Cluster cluster) {
        return !matches.isEmpty()
                && matches.stream()
                        .allMatch(match -> Condition.find(cluster.status().conditions(), match.conditionType())
                                .filter(condition -> match.statusValues().contains(condition.status())
                                        == match.operator().equals("In"))
                                .isPresent());
    }

    private void reconcile(Key key, Run run) {
        clusters.find(key).filter(cluster -> !cluster.metadata().terminating()).ifPresent(cluster -> {
            List<Taint> taints = taints(cluster, policies.readable(), Timestamps.now(clock));
            if (!taints.equals(cluster.spec().taints())) {
                clusters.update(cluster, cluster.withSpec(cluster.spec().withTaints(taints)), run);
                events.normal(
                        Events.Subject.of(Kinds.CLUSTER, cluster),
                        "TaintClusterSucceed",
                        "its taints are now " + taints);
            }
        });
    }
}
