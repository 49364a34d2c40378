package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A story of a cluster that is drained and recovers, under faults. Its replicas return, and none is ever missing. */
final class FailbackHistory extends Story {
    private static final Key WEB = new Key("default", "web");
    private static final Key HOME = Key.clusterScoped("east");
    private static final Duration WAIT = Duration.ofSeconds(20);
    private static final Duration TIMEOUT = Duration.ofSeconds(25);
    private static final Duration BACK_OFF = Duration.ofMinutes(1);
    private static final String DIVIDED = "replicaScheduling: {replicaSchedulingType: Divided}";
    private static final String TERMS =
            "clusterAffinities: [{affinityName: home, clusterNames: [east]}, {affinityName: spare, clusterNames: [west]}]";

    private final int replicas;

    /** No replica may be given to the recovered cluster before this. */
    private Instant earliest = Instant.MIN;

    private boolean wasHome;

    FailbackHistory(long seed, List<String> trace) {
        super(seed, trace, 25);
        replicas = 3 + dice.below(4);
    }

    @Override
    void play() {
        setUp();
        Map<String, Integer> atHome = running();
        taint("[{key: drain, effect: NoExecute}]");
        simulation.settle();
        Map<String, Integer> away = running();
        require(atHome.containsKey(HOME.name()) && !away.containsKey(HOME.name()), "it did not fail over");

        oracle.settled();
        oracle.afterEachChange = this::requireReadyReplicas;
        oracle.afterEachBinding = this::requirePatience;
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
        boolean sick = dice.percent(40);
        if (sick) {
            // From the start, since any step may pass the whole wait.
            world.stalled.add(HOME.name());
        }
        recover();
        if (dice.percent(40)) {
            simulation.run(dice.below(30));
            relapse();
        }
        disturb();
        if (sick) {
            world.stalled.add(HOME.name());
            awaitUndo(away);
        }
        world.stalled.clear();
        // Past every back-off that the faults can have caused.
        simulation.settle(Duration.ofMinutes(5));
        requireReadyReplicas();
        require(running().equals(atHome), "it ended as " + running() + " and not as " + atHome);
        require(
                world.hub.all(Kinds.WORK).size() == atHome.size()
                        && Trees.annotation(world.hub.all(Kinds.BINDING).get(0), Annotations.RETURNING)
                                .isEmpty(),
                "the move has not been finished on the hub");

        simulation.requireQuietRestart();
    }

    private void setUp() {
        World.CLUSTERS.forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        String placement = dice.pick(List.of(DIVIDED, TERMS, TERMS + ", " + DIVIDED));
        hub.create(Kinds.POLICY, Samples.policy(WEB.namespace(), Kinds.DEPLOYMENT, WEB.name(), "{" + placement + "}"));
        if (dice.percent(40)) {
            // It limits the waits of other moves, but not those of a failback.
            hub.patch(
                    Kinds.POLICY,
                    WEB,
                    yaml(
                            "spec: {failover: {application: {decisionConditions: {tolerationSeconds: 3000}, gracePeriodSeconds: 5}}}"));
        }
        if (dice.percent(50)) {
            // A copy that a healthy one has replaced is not counted, so this must hold nothing up.
            hub.create(Kinds.DELETION_BUDGET, yaml("{metadata: {name: none}, spec: {maxDeletions: 0}}"));
        }
        hub.create(Kinds.REBALANCE_POLICY, yaml("""
                metadata: {namespace: default, name: web}
                spec:
                  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
                  failback: {afterSeconds: %d, timeoutSeconds: %d}
                """, WAIT.toSeconds(), TIMEOUT.toSeconds()));
        hub.create(Kinds.DEPLOYMENT, Manifests.template(Kinds.DEPLOYMENT, WEB, "red", 1, replicas, ""));
        simulation.settle();
    }

    private void recover() {
        taint("[]");
        earliest = world.instant().plus(WAIT);
    }

    /** A taint that comes and goes starts the wait again, even if no process was there to see it. */
    private void relapse() {
        if (world.instant().plusSeconds(12).isBefore(earliest)) {
            simulation.pass(Duration.ofSeconds(10));
            taint("[{key: again, effect: NoSchedule}]");
            simulation.run(dice.below(2) * dice.below(20));
            recover();
            simulation.settle(Duration.ZERO);
        }
    }

    private void disturb() {
        simulation.network.failures = dice.pick(List.of(0, 3, 10));
        misbehave(dice.below(7));
        simulation.heal();
    }

    /** Replicas that never turn healthy are taken away again, and the next try waits. */
    private void awaitUndo(Map<String, Integer> away) {
        Instant end = world.instant().plus(Duration.ofMinutes(5));
        while (!hasBeenTried() || !running().equals(away)) {
            require(world.instant().isBefore(end), "it is stuck half-moved, as " + running());
            simulation.settle(Duration.ZERO);
            simulation.pass(Duration.ofSeconds(2));
        }
    }

    private boolean hasBeenTried() {
        return world.members.get(HOME.name()).log(Kinds.DEPLOYMENT).stream()
                        .filter(revision -> revision.before() == null)
                        .count()
                > 1;
    }

    private void requireReadyReplicas() {
        int ready = world.members.values().stream()
                .flatMap(member -> Stream.ofNullable(member.find(Kinds.DEPLOYMENT, WEB)))
                .mapToInt(copy -> Math.min(
                        copy.at("/spec/replicas").asInt(),
                        copy.at("/status/readyReplicas").asInt(0)))
                .sum();
        require(ready >= replicas, "a failback left " + ready + " of " + replicas + " replicas ready");
    }

    /** Judges each version of the binding as it is written. */
    private void requirePatience(ObjectNode binding) {
        boolean home = Intent.scheduled(binding).contains(HOME.name());
        require(!home || wasHome || !world.instant().isBefore(earliest), "it returned before " + earliest);
        if (wasHome && !home) {
            // The product dates the failure when it decides, and the write may take a moment.
            earliest = world.instant().plus(BACK_OFF).minusSeconds(1);
        }
        wasHome = home;
    }

    private Map<String, Integer> running() {
        var shares = new TreeMap<String, Integer>();
        world.members.forEach((name, member) -> Optional.ofNullable(member.find(Kinds.DEPLOYMENT, WEB))
                .ifPresent(copy -> shares.put(name, copy.at("/spec/replicas").asInt())));
        return shares;
    }

    private void taint(String taints) {
        world.note(() -> "USER sets the taints of " + HOME + " to " + taints);
        hub.patch(Kinds.CLUSTER, HOME, yaml("spec: {taints: %s}", taints));
    }
}
