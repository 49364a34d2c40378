package dev.flotilla.interpreter.lua;

import dev.flotilla.interpreter.RuleFailure;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Has no process until one is needed, and normally just that one. While a slow script keeps others waiting it adds
 * more, and it drops them again when that has passed.
 */
final class ProcessPool implements AutoCloseable {
    private static final int MOST_PROCESSES = 3;
    private static final long WAIT_BEFORE_GROWING_MILLIS = 250;
    private static final long SHRINK_AFTER_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final BlockingQueue<LuaProcess> idle = new ArrayBlockingQueue<>(MOST_PROCESSES, true);
    private final Set<LuaProcess> running = new HashSet<>();
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> {
        var thread = new Thread(task, "lua-deadlines");
        thread.setDaemon(true);
        return thread;
    });
    private boolean starting;
    private boolean closed;
    private long lastShortage;

    ProcessPool() {
        timer.setRemoveOnCancelPolicy(true);
        // The thread ends by itself, so closing cannot race with a call that still needs a deadline.
        timer.setKeepAliveTime(10, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    Frame exchange(Frame request, UnaryOperator<Frame> host) {
        LuaProcess process = borrow();
        try {
            return process.exchange(request, host);
        } finally {
            giveBack(process);
        }
    }

    private LuaProcess borrow() {
        boolean waited = false;
        while (!mayStart(waited)) {
            LuaProcess process = awaitIdle();
            if (process != null && process.usable()) {
                return process;
            }
            if (process != null) {
                giveBack(process);
            }
            waited = process == null;
        }
        LuaProcess started = null;
        try {
            started = LuaProcess.start(timer);
            return started;
        } finally {
            finishStart(started);
        }
    }

    private @Nullable LuaProcess awaitIdle() {
        try {
            return idle.poll(WAIT_BEFORE_GROWING_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            throw RuleFailure.interrupted();
        }
    }

    private synchronized boolean mayStart(boolean waited) {
        if (closed) {
            throw RuleFailure.error("shutting down");
        }
        if (waited) {
            lastShortage = System.nanoTime();
        }
        if (starting || running.size() >= (waited ? MOST_PROCESSES : 1)) {
            return false;
        }
        starting = true;
        return true;
    }

    private synchronized void finishStart(@Nullable LuaProcess started) {
        starting = false;
        if (started != null) {
            running.add(started);
        }
    }

    private synchronized void giveBack(LuaProcess process) {
        boolean surplus = running.size() > 1 && System.nanoTime() - lastShortage > SHRINK_AFTER_NANOS;
        if (closed || surplus || !process.usable()) {
            process.kill();
            running.remove(process);
        } else {
            idle.add(process);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        running.forEach(LuaProcess::kill);
    }
}
