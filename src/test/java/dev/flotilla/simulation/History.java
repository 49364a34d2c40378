package dev.flotilla.simulation;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.recovery.Recovery;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One seed's story: a fleet is set up, disturbed, left to settle, checked, and restarted. */
final class History {
    /** Long enough for every stage to look at every object after a start, and for its Events to go out. */
    private static final Duration AFTER_RESTART = Duration.ofSeconds(5);

    private static final int MOVE_HISTORY_EVERY = 10;
    private static final int JOB_HISTORY_DIGIT = 5;
    private static final int ROLLOUT_HISTORY_DIGIT = 8;
    private static final int DRIFT_HISTORY_REST = 23;
    private static final int BRAKE_HISTORY_REST = 7;
    private static final int FAILBACK_HISTORY_REST = 17;

    private final World world;
    private final Dice dice;
    private final Users users;
    private final DeletionOracle oracle;
    private final Simulation simulation;
    private final List<Runnable> edits;
    private final List<Runnable> faults;
    private final boolean restores;
    private int disturbancesLeft;
    private long backup;

    private History(long seed, List<String> trace) {
        world = new World(seed, trace);
        dice = world.dice;
        boolean membersRollOut = dice.percent(60);
        users = new Users(world, membersRollOut);
        oracle = new DeletionOracle(world);
        simulation = new Simulation(world, oracle, dice.percent(25) ? 2 : 1, membersRollOut);
        // Each history leaves some kinds out, so that the others meet more often.
        edits = someOf(Stream.concat(users.edits().stream(), Stream.<Runnable>of(this::takeAnEditBack))
                .toList());
        restores = dice.percent(15);
        faults = someOf(List.of(
                this::stallWatch,
                this::stallWatch,
                this::expireWatch,
                this::toggleOutage,
                this::changeLeader,
                this::crash,
                this::crash,
                simulation.network::landDelayed,
                this::failACopy,
                () -> simulation.pass(Duration.ofSeconds(1 + dice.below(25)))));
    }

    /**
     * Returns how many deletions the oracle judged.
     *
     * @param trace receives everything that happens; null for speed
     * @throws AssertionError if a promise is broken
     */
    static int run(long seed, List<String> trace) {
        if (seed % MOVE_HISTORY_EVERY == 0) {
            return new MoveHistory(seed, trace).run();
        }
        if (seed % MOVE_HISTORY_EVERY == JOB_HISTORY_DIGIT) {
            return JobHistory.run(seed, trace);
        }
        if (seed % MOVE_HISTORY_EVERY == ROLLOUT_HISTORY_DIGIT) {
            return new RolloutHistory(seed, trace).run();
        }
        if (seed % (2 * MOVE_HISTORY_EVERY) == BRAKE_HISTORY_REST) {
            return new BrakeHistory(seed, trace).run();
        }
        if (seed % (2 * MOVE_HISTORY_EVERY) == FAILBACK_HISTORY_REST) {
            return new FailbackHistory(seed, trace).run();
        }
        if (seed % (5 * MOVE_HISTORY_EVERY) == DRIFT_HISTORY_REST) {
            return new DriftHistory(seed, trace).run();
        }
        Story story = switch ((int) (seed % (5 * MOVE_HISTORY_EVERY))) {
            case 11, 31 -> new RoomHistory(seed, trace);
            case 12, 32 -> new ServicesHistory(seed, trace);
            case 13 -> new AutoscalerHistory(seed, trace);
            default -> null;
        };
        if (story != null) {
            return story.run();
        }
        var history = new History(seed, trace);
        try (history.simulation;
                var log = new UnexpectedErrors()) {
            history.play();
            log.requireNone();
        }
        return history.oracle.deletions;
    }

    private void play() {
        users.setUp();
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
        if (dice.percent(80)) {
            simulation.settle(Duration.ofSeconds(1));
            oracle.settled();
        }
        simulation.network.failures = dice.pick(List.of(0, 3, 10, 25));
        simulation.lateLists = dice.pick(List.of(10, 25, 50));
        simulation.disturbance = this::disturb;
        disturbancesLeft = 4 + dice.below(20);
        backup = world.hub.version();
        while (disturbancesLeft > 0) {
            if (restores && dice.percent(20)) {
                backUpOrRestore();
            }
            disturb();
            simulation.run(dice.below(dice.percent(60) ? 12 : 80));
            Truth.checkMeanwhile(world, simulation.replicas);
        }
        simulation.heal();
        simulation.settle();
        if (world.restored) {
            var recovery = new Recovery(new MemoryServer(world.hub));
            recovery.list().forEach(held -> recovery.accept(held.cluster(), world.instant()));
            simulation.settle();
            users.clearStrays();
            simulation.settle();
        }
        Convergence.check(world);
        Agreement.checkCaches(world, simulation.replicas);
        Agreement.checkPlan(world);
        Truth.checkRemembered(world, simulation.replicas);

        long writes = simulation.network.writes;
        simulation.interleaving = 0;
        simulation.restart();
        simulation.settle(AFTER_RESTART);
        if (simulation.network.writes != writes) {
            throw new AssertionError("a restart of a settled fleet wrote: " + simulation.network.lastWrite);
        }
    }

    private void disturb() {
        if (disturbancesLeft-- > 0) {
            if (simulation.replicas.size() > 1 && dice.percent(15)) {
                changeLeader();
            } else {
                dice.pick(dice.percent(60) ? edits : faults).run();
            }
        }
    }

    private void backUpOrRestore() {
        if (dice.percent(30)) {
            backup = world.hub.version();
        } else {
            simulation.restore(backup, dice.percent(50));
        }
    }

    /** The control plane acts on the edit, and may hear of its reversal only much later. */
    private void takeAnEditBack() {
        Runnable reversal = users.editPolicyForAWhile();
        simulation.runIfIdle(dice.below(60));
        simulation.watches().stream()
                .filter(watch ->
                        watch.type().gvk().group().equals(Kinds.POLICY.gvk().group()) && dice.percent(60))
                .forEach(simulation::stall);
        reversal.run();
    }

    /** Copies turn unhealthy, and often their member then goes away for a while. */
    private void failACopy() {
        if (!users.askForFailover()) {
            return;
        }
        String member = users.breakAMember();
        simulation.runIfIdle(40);
        if (dice.percent(50) && world.down.add(member)) {
            world.note(() -> "down: " + world.down);
            simulation.runIfIdle(60);
            simulation.pass(Duration.ofSeconds(8));
            simulation.runIfIdle(40);
            world.down.remove(member);
            world.note(() -> "down: " + world.down);
        }
        simulation.pass(Duration.ofSeconds(dice.below(15)));
    }

    private List<Runnable> someOf(List<Runnable> all) {
        Runnable certain = dice.pick(all);
        return all.stream()
                .filter(each -> each.equals(certain) || dice.percent(55))
                .toList();
    }

    private Optional<Watch> anyWatch() {
        return dice.any(
                simulation.watches().stream().filter(Watch::hasHadObjects).toList());
    }

    private void stallWatch() {
        anyWatch().ifPresent(simulation::stall);
    }

    private void expireWatch() {
        anyWatch().ifPresent(watch -> {
            world.note(() -> "expires: " + watch);
            watch.expire();
            simulation.stall(watch);
        });
    }

    private void toggleOutage() {
        String server = dice.any(List.copyOf(world.down))
                .filter(down -> dice.percent(60))
                .orElseGet(() -> dice.percent(15) ? world.hub.name() : dice.pick(World.CLUSTERS));
        if (!world.down.remove(server)) {
            world.down.add(server);
        }
        world.note(() -> "down: " + world.down);
    }

    private void changeLeader() {
        Optional<Replica> standby = simulation.replicas.stream()
                .filter(replica -> !replica.holdsLease)
                .findFirst();
        if (standby.isPresent() && simulation.network.depth() == 0 && dice.percent(70)) {
            simulation.starve(standby.get());
            dice.pick(edits).run();
            simulation.run(120);
            simulation.elect(simulation.replicas.contains(standby.get()) ? standby.get() : simulation.replicas.get(0));
        } else if (dice.percent(30)) {
            world.note(() -> "the lease is lost");
            simulation.dropLease();
        } else {
            simulation.elect();
        }
    }

    private void crash() {
        if (simulation.network.depth() == 0 && dice.percent(40)) {
            simulation.restart();
            simulation.run(dice.below(250));
        } else {
            simulation.network.writesUntilCrash = 1 + dice.below(6);
        }
    }
}
