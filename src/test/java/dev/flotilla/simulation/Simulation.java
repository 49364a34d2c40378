package dev.flotilla.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Steps replicas, watches, Kubernetes' controllers and the clock, one at a time, in the order that the dice give. */
final class Simulation implements AutoCloseable {
    /** Longer than the longest back-off and the grace period of an eviction. */
    private static final Duration QUIET = Duration.ofSeconds(32);

    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final int MOST_STEPS_TO_SETTLE = 50_000;
    private static final int DEEPEST_INTERLEAVING = 3;

    final Network network;
    final List<Replica> replicas = new ArrayList<>();

    /** Happens now and then in the middle of a reconcile. */
    Runnable disturbance = () -> {};

    /** The share of the moments around API calls at which other things happen, in percent. */
    int interleaving;

    /** The share of new watches, of kinds that have objects, whose first list is late or fails, in percent. */
    int lateLists;

    private final World world;
    private final Dice dice;
    private final List<Controllers> controllers = new ArrayList<>();
    /** Null in a history with no pull member. */
    private Replica agent;

    private long steps = 1;
    private int started;

    Simulation(World world, DeletionOracle oracle, int replicaCount, boolean membersRollOut) {
        this.world = world;
        this.dice = world.dice;
        this.network = new Network(world, oracle, this::meanwhile);
        controllers.add(new Controllers(world, world.hub, false));
        world.members.values().forEach(member -> controllers.add(new Controllers(world, member, membersRollOut)));
        for (int count = 0; count < replicaCount; count++) {
            replicas.add(new Replica("replica" + ++started, world, network));
        }
        restartAgent();
        elect();
    }
    /** Gives the lease to any one replica. */
    void elect() {
        elect(dice.pick(replicas));
    }

    void elect(Replica leader) {
        dropLease();
        world.note(() -> leader.name + " takes the lease");
        leader.holdsLease = true;
        leader.tick();
    }

    void dropLease() {
        for (Replica replica : replicas) {
            replica.holdsLease = false;
            replica.tick();
        }
    }

    /** Replaces the leader's process, or any if none leads. Not during a reconcile. */
    void restart() {
        Replica dead =
                replicas.stream().filter(each -> each.holdsLease).findFirst().orElse(replicas.get(0));
        world.note(() -> dead.name + " dies");
        dead.beans.close();
        replicas.set(replicas.indexOf(dead), new Replica("replica" + ++started, world, network));
        if (world.hasAgent && dice.percent(50)) {
            restartAgent();
        }
        elect();
    }

    void restartAgent() {
        stopAgent();
        agent = world.hasAgent ? Replica.agent("agent" + ++started, world, network) : null;
    }

    void stopAgent() {
        if (agent != null) {
            world.note(() -> agent.name + " dies");
            agent.beans.close();
            agent = null;
        }
    }

    private List<Replica> processes() {
        return agent == null
                ? replicas
                : Stream.concat(replicas.stream(), Stream.of(agent)).toList();
    }

    /** On a settled fleet, a restart must write nothing. */
    void requireQuietRestart() {
        long writes = network.writes;
        interleaving = 0;
        restart();
        settle();
        if (network.writes != writes) {
            throw new AssertionError("a restart of a settled fleet wrote: " + network.lastWrite);
        }
    }

    List<Watch> watches() {
        var watches = new ArrayList<Watch>();
        processes().forEach(replica -> replica.connections.forEach(server -> watches.addAll(server.watches())));
        return watches;
    }

    /** Lets many of a replica's watches fall far behind. */
    void starve(Replica replica) {
        replica.connections.stream()
                .flatMap(server -> server.watches().stream())
                .filter(watch -> dice.percent(50))
                .forEach(watch -> {
                    watch.stalledUntil = steps + 150 + dice.below(150);
                    world.note(() -> "stalls for " + replica.name + ": " + watch);
                });
    }

    void stall(Watch watch) {
        watch.stalledUntil = steps + 1 + dice.below(dice.percent(50) ? 40 : 250);
        world.note(() -> "stalls: " + watch);
    }

    /** Runs at most so many steps. Time passes when nothing else can, and sometimes even so. */
    void run(int count) {
        for (int done = 0; done < count; done++) {
            try {
                if (dice.percent(4)) {
                    pass(Duration.ofMillis(dice.below(400)));
                } else if (!step()) {
                    if (nextDue().isAfter(world.instant().plusSeconds(1)) && dice.percent(50)) {
                        return;
                    }
                    advanceTo(nextDue());
                }
            } catch (Network.Crash crash) {
                if (network.depth() > 0) {
                    throw crash;
                }
                // The crash has gone through every reconcile under way, whoever ran it.
                restartAgent();
                restart();
            }
        }
    }

    /** Like {@link #run}, but nothing in the middle of a reconcile. */
    void runIfIdle(int count) {
        if (network.depth() == 0) {
            run(count);
        }
    }

    /** Takes the hub back to a version. Not during a reconcile. Its watches break, and each lists again in its own time. */
    void restore(long version, boolean bumped) {
        world.note(() -> "the hub is restored to " + version + (bumped ? ", with its revision bumped" : ""));
        world.restored = true;
        world.hub.restore(version, bumped);
        world.rollbacks.restored();
        controllers.forEach(Controllers::forget);
        watches().stream().filter(watch -> watch.store().equals(world.hub)).forEach(watch -> {
            watch.interrupt();
            if (dice.percent(30)) {
                stall(watch);
            }
        });
    }

    void pass(Duration time) {
        advanceTo(world.instant().plus(time));
    }

    /** Ends every fault. No cache is refreshed and no key is enqueued. */
    void heal() {
        world.note(() -> "the faults stop");
        network.failures = 0;
        network.writesUntilCrash = 0;
        lateLists = 0;
        disturbance = () -> {};
        world.down.clear();
        world.stalled.clear();
        network.landDelayed();
        watches().forEach(watch -> watch.stalledUntil = steps);
        if (replicas.stream().noneMatch(replica -> replica.holdsLease)) {
            elect();
        }
    }

    /** Runs until nothing has been written for longer than any of the product's timers. */
    void settle() {
        advanceTo(settle(QUIET));
    }

    /** Returns when the quiet time ends. Nothing is due before then. */
    Instant settle(Duration quiet) {
        Instant deadline = world.instant().plus(PATIENCE);
        long lastStep = steps + MOST_STEPS_TO_SETTLE;
        Instant quietSince = world.instant();
        long writes = network.writes;
        while (true) {
            if (steps > lastStep || world.instant().isAfter(deadline)) {
                throw new AssertionError("the fleet never settles; the last write was " + network.lastWrite);
            }
            if (step()) {
                continue;
            }
            if (writes != network.writes) {
                writes = network.writes;
                quietSince = world.instant();
            }
            if (nextDue().isAfter(quietSince.plus(quiet))) {
                return quietSince.plus(quiet);
            }
            advanceTo(nextDue());
        }
    }

    @Override
    public void close() {
        processes().forEach(replica -> replica.beans.close());
    }

    private void meanwhile() {
        if (network.depth() < DEEPEST_INTERLEAVING && dice.percent(interleaving)) {
            world.note(() -> "  meanwhile {");
            if (dice.percent(20)) {
                disturbance.run();
            }
            int count = 1 + dice.below(dice.percent(80) ? 6 : 30);
            while (count > 0 && step()) {
                count--;
            }
            world.note(() -> "  }");
        }
    }

    private Instant nextDue() {
        return processes().stream()
                .flatMap(replica -> replica.dispatcher.nextDue().stream())
                .min(Comparator.naturalOrder())
                .orElseGet(() -> world.instant().plus(QUIET).plusSeconds(1));
    }

    private void advanceTo(Instant time) {
        world.advanceTo(time);
        processes().forEach(Replica::tick);
    }

    /** Returns whether there was anything to do. */
    private boolean step() {
        steps++;
        int roll = dice.below(100);
        if (roll < 50) {
            return runTask() || deliver() || doChore();
        }
        return roll < 92 ? deliver() || runTask() || doChore() : doChore() || runTask() || deliver();
    }

    private boolean runTask() {
        List<Replica> processes = processes();
        int first = dice.below(processes.size());
        for (int offset = 0; offset < processes.size(); offset++) {
            Replica replica = processes.get((first + offset) % processes.size());
            if (!replica.tasks.isEmpty()) {
                network.run(replica, replica.tasks.remove(dice.below(replica.tasks.size())));
                return true;
            }
        }
        return false;
    }

    private boolean deliver() {
        var pending = new ArrayList<Watch>();
        for (Watch watch : watches()) {
            if (watch.stalledUntil == 0) {
                greet(watch);
            }
            if (watch.stalledUntil <= steps && watch.pending()) {
                pending.add(watch);
            }
        }
        if (pending.isEmpty()) {
            return false;
        }
        Watch watch = dice.pick(pending);
        do {
            world.note(() -> "watch " + watch);
            watch.step();
        } while (watch.pending() && dice.percent(70));
        processes().stream()
                .filter(replica -> replica.holdsLease && !replica.dispatcher.leading())
                .forEach(Replica::tick);
        return true;
    }

    private void greet(Watch watch) {
        watch.stalledUntil = steps;
        if (watch.hasHadObjects() && dice.percent(lateLists)) {
            if (dice.percent(50)) {
                watch.expire();
            }
            stall(watch);
        }
    }

    private boolean doChore() {
        Optional<Controllers.Chore> chore = dice.any(
                controllers.stream().flatMap(each -> each.chores().stream()).toList());
        chore.ifPresent(chosen -> {
            world.note(chosen::description);
            chosen.action().run();
        });
        return chore.isPresent();
    }
}
