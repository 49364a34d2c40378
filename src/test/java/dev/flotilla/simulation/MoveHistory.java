package dev.flotilla.simulation;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A story of moves, one at a time and under faults, none of which may lower the ready replicas. */
final class MoveHistory extends Story {
    private static final Key WEB = new Key("default", "web");
    private static final int MOVES = 3;

    private final int replicas;
    private long movedAt;

    MoveHistory(long seed, List<String> trace) {
        super(seed, trace, 25);
        replicas = 1 + dice.below(6);
    }

    @Override
    void play() {
        World.CLUSTERS.forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        hub.create(Kinds.POLICY, Samples.policy(WEB.namespace(), Kinds.DEPLOYMENT, WEB.name(), placement()));
        hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", 1, replicas, ""));
        simulation.settle(Duration.ofSeconds(1));
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
        oracle.afterEachChange = this::requireReadyReplicas;
        for (int count = 0; count < MOVES; count++) {
            oracle.settled();
            movedAt = world.hub.version();
            simulation.network.failures = dice.pick(List.of(0, 3, 10));
            World.CLUSTERS.stream().filter(name -> dice.percent(50)).forEach(world.stalled::add);
            move();
            for (int round = dice.below(6); round > 0; round--) {
                simulation.run(dice.below(80));
                dice.pick(List.<Runnable>of(
                                simulation::restart,
                                simulation::elect,
                                () -> simulation.stall(dice.pick(simulation.watches())),
                                () -> simulation.pass(Duration.ofSeconds(25))))
                        .run();
            }
            simulation.heal();
            simulation.settle();
            requireReadyReplicas();
        }
        Convergence.check(world);
    }

    private void move() {
        Key cluster = Key.clusterScoped(dice.pick(World.CLUSTERS));
        int roll = dice.below(10);
        if (roll < 6 || world.hub.find(Kinds.CLUSTER, cluster) == null) {
            String placement = placement();
            world.note(() -> "USER places it by " + placement);
            hub.patch(Kinds.POLICY, WEB, Samples.yaml("spec: {placement: %s}", placement));
        } else if (roll < 9) {
            world.note(() -> "USER drains " + cluster);
            hub.patch(Kinds.CLUSTER, cluster, Samples.yaml("spec: {taints: [{key: drain, effect: NoExecute}]}"));
        } else {
            world.note(() -> "USER removes " + cluster);
            hub.delete(Kinds.CLUSTER, cluster, "");
        }
    }

    private String placement() {
        String certain = dice.pick(World.CLUSTERS);
        List<String> names = World.CLUSTERS.stream()
                .filter(name -> name.equals(certain) || dice.percent(40))
                .toList();
        return "{clusterAffinity: {clusterNames: " + names + "}, replicaScheduling: {replicaSchedulingType: Divided}}";
    }

    /** A copy in a cluster that seems down does not count as serving. */
    private void requireReadyReplicas() {
        int ready = world.members.values().stream()
                .flatMap(member -> Stream.ofNullable(member.find(Kinds.DEPLOYMENT, WEB)))
                .mapToInt(copy -> Math.min(
                        copy.at("/spec/replicas").asInt(),
                        copy.at("/status/readyReplicas").asInt(0)))
                .sum();
        boolean outage = world.hub.log(Kinds.CLUSTER).stream()
                .anyMatch(revision -> revision.version() > movedAt
                        && revision.after() != null
                        && !Trees.holds(revision.after(), "Ready"));
        if (ready < replicas && !outage) {
            throw new AssertionError("a move left " + ready + " of " + replicas + " replicas ready");
        }
    }
}
