package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A story of a divided Job that is moved about under faults, runs each completion once, and then never again. */
final class JobHistory {
    private final JobStage stage;
    private final World world;
    private final Dice dice;
    private final Simulation simulation;
    private final int completions;

    /** Whether a run may be given up at its last report, so that what it has done since is done again. */
    private final boolean loses;

    private JobHistory(JobStage stage) {
        this.stage = stage;
        world = stage.world;
        dice = world.dice;
        simulation = stage.simulation;
        completions = dice.pick(List.of(1, 3, 12, 25));
        loses = dice.percent(30);
    }

    /** See {@link History#run}. */
    static int run(long seed, List<String> trace) {
        var world = new World(seed, trace);
        try (var stage = new JobStage(world, world.dice.percent(25) ? 2 : 1)) {
            new JobHistory(stage).play();
            return stage.oracle.deletions;
        }
    }

    private void play() {
        stage.create(placement(), "parallelism: " + (1 + dice.below(5)) + ", completions: " + completions);
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
        disturb(4 + dice.below(12));
        reopen();
        stage.runToTheEnd();

        assertThat(JobStage.isComplete(stage.template()))
                .as("Complete, with %s", stage.copies())
                .isTrue();
        assertThat(stage.template().at("/status/succeeded").asInt())
                .as("successes on the hub")
                .isEqualTo(completions);
        assertThat(stage.executed)
                .as("pods that succeeded")
                .isBetween(completions, mayHaveLost() ? Integer.MAX_VALUE : completions);

        long starts = stage.starts();
        disturb(4);
        reopen();
        stage.settle();
        assertThat(stage.starts()).as("starts, once it has finished").isEqualTo(starts);
        stage.requireUnchangedCompletions();
        Agreement.checkPlan(world);
        Truth.checkNothingLags(world);

        simulation.requireQuietRestart();
    }

    private void disturb(int times) {
        simulation.network.failures = dice.pick(List.of(0, 3, 10));
        simulation.disturbance = this::work;
        for (int count = 0; count < times; count++) {
            dice.pick(dice.percent(65) ? edits() : faults()).run();
            for (int round = dice.below(4); round > 0; round--) {
                simulation.run(dice.below(120));
                work();
            }
        }
        simulation.heal();
        simulation.settle();
    }

    private void work() {
        World.CLUSTERS.forEach(member -> stage.work(member, dice.percent(25) ? 1 : 0));
    }

    private List<Runnable> edits() {
        String name = dice.pick(World.CLUSTERS);
        boolean joined = world.hub.find(Kinds.CLUSTER, Key.clusterScoped(name)) != null;
        return List.of(
                () -> stage.place(placement()),
                () -> stage.place(placement()),
                () -> stage.setParallelism(dice.below(6)),
                () -> Optional.of(name)
                        .filter(ignored -> joined)
                        .ifPresent(ignored -> stage.drain(name, dice.percent(70))),
                () -> dice.any(world.hub.all(Kinds.BINDING))
                        .ifPresent(binding -> stage.delete(Kinds.BINDING, Trees.key(binding))),
                () -> dice.any(stage.works())
                        .filter(ignored -> loses)
                        .ifPresent(work -> stage.delete(Kinds.WORK, work)),
                // One stays, so that there is somewhere to finish.
                () -> Optional.of(name)
                        .filter(ignored -> joined && !name.equals("west"))
                        .ifPresent(ignored -> stage.delete(Kinds.CLUSTER, Key.clusterScoped(name))));
    }

    private List<Runnable> faults() {
        return List.of(
                simulation::restart,
                simulation::elect,
                () -> simulation.network.writesUntilCrash = 1 + dice.below(6),
                () -> dice.any(simulation.watches()).ifPresent(simulation::stall),
                () -> simulation.starve(dice.pick(simulation.replicas)),
                () -> Optional.of(dice.pick(World.CLUSTERS))
                        .filter(ignored -> loses)
                        .ifPresent(world.down::add),
                () -> simulation.pass(Duration.ofSeconds(dice.below(25))));
    }

    private void reopen() {
        world.hub.all(Kinds.CLUSTER).forEach(cluster -> stage.drain(Trees.name(cluster), false));
        stage.place(JobStage.placement("Divided", World.CLUSTERS));
        stage.setParallelism(1 + dice.below(5));
    }

    /** Failed probes make a cluster seem down, and a removal leaves a copy running that it cannot move in time. */
    private boolean mayHaveLost() {
        return loses
                || world.hub.log(Kinds.CLUSTER).stream()
                        .anyMatch(change -> change.before() != null
                                && change.after() != null
                                && Trees.holds(change.before(), "Ready")
                                && !Trees.holds(change.after(), "Ready"))
                || world.members.values().stream()
                        .flatMap(member -> member.all(Kinds.JOB).stream())
                        .anyMatch(job -> !Trees.label(job, Labels.LEFT_BEHIND).isEmpty());
    }

    private String placement() {
        String certain = dice.pick(World.CLUSTERS);
        return JobStage.placement(
                "Divided",
                World.CLUSTERS.stream()
                        .filter(name -> name.equals(certain) || dice.percent(40))
                        .toList());
    }
}
