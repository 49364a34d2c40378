package dev.flotilla.interpreter;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Keeps a slow or dead rule from holding its callers' threads. It bounds the calls in flight, and after repeated faults
 * refuses at once, letting a single call through now and then to see whether the rule has recovered.
 */
final class GuardedRule implements Rule {
    private static final int FAULTS_BEFORE_PAUSE = 2;
    private static final long FIRST_PAUSE = TimeUnit.SECONDS.toNanos(2);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(60);

    private final Rule rule;
    private final Semaphore slots;
    private final Duration patience;
    private final LongSupplier nanoTime;

    private int faults;
    private String lastFault = "";
    private long pause;
    private long pausedAt;
    private boolean probing;

    /** A caller waits no longer than {@code patience} for one of the {@code concurrency} slots. */
    GuardedRule(Rule rule, int concurrency, Duration patience, LongSupplier nanoTime) {
        this.rule = rule;
        this.slots = new Semaphore(concurrency, true);
        this.patience = patience;
        this.nanoTime = nanoTime;
    }

    @Override
    public List<JsonNode> ask(Question question) {
        refuseIfPaused();
        takeSlot();
        try {
            return attempt(question, admit());
        } finally {
            slots.release();
        }
    }

    private void takeSlot() {
        try {
            if (!slots.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)) {
                throw RuleFailure.error("still busy with earlier calls");
            }
        } catch (InterruptedException interrupted) {
            throw RuleFailure.interrupted();
        }
    }

    private List<JsonNode> attempt(Question question, boolean probe) {
        RuleFailure fault = null;
        try {
            return rule.ask(question);
        } catch (RuleFailure failure) {
            fault = failure.isFault() ? failure : null;
            throw failure;
        } finally {
            settle(probe, fault);
        }
    }

    private synchronized void refuseIfPaused() {
        if (pause > 0 && (probing || nanoTime.getAsLong() - pausedAt < pause)) {
            throw RuleFailure.error("paused after repeated failures, of which the last was: " + lastFault);
        }
    }

    /** Checks again, since the pause may have begun while the caller waited. True if this call is the probe. */
    private synchronized boolean admit() {
        refuseIfPaused();
        probing = pause > 0;
        return probing;
    }

    private synchronized void settle(boolean probe, @Nullable RuleFailure fault) {
        if (probe) {
            probing = false;
        }
        if (fault == null) {
            faults = 0;
            pause = 0;
            return;
        }
        lastFault = fault.describe(true);
        if (++faults == FAULTS_BEFORE_PAUSE || probe) {
            pause = Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, 2 * pause));
            pausedAt = nanoTime.getAsLong();
        }
    }
}
