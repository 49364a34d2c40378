package dev.flotilla.simulation;

import java.time.Duration;
import java.util.List;

/** A history about one feature, on a fleet whose members roll out by themselves. */
abstract class Story {
    final World world;
    final Dice dice;
    final MemoryServer hub;
    final DeletionOracle oracle;
    final Simulation simulation;

    /** @param withStandby the share of its seeds that have a second process, in percent */
    Story(long seed, List<String> trace, int withStandby) {
        world = new World(seed, trace);
        dice = world.dice;
        hub = new MemoryServer(world.hub);
        oracle = new DeletionOracle(world);
        simulation = new Simulation(world, oracle, dice.percent(withStandby) ? 2 : 1, true);
    }

    abstract void play();

    /** Lets processes, watches and requests fail for a while. */
    final void misbehave(int rounds) {
        for (int round = 0; round < rounds; round++) {
            simulation.run(dice.below(80));
            dice.pick(List.<Runnable>of(
                            simulation::restart,
                            simulation::elect,
                            () -> simulation.network.writesUntilCrash = 1 + dice.below(4),
                            () -> simulation.stall(dice.pick(simulation.watches())),
                            () -> simulation.pass(Duration.ofSeconds(8)),
                            () -> simulation.pass(Duration.ofSeconds(15))))
                    .run();
        }
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }

    /** See {@link History#run}. */
    final int run() {
        try (simulation;
                var log = new UnexpectedErrors()) {
            play();
            log.requireNone();
        }
        return oracle.deletions;
    }
}
