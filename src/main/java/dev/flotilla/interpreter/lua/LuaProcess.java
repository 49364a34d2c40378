package dev.flotilla.interpreter.lua;

import dev.flotilla.interpreter.RuleFailure;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.springframework.util.FileSystemUtils;

/** One child process, used by one caller at a time. It exits when its input ends, so it cannot outlive this process. */
final class LuaProcess {
    private static final Duration START_LIMIT = Duration.ofSeconds(20);

    /** The child enforces the time limit. This one also covers the host functions, and a child that is frozen. */
    private static final Duration EXCHANGE_LIMIT = Duration.ofSeconds(3);

    private final Process process;
    private final DataInputStream input;
    private final DataOutputStream output;
    private final ScheduledExecutorService timer;
    private volatile boolean killed;

    private LuaProcess(Process process, ScheduledExecutorService timer) {
        this.process = process;
        this.input = new DataInputStream(process.getInputStream());
        this.output = new DataOutputStream(process.getOutputStream());
        this.timer = timer;
    }

    static LuaProcess start(ScheduledExecutorService timer) {
        try {
            Path scratch = Files.createTempDirectory("flotilla-lua").toAbsolutePath();
            try {
                var started = new LuaProcess(HostLauncher.start(scratch), timer);
                started.awaitHello();
                return started;
            } finally {
                FileSystemUtils.deleteRecursively(scratch);
            }
        } catch (IOException failure) {
            throw RuleFailure.fault(
                    "the Lua process did not start (it needs /bin/sh, and a temporary directory that is writable and"
                            + " allows execution): " + failure.getMessage());
        }
    }

    private void awaitHello() throws IOException {
        Future<?> deadline = killAfter(START_LIMIT);
        try {
            if (Frame.read(input).tag() != Frame.HELLO) {
                throw new IOException("unexpected output");
            }
        } catch (IOException failure) {
            // No script has run yet, so the child's complaint quotes no object.
            String complaint =
                    killed ? "timed out" : new String(process.getErrorStream().readNBytes(400), StandardCharsets.UTF_8);
            kill();
            throw new IOException(complaint.strip(), failure);
        } finally {
            deadline.cancel(false);
        }
    }

    /** Sends a request, has {@code host} answer the child's questions, and returns the child's last word. */
    Frame exchange(Frame request, UnaryOperator<Frame> host) {
        Future<?> deadline = killAfter(EXCHANGE_LIMIT);
        boolean reusable = false;
        try {
            request.write(output);
            Frame reply = Frame.read(input);
            while (reply.tag() == Frame.QUESTION) {
                host.apply(reply).write(output);
                reply = Frame.read(input);
            }
            reusable = reply.tag() != Frame.STUCK && reply.tag() != Frame.OUT_OF_MEMORY;
            return reply;
        } catch (IOException lost) {
            if (killed) {
                return new Frame(Frame.STUCK, new byte[0]);
            }
            throw RuleFailure.fault("the Lua process crashed");
        } finally {
            if (!deadline.cancel(false) || !reusable) {
                kill();
            }
        }
    }

    boolean usable() {
        return !killed && process.isAlive();
    }

    void kill() {
        killed = true;
        process.destroyForcibly();
    }

    private Future<?> killAfter(Duration limit) {
        return timer.schedule(this::kill, limit.toMillis(), TimeUnit.MILLISECONDS);
    }
}
