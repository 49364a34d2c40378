package dev.flotilla.simulation;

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
