package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A burst of workloads that are placed by room, and then a member that cannot schedule. No cluster is ever overfilled. */
final class RoomHistory extends Story {
    private static final String DYNAMIC = "{replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}";
    private static final String AGGREGATED = "{replicaScheduling: {replicaDivisionPreference: Aggregated}}";

    private final Map<String, Integer> nodes = new TreeMap<>();
    private int asked;

    RoomHistory(long seed, List<String> trace) {
        super(seed, trace, 25);
    }

    @Override
    void play() {
        World.CLUSTERS.forEach(name -> {
            addNodes(name, 2 + dice.below(3));
            hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold"));
        });
        hub.create(
                Kinds.POLICY, Samples.policy("default", Kinds.DEPLOYMENT, "", dice.pick(List.of(DYNAMIC, AGGREGATED))));
        simulation.settle();
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
        oracle.afterEachBinding = binding -> requireRoom();
        burst();
        oracle.afterEachBinding = binding -> {};
        relieve();
        simulation.requireQuietRestart();
    }

    /** A new process cannot know which pods its first survey lacks, so processes fail only while none starts. */
    private void burst() {
        boolean changesProcess = dice.percent(50);
        if (changesProcess) {
            world.stalled.addAll(World.CLUSTERS);
        }
        simulation.network.failures = dice.pick(List.of(0, 3, 10));
        int room = nodes.values().stream().mapToInt(Integer::intValue).sum();
        for (int number = 0; asked <= room; number++) {
            int replicas = 1 + dice.below(4);
            asked += replicas;
            hub.create(Kinds.DEPLOYMENT, Kubelet.deployment(new Key("default", "app" + number), replicas));
            simulation.run(dice.below(2) * dice.below(120));
            simulation.stall(dice.pick(
                    simulation.watches().stream().filter(Watch::hasHadObjects).toList()));
            misbehave(changesProcess ? dice.below(2) : 0);
        }
        simulation.heal();
        simulation.settle(Duration.ofSeconds(70));
        requireRoom();
        require(readyPods() < asked, "more replicas run than there is room for");
        addNodes(dice.pick(World.CLUSTERS), asked - readyPods());
        simulation.settle();
        require(readyPods() == asked, "only " + readyPods() + " of " + asked + " replicas run, although there is room");
    }

    private void relieve() {
        String jammed = dice.pick(World.CLUSTERS);
        World.CLUSTERS.forEach(name -> addNodes(name, name.equals(jammed) ? 8 : 3));
        world.jammed.add(jammed);
        hub.create(
                Kinds.REBALANCE_POLICY,
                yaml(
                        "{metadata: {namespace: default, name: all}, spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], unschedulable: {afterSeconds: 20}}}"));
        simulation.settle();
        long start = world.members.get(jammed).version();
        hub.create(Kinds.DEPLOYMENT, Kubelet.deployment(new Key("default", "late"), 5));
        simulation.network.failures = dice.pick(List.of(0, 3, 10));
        misbehave(dice.below(7));
        simulation.heal();
        simulation.settle(Duration.ofMinutes(2));
        require(
                readyPods() == asked + 5,
                "unschedulable replicas have not moved: " + readyPods() + " of " + (asked + 5) + " run");
        List<ObjectStore.Revision> gone = world.members.get(jammed).log(Kinds.POD).stream()
                .filter(revision -> revision.version() > start && revision.after() == null)
                .toList();
        // A placement whose write may have landed holds its room, so the next try may choose another cluster.
        boolean wasStuck = world.members.get(jammed).log(Kinds.DEPLOYMENT).stream()
                .anyMatch(revision -> revision.version() > start && revision.before() == null);
        require(
                wasStuck != gone.isEmpty() && gone.stream().noneMatch(revision -> Kubelet.isBound(revision.before())),
                "a ready replica left " + jammed + ", or none was stuck there");
    }

    private void addNodes(String cluster, int count) {
        Kubelet.addNodes(world.members.get(cluster), count);
        nodes.merge(cluster, count, Integer::sum);
    }

    private void requireRoom() {
        nodes.forEach((cluster, count) -> {
            int placed = world.hub.all(Kinds.BINDING).stream()
                    .flatMap(binding -> binding.at("/spec/clusters").valueStream())
                    .filter(target -> target.path("name").asString().equals(cluster))
                    .mapToInt(target -> target.path("replicas").asInt(0))
                    .sum();
            require(placed <= count, cluster + " was given " + placed + " replicas for " + count + " nodes");
        });
    }

    private int readyPods() {
        return (int) world.members.values().stream()
                .flatMap(member -> member.all(Kinds.POD).stream())
                .filter(Kubelet::isBound)
                .count();
    }
}
