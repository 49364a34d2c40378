package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;

/** A FederatedHPA follows a load up and down, under faults. It never scales down while a member cannot be read. */
final class AutoscalerHistory extends Story {
    private static final Key WEB = new Key("default", "web");
    private static final ResourceType LOAD =
            ResourceType.namespaced("external.metrics.k8s.io/v1beta1", "ExternalMetricValue", "queue");
    private static final int WINDOW_SECONDS = 60;

    AutoscalerHistory(long seed, List<String> trace) {
        super(seed, trace, 25);
    }

    @Override
    void play() {
        World.CLUSTERS.forEach(name -> {
            Kubelet.addNodes(world.members.get(name), 5);
            hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold"));
            new MemoryServer(world.members.get(name))
                    .create(LOAD, Manifests.named(WEB).put("value", "30"));
        });
        hub.create(Kinds.POLICY, Samples.policy(WEB.namespace(), Kinds.DEPLOYMENT, "", "{replicaScheduling: {}}"));
        hub.create(Kinds.DEPLOYMENT, Kubelet.deployment(WEB, 3));
        hub.create(Kinds.FEDERATED_HPA, yaml("""
            metadata: {namespace: default, name: web}
            spec:
              scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
              maxReplicas: 15
              metrics: [{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 10}}}]
              behavior: {scaleDown: {stabilizationWindowSeconds: %d}}
            """, WINDOW_SECONDS));
        simulation.settle();
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
        int peak = 6 + dice.below(4);
        World.CLUSTERS.forEach(name -> setLoad(name, peak));
        disturb();
        simulation.settle(Duration.ofSeconds(50));
        require(replicas() == peak, "it has " + replicas() + " replicas for a load of " + peak);

        // The others say that the load has gone, and this one would still show it.
        String silent = dice.pick(World.CLUSTERS);
        world.down.add(silent);
        World.CLUSTERS.stream().filter(name -> !name.equals(silent)).forEach(name -> setLoad(name, 3));
        long before = world.hub.version();
        misbehave(dice.below(5));
        simulation.network.writesUntilCrash = 0;
        simulation.settle(Duration.ofSeconds(2 * WINDOW_SECONDS));
        require(
                world.hub.log(Kinds.DEPLOYMENT).stream()
                        .filter(revision -> revision.version() > before)
                        .allMatch(revision ->
                                revision.after().at("/spec/replicas").asInt() == peak),
                "it scaled while " + silent + " could not be read");

        setLoad(silent, 3);
        disturb();
        simulation.settle(Duration.ofSeconds(2 * WINDOW_SECONDS));
        require(replicas() == 3, "it has " + replicas() + " replicas for a load of 3");
        simulation.requireQuietRestart();
    }

    private void disturb() {
        simulation.network.failures = dice.pick(List.of(0, 3, 10));
        misbehave(dice.below(6));
        simulation.heal();
    }

    private void setLoad(String member, int replicas) {
        new MemoryServer(world.members.get(member))
                .patch(LOAD, WEB, Json.object().put("value", String.valueOf(10 * replicas)));
    }

    private int replicas() {
        return world.hub.find(Kinds.DEPLOYMENT, WEB).at("/spec/replicas").asInt();
    }
}
