package dev.flotilla.simulation;

import static dev.flotilla.simulation.JobStage.TASK;
import static dev.flotilla.simulation.JobStage.placement;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** What becomes of a Job's work, one event at a time. {@link JobHistory} mixes them under faults. */
class JobsTest {
    private static final String ONCE = "parallelism: 1, completions: 1";
    private static final String TWELVE = "parallelism: 4, completions: 12";
    private static final Key BINDING = new Key("default", "task-job");

    private final World world = new World(1, null);
    private final JobStage stage = new JobStage(world, 1);

    @AfterEach
    void stop() {
        stage.requireUnchangedCompletions();
        stage.close();
    }

    @ParameterizedTest(name = "{0}, {1}")
    @CsvSource({
        "Divided,edit",
        "Divided,drain",
        "Divided,removal",
        "Divided,work",
        "Divided,binding",
        "Divided,policy",
        "Duplicated,edit",
        "Duplicated,widening",
        "Duplicated,drain",
        "Duplicated,work",
        "Duplicated,binding"
    })
    void aFinishedJobNeverStartsAgain(String type, String event) {
        start(type, ONCE, "east");
        stage.runToTheEnd();
        new MemoryServer(world.members.get("east")).delete(Kinds.JOB, TASK, "");
        stage.simulation.restart();

        switch (event) {
            case "edit" -> stage.place(placement(type, List.of("west")));
            case "widening" -> stage.place(placement(type, World.CLUSTERS));
            case "work" -> stage.delete(Kinds.WORK, stage.works().get(0));
            case "binding" -> stage.delete(Kinds.BINDING, BINDING);
            case "policy" -> replacePolicy(placement(type, List.of("west")));
            case "drain" -> {
                stage.place(placement(type, List.of("east", "west")));
                stage.drain("east", true);
            }
            default -> {
                stage.place(placement(type, List.of("east", "west")));
                stage.delete(Kinds.CLUSTER, Key.clusterScoped("east"));
            }
        }

        endsWith(1, 1);
        assertThat(stage.starts()).isEqualTo(1);
    }

    @Test
    void aShareThatNoClusterIsFreeToTakeFinishesWhereItIs() {
        start("Divided", TWELVE, "east", "west");
        stage.place(placement("Divided", List.of("west")));
        stage.settle();

        assertThat(stage.copies()).isEqualTo("east=2/6 west=2/6");
        assertThat(Trees.holds(binding(), "MoveWaiting")).isTrue();
        Agreement.checkPlan(world);
        endsWith(12, 12);
        assertThat(stage.copies()).isEqualTo("west=4/6");
    }

    @Test
    void whatIsLeftOfAShareMovesToAFreeCluster() {
        start("Divided", TWELVE, "east", "west");
        stage.work("east", 2);
        stage.place(placement("Divided", List.of("north", "west")));
        stage.settle();

        assertThat(stage.copies()).isEqualTo("north=2/4 west=2/6");
        endsWith(12, 12);
    }

    @Test
    void aPausedShareIsCountedBeforeItsClusterIsRemoved() {
        start("Divided", TWELVE, "east", "west");
        stage.setParallelism(0);
        stage.delete(Kinds.CLUSTER, Key.clusterScoped("east"));
        stage.simulation.settle(Duration.ofSeconds(1));
        stage.work("east", 1);
        stage.settle();
        assertThat(stage.executed).as("pods that were let to end in east").isEqualTo(1);
        stage.setParallelism(4);

        endsWith(12, 12);
    }

    @Test
    void aShareThatFinishedUnseenIsNotRunAgain() {
        start("Divided", ONCE, "east");
        stage.simulation.dropLease();
        stage.work("east", 1);
        stage.place(placement("Divided", List.of("west")));
        stage.simulation.restart();

        endsWith(1, 1);
    }

    @Test
    void afterAFailoverTheRemainderIsASecondRun() {
        start("Divided", TWELVE, "east", "west");
        stage.work("east", 1);
        stage.settle();
        world.down.add("east");
        stage.drain("east", true);
        stage.simulation.pass(Duration.ofMinutes(1));
        stage.simulation.settle();
        stage.simulation.settle();
        assertThat(stage.copies()).endsWith("west=4/6");

        List.of(0, 4, 2).forEach(pods -> stage.work("west", pods));
        stage.simulation.settle();
        assertThat(stage.copies()).endsWith("west=4/5");
        assertThat(JobStage.isComplete(stage.template())).isFalse();

        world.down.clear();
        stage.simulation.settle();
        endsWith(12, 12);
    }

    @ParameterizedTest(name = "{0} pods give {1}")
    @CsvSource({"8,east=4/6 west=4/6", "2,east=1/6 west=1/6", "0,east=0/6 west=0/6"})
    void aNewParallelismLeavesTheCompletionsAlone(int pods, String copies) {
        start("Divided", TWELVE, "east", "west");
        stage.setParallelism(pods);
        stage.settle();
        assertThat(stage.copies()).isEqualTo(copies);

        stage.setParallelism(1);
        endsWith(12, 12);
    }

    @Test
    void aClusterThatJoinsARunningJobGetsNoCopyAndHoldsNothingUp() {
        start("Divided", TWELVE, "east");
        stage.place(placement("Divided", List.of("east", "west")));
        stage.settle();

        assertThat(stage.copies()).isEqualTo("east=4/12");
        assertThat(Trees.holds(binding(), "FullyApplied")).isTrue();
        endsWith(12, 12);
    }

    @Test
    void aFinishedShareOutlivesItsWorkItsBindingAndItsCluster() {
        start("Divided", "parallelism: 2, completions: 2", "east", "west");
        stage.work("east", 1);
        stage.settle();
        stage.delete(Kinds.CLUSTER, Key.clusterScoped("east"));
        stage.settle();
        stage.delete(Kinds.BINDING, BINDING);
        stage.place(placement("Divided", World.CLUSTERS));
        stage.simulation.restart();

        endsWith(2, 2);
        assertThat(stage.starts()).isEqualTo(2);
    }

    @Test
    void workThatLeftWithItsPolicyIsNotRepeatedUnderTheNext() {
        start("Divided", TWELVE, "east");
        stage.work("east", 3);
        stage.settle();
        replacePolicy(placement("Divided", List.of("west")));
        stage.settle();

        assertThat(stage.copies()).isEqualTo("west=4/9");
        endsWith(12, 12);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a finished copy is not replaced       | north west      | 2
            nor does a new member get one         | east north west | 2
            an unfinished one is                  | east north      | 3
            """)
    void onceADuplicatedCopyHasFinished(String rule, String clusters, int starts) {
        start("Duplicated", ONCE, "east", "west");
        stage.work("east", 1);
        stage.settle();
        stage.place(placement("Duplicated", List.of(clusters.split(" ", -1))));

        endsWith(2, 2);
        assertThat(stage.starts()).isEqualTo(starts);
    }

    @Test
    void anIndexedJobStartsOverWholeWhereItIsMoved() {
        start("Divided", TWELVE + ", completionMode: Indexed", "east");
        stage.work("east", 2);
        stage.place(placement("Divided", List.of("west")));
        stage.settle();

        assertThat(stage.copies()).isEqualTo("west=4/12");
        endsWith(12, 14);
    }

    @Test
    void aFailedShareFailsTheJobAndStartsNothing() {
        start("Divided", TWELVE, "east", "west");
        failInEast();
        stage.place(placement("Divided", List.of("north")));
        stage.simulation.settle();
        stage.settle();

        assertThat(Trees.holds(stage.template(), "Failed")).isTrue();
        assertThat(stage.starts()).isEqualTo(2);
    }

    @Test
    void aShareThatHasNotReachedItsMemberDoesNotStartOnceTheJobHasFailed() {
        world.down.add("west");
        start("Divided", TWELVE, "east", "west");
        assertThat(stage.works()).hasSize(2);
        failInEast();
        stage.settle();
        world.down.clear();
        stage.settle();
        stage.settle();

        assertThat(stage.works()).hasSize(1);
        assertThat(stage.starts()).isEqualTo(1);
    }

    @Test
    void anUnreadableLedgerHoldsEverything() {
        start("Divided", TWELVE, "east");
        stage.hub.patch(Kinds.JOB, TASK, yaml("metadata: {annotations: {%s: lost}}", Annotations.JOB_RUNS));
        stage.settle();
        stage.place(placement("Divided", List.of("west")));
        stage.settle();

        assertThat(stage.copies()).isEqualTo("east=4/12");
        assertThat(binding().at("/status/conditions").toString()).contains("JobRunsUnreadable");
    }

    @Test
    void aJobThatIsExportedAndCreatedAgainRunsAgain() {
        start("Divided", "parallelism: 2, completions: 2", "east", "west");
        stage.work("east", 1);
        stage.runToTheEnd();
        ObjectNode exported = stage.template().deepCopy();
        assertThat(Trees.annotation(exported, Annotations.JOB_RUNS)).isNotEmpty();
        stage.delete(Kinds.JOB, TASK);
        exported.withObjectProperty("metadata").remove("resourceVersion");
        stage.hub.create(Kinds.JOB, exported);

        endsWith(2, 4);
    }

    @Test
    void worksWithNoRecordOfTheirShareAreLeftAsTheyAre() {
        start("Divided", TWELVE, "east", "west");
        stage.simulation.dropLease();
        stage.works()
                .forEach(work -> stage.hub.patch(
                        Kinds.WORK, work, yaml("metadata: {annotations: {%s: null}}", Annotations.JOB_SHARE)));
        long writes = stage.simulation.network.writes;
        stage.simulation.restart();
        stage.settle();

        assertThat(stage.simulation.network.writes).isEqualTo(writes);
        stage.drain("east", true);
        endsWith(12, 12);
    }

    private void start(String type, String spec, String... clusters) {
        stage.create(placement(type, List.of(clusters)), spec);
        stage.settle();
    }

    private void failInEast() {
        var east = new MemoryServer(world.members.get("east"));
        ObjectNode failed = east.get(Kinds.JOB, TASK).orElseThrow();
        failed.withObjectProperty("status")
                .setAll(yaml("{active: 0, failed: 7, conditions: [{type: Failed, status: 'True'}]}"));
        east.replaceStatus(Kinds.JOB, failed);
    }

    private void replacePolicy(String placement) {
        stage.delete(Kinds.POLICY, TASK);
        stage.settle();
        stage.delete(Kinds.BINDING, BINDING);
        stage.settle();
        stage.hub.create(Kinds.POLICY, Samples.policy(TASK.namespace(), Kinds.JOB, TASK.name(), placement));
    }

    private void endsWith(int succeeded, int executed) {
        stage.runToTheEnd();
        assertThat(JobStage.isComplete(stage.template()))
                .as("Complete, with %s", stage.copies())
                .isTrue();
        assertThat(stage.template().at("/status/succeeded").asInt())
                .as("successes on the hub")
                .isEqualTo(succeeded);
        assertThat(stage.executed).as("pods that succeeded").isEqualTo(executed);
        assertThat(Trees.holds(binding(), "FullyApplied")).as("FullyApplied").isTrue();
        assertThat(Trees.holds(binding(), "MoveWaiting")).as("MoveWaiting").isFalse();
        assertThat(binding().at("/spec/gracefulEvictionTasks")).isEmpty();
        Agreement.checkPlan(world);
    }

    private ObjectNode binding() {
        return world.hub.find(Kinds.BINDING, BINDING);
    }
}
