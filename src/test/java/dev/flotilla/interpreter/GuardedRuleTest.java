package dev.flotilla.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class GuardedRuleTest {
    private static final Question QUESTION = Question.about(Operation.HEALTH, Json.object());

    private final AtomicLong now = new AtomicLong();
    private Runnable behaviour = () -> {};
    private final Rule rule = new GuardedRule(
            question -> {
                behaviour.run();
                return List.of();
            },
            2,
            Duration.ZERO,
            now::get);

    @Test
    void errorsNeverPause() {
        failWith(RuleFailure.error("odd object"));
        for (int call = 0; call < 20; call++) {
            assertFails("odd object");
        }
    }

    @Test
    void faultsBetweenAnswersNeverPause() {
        for (int round = 0; round < 5; round++) {
            failWith(RuleFailure.fault("too slow"));
            assertFails("too slow");
            behaviour = () -> {};
            assertThat(rule.ask(QUESTION)).isEmpty();
        }
    }

    @Test
    void thePauseDoublesUpToAMinuteAndAnAnswerEndsIt() {
        failWith(RuleFailure.fault("too slow"));
        assertFails("too slow");
        for (int seconds : new int[] {2, 4, 8, 16, 32, 60, 60}) {
            assertFails("too slow");
            now.addAndGet(Duration.ofSeconds(seconds).toNanos() - 1);
            assertFails("paused after repeated failures, of which the last was: too slow");
            now.incrementAndGet();
        }
        behaviour = () -> {};
        assertThat(rule.ask(QUESTION)).isEmpty();
        assertThat(rule.ask(QUESTION)).isEmpty();
    }

    @Test
    void onlyOneCallProbes() {
        failWith(RuleFailure.fault("too slow"));
        assertFails("too slow");
        assertFails("too slow");
        now.addAndGet(Duration.ofMinutes(1).toNanos());
        behaviour = () -> assertFails("paused");
        assertThat(rule.ask(QUESTION)).isEmpty();
    }

    @Test
    void callsBeyondTheBoundAreRefused() {
        var entered = new AtomicLong();
        behaviour = () -> {
            entered.incrementAndGet();
            rule.ask(QUESTION);
        };
        assertFails("still busy");
        assertThat(entered).hasValue(2);
    }

    private void failWith(RuleFailure failure) {
        behaviour = () -> {
            throw failure;
        };
    }

    private void assertFails(String start) {
        assertThatThrownBy(() -> rule.ask(QUESTION)).hasMessageStartingWith(start);
    }
}
