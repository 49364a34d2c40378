package dev.flotilla.scheduler;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import java.time.Instant;
import java.util.List;

/** Clusters and bindings for the scheduler's tests. */
final class Placements {
    static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    static final Placer PLACER = new Placer(false);
    static final String STATIC = "replicaScheduling: {}";
    static final String DYNAMIC = "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}";
    static final String AGGREGATED = "replicaScheduling: {replicaDivisionPreference: Aggregated}";

    private Placements() {}

    /** A cluster with room for that many replicas of {@link #binding}. */
    static Cluster cluster(String name, int cpus, String spec) {
        return Flow.read(
                Cluster.class,
                "{metadata: {name: " + name + ", labels: {env: prod}}, spec: {" + spec + "}, status: {"
                        + "apiEnablements: [{groupVersion: apps/v1, resources: [{kind: Deployment}]}],"
                        + "resourceSummary: {allocatable: {pods: 1000, cpu: " + cpus + "}}}}");
    }

    static Fleet fleet(String cpusByName) {
        return Fleet.of(Flow.targets(cpusByName).stream()
                .map(each -> cluster(each.name(), each.replicas(), ""))
                .toList());
    }

    static Binding binding(int replicas, String placement) {
        return Flow.read(
                Binding.class,
                "{metadata: {namespace: shop, name: web}, spec: {"
                        + "resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web},"
                        + "replicaRequirements: {resourceRequest: {cpu: 1}}, replicas: " + replicas + ", placement: {"
                        + placement + "}}}");
    }

    /** The binding as it stands once the decision is written. */
    static Binding settle(Binding binding, Fleet fleet) {
        Decision decision = PLACER.decide(binding, fleet, List.of(), NOW);
        return decision.binding().withStatus(decision.applyTo(binding.status()));
    }

    static Binding scaled(Binding binding, int replicas) {
        return binding.withSpec(binding.spec().withReplicas(replicas));
    }

    static String reason(Binding binding) {
        return Condition.find(binding.status().conditions(), BindingStatus.SCHEDULED)
                .orElseThrow()
                .reason();
    }
}
