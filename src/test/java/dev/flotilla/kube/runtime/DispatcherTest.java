package dev.flotilla.kube.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.ApiException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DispatcherTest {
    private final Steps steps = new Steps();
    private final List<String> ran = new ArrayList<>();
    private final WorkQueue<String> queue = steps.dispatcher.queue("stage", this::note);

    @Test
    void usersChangesOvertakeEverythingInAnyStage() {
        WorkQueue<String> other = steps.dispatcher.queue("other", this::note);
        queue.add("running", Lane.EVENTS);
        queue.add("event", Lane.EVENTS);
        queue.add("backlog", Lane.BACKLOG);
        queue.add("status", Lane.STATUS);
        queue.add("record", Lane.RECORDS);
        queue.add("missed", Lane.CATCH_UP);
        other.add("user", Lane.USER);
        steps.run();
        assertThat(ran).containsExactly("running", "user", "missed", "status", "record", "backlog", "event");
    }

    @Test
    void aRolloutsNextStageGoesBeforeUsersChangesAndItsStartAfterThem() {
        queue.add("running", Lane.EVENTS);
        queue.add("missed", Lane.CATCH_UP);
        queue.add("start", Lane.START);
        queue.add("user", Lane.USER);
        queue.add("next stage", Lane.ROLLOUT);
        steps.run();
        assertThat(ran).containsExactly("running", "next stage", "user", "start", "missed");
    }

    @Test
    void aKeyWaitsOnceInItsMostUrgentLane() {
        queue.add("running", Lane.USER);
        queue.add("status", Lane.STATUS);
        List.of(Lane.BACKLOG, Lane.USER, Lane.EVENTS).forEach(lane -> queue.add("key", lane));
        steps.run();
        assertThat(ran).containsExactly("running", "key", "status");
    }

    @Test
    void aKeyAddedWhileItRunsRunsAgainAfterwards() {
        queue.add("key", Lane.USER);
        queue.add("key", Lane.USER);
        assertThat(steps.started).hasSize(1);
        steps.run();
        assertThat(ran).containsExactly("key", "key");
    }

    @Test
    void endlessUserChangesDoNotStarveTheBacklog() {
        IntStream.range(0, 200).forEach(index -> queue.add("user" + index, Lane.USER));
        queue.add("backlog", Lane.BACKLOG);
        steps.run();
        assertThat(ran.indexOf("backlog")).isBetween(1, 50);
    }

    @Test
    void retriesDoubleUpToALimitAndStartOverAfterASuccess() {
        var failing = new AtomicBoolean(true);
        WorkQueue<String> flaky = steps.dispatcher.queue("flaky", (key, run) -> {
            if (failing.get()) {
                throw new ApiException(500, "", "broken");
            }
        });
        flaky.add("key", Lane.USER);
        steps.run();
        var waits = new ArrayList<Long>();
        while (waits.size() < 12) {
            waits.add(untilDue().toMillis());
            steps.pass(untilDue());
        }
        assertThat(waits).startsWith(50L, 100L, 200L).endsWith(25_600L, 30_000L, 30_000L);

        failing.set(false);
        steps.pass(untilDue());
        assertThat(steps.dispatcher.nextDue()).isEmpty();
        failing.set(true);
        flaky.add("key", Lane.USER);
        steps.run();
        assertThat(untilDue()).hasMillis(50);
    }

    @Test
    void theSoonerOfTwoDelaysCounts() {
        queue.addAfter("key", Duration.ofSeconds(9), Lane.USER);
        queue.addAfter("key", Duration.ofSeconds(2), Lane.USER);
        steps.pass(Duration.ofSeconds(1));
        assertThat(ran).isEmpty();
        steps.pass(Duration.ofSeconds(1));
        assertThat(ran).containsExactly("key");
        steps.pass(Duration.ofSeconds(20));
        assertThat(ran).containsExactly("key");
    }

    @ParameterizedTest
    @CsvSource({"BACKLOG, USER", "USER, BACKLOG"})
    void theMoreUrgentOfTwoDelayedLanesCounts(Lane first, Lane second) {
        queue.addAfter("key", Duration.ofSeconds(1), first);
        queue.addAfter("key", Duration.ofSeconds(2), second);
        queue.add("running", Lane.USER);
        queue.add("status", Lane.STATUS);
        steps.pass(Duration.ofSeconds(1));
        assertThat(ran).containsExactly("running", "key", "status");
    }

    @Test
    void aHeldBacklogWaitsForItsReleaseAndHoldsUpNothingElse() {
        steps.dispatcher.holdBacklog(true);
        queue.add("backlog", Lane.BACKLOG);
        queue.add("record", Lane.RECORDS);
        steps.dispatcher
                .standbyJob("standby", "hub", () -> ran.add("standby's"))
                .soon();
        steps.run();
        assertThat(ran).containsExactly("record", "standby's");
        steps.dispatcher.holdBacklog(false);
        steps.run();
        assertThat(ran).endsWith("backlog");
    }

    @ParameterizedTest
    @CsvSource({"2, 2", "12, 4", "48, 6"})
    void theLaterLanesLeaveMostWorkersToUsersChanges(int workers, int later) {
        var hub = new Steps(workers);
        WorkQueue<String> wide = hub.dispatcher.queue("stage", this::note);
        IntStream.range(0, 100).forEach(index -> wide.add("status" + index, Lane.STATUS));
        assertThat(hub.started).hasSize(later);
        hub.started.remove().run();
        assertThat(hub.started).hasSize(later);
        IntStream.range(0, 100).forEach(index -> wide.add("user" + index, Lane.USER));
        assertThat(hub.started).hasSize(workers);
    }

    @Test
    void statusWaitsWhileManyOfUsersChangesAreUnderWay() {
        var hub = new Steps(48);
        WorkQueue<String> wide = hub.dispatcher.queue("stage", this::note);
        IntStream.range(0, 6).forEach(index -> wide.add("user" + index, Lane.USER));
        wide.add("status", Lane.STATUS);
        assertThat(hub.started).hasSize(6);
        hub.started.remove().run();
        hub.started.getLast().run();
        assertThat(ran).containsExactly("user0", "status");
    }

    @ParameterizedTest
    @CsvSource({"48, 0, 1, 0", "48, 0, 3, 2", "48, 1, 1000, 15", "48, 16, 1000, 0", "2, 0, 1000, 0"})
    void stepsGetOnlyTheHelpersThatTheHubCanSpare(int workers, int busy, int slow, int helpers) {
        var hub = new Steps(workers);
        WorkQueue<String> wide = hub.dispatcher.queue("stage", this::note);
        IntStream.range(0, busy).forEach(index -> wide.add("user" + index, Lane.USER));
        hub.started.clear();

        for (int round = 1; round <= 2; round++) {
            Batch.run(List.of(() -> ran.add("step")), slow, hub.dispatcher);
            assertThat(hub.started).hasSize(helpers);
            hub.run();
            assertThat(ran).hasSize(round);
        }
    }

    @ParameterizedTest
    @CsvSource({"48, USER, 48", "48, START, 3", "48, STATUS, 6", "8, START, 2", "8, STATUS, 4", "1, START, 1"})
    void eachLaneTakesOnlyItsPartOfTheWorkers(int workers, Lane lane, int running) {
        var hub = new Steps(workers);
        WorkQueue<String> wide = hub.dispatcher.queue("stage", this::note);
        IntStream.range(0, 100).forEach(index -> wide.add("key" + index, lane));
        assertThat(hub.started).hasSize(running);
    }

    @Test
    void helpersCountTowardsTheHubsWorkersUntilTheyEnd() {
        var hub = new Steps(48);
        WorkQueue<String> wide = hub.dispatcher.queue("stage", this::note);

        hub.dispatcher.lend(1000, () -> ran.add("helped"));
        IntStream.range(0, 100).forEach(index -> wide.add("user" + index, Lane.USER));
        assertThat(hub.started).hasSize(48);

        hub.started.remove().run();
        assertThat(ran).containsExactly("helped");
        assertThat(hub.started).hasSize(48);
    }

    @Test
    void aHelpersFailureIsThrownOnceEveryStepThatStartedHasEnded() {
        try (var threads = new WorkerThreads()) {
            var dispatcher = new Dispatcher(steps, threads, new SimpleMeterRegistry(), 48);
            Thread caller = Thread.currentThread();
            var bothStarted = new Phaser(2);
            var failure = new IllegalStateException("refused");
            Runnable step = () -> {
                bothStarted.arriveAndAwaitAdvance();
                if (!caller.equals(Thread.currentThread())) {
                    LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
                    throw failure;
                }
            };

            assertThatThrownBy(() -> Batch.run(List.of(step, step), 2, dispatcher))
                    .isSameAs(failure);
            assertThatThrownBy(() -> Batch.run(
                            List.of(
                                    () -> {
                                        throw failure;
                                    },
                                    () -> ran.add("later")),
                            1,
                            dispatcher))
                    .isSameAs(failure);
            assertThat(ran).isEmpty();
        }
    }

    @Test
    void aStuckMemberHoldsUpOnlyItself() {
        WorkQueue<String> east = steps.dispatcher.ownQueue("member", "east", 1, this::note);
        WorkQueue<String> west = steps.dispatcher.ownQueue("member", "west", 1, this::note);
        east.add("east1", Lane.USER);
        Runnable stuck = steps.started.remove();
        east.add("east2", Lane.USER);
        west.add("west1", Lane.USER);
        queue.add("hub", Lane.USER);
        steps.run();
        assertThat(ran).containsExactly("west1", "hub");
        stuck.run();
        steps.run();
        assertThat(ran).endsWith("east1", "east2");
    }

    @Test
    void aStandbyCollectsKeysAndRunsOnlyItsOwnQueues() {
        steps.dispatcher.lead(false);
        queue.add("leader's", Lane.USER);
        steps.dispatcher
                .standbyJob("standby", "hub", () -> ran.add("standby's"))
                .soon();
        steps.run();
        assertThat(ran).containsExactly("standby's");
        steps.dispatcher.lead(true);
        steps.run();
        assertThat(ran).endsWith("leader's");
    }

    @Test
    void aPauseThatTheServerAsksForIsKept() {
        steps.dispatcher
                .<String>queue("throttled", (key, run) -> {
                    throw new ApiException(429, "", "too many", Duration.ofSeconds(7));
                })
                .add("key", Lane.USER);
        steps.run();
        assertThat(untilDue()).hasSeconds(7);
    }

    /** Each task that waits for the turn gives its worker back. The second has nothing left to do, and passes it on. */
    @Test
    void aTakenGroupHoldsUpNoWorker() {
        var hub = new Steps(2);
        var tried = new HashSet<String>();
        WorkQueue<String> tenant = hub.dispatcher.queue("tenant", (key, run) -> {
            if (tried.add(key) || !key.equals("second")) {
                hub.dispatcher.exclusively("shop", () -> ran.add(key));
            }
        });
        hub.dispatcher.exclusively("shop", () -> {
            List.of("first", "second", "third").forEach(key -> tenant.add(key, Lane.USER));
            hub.dispatcher.<String>queue("other", this::note).add("another namespace", Lane.USER);
            hub.run();
            return assertThat(ran).containsExactly("another namespace");
        });
        hub.run();
        assertThat(ran).containsExactly("another namespace", "first", "third");
        assertThat(hub.dispatcher.idle()).isTrue();
    }

    @Test
    void aClosedQueueRunsNothingMore() {
        WorkQueue<String> member = steps.dispatcher.ownQueue("member", "east", 1, this::note);
        List.of("running", "waiting").forEach(key -> member.add(key, Lane.USER));
        member.addAfter("delayed", Duration.ofSeconds(1), Lane.USER);
        member.close();
        member.add("late", Lane.USER);
        steps.pass(Duration.ofSeconds(2));
        assertThat(ran).containsExactly("running");
    }

    private void note(String key, Run run) {
        ran.add(key);
    }

    private Duration untilDue() {
        return Duration.between(steps.instant(), steps.dispatcher.nextDue().orElseThrow());
    }
}
