package dev.flotilla.sandbox;

import dev.flotilla.api.core.ApiException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** Named child processes, each with a log, none of which outlives this JVM. */
public final class Processes implements AutoCloseable {
    /**
     * No shutdown hook runs in a JVM that is killed or crashes, but its pipes close. This shell is told the live
     * process ids after every change, and ends the last ones it heard of when its input does.
     */
    private static final String REAPER =
            "trap '' INT TERM HUP; while read -r line; do ids=$line; done; [ -z \"$ids\" ] || kill -9 $ids";

    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final int QUOTED_LOG_LINES = 5;

    private final Path logs;
    private final Process reaper;
    private final Map<String, ProcessBuilder> commands = new HashMap<>();
    private final Map<String, Process> running = new LinkedHashMap<>();
    private boolean closed;

    public Processes(Path logs) throws IOException {
        this.logs = Files.createDirectories(logs);
        reaper = new ProcessBuilder("/bin/sh", "-c", REAPER)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "stop-children"));
    }

    /** Starts a server with these variables alone, so that the user's KUBECONFIG, proxy or ETCD_* cannot steer it. */
    public void startServer(String name, List<String> command, Map<String, String> environment) {
        var builder = new ProcessBuilder(command);
        builder.environment().clear();
        builder.environment().putAll(environment);
        start(name, builder);
    }

    /** Runs a command to its end, and fails with the end of its log unless it succeeds. */
    public void run(String name, List<String> command) throws InterruptedException {
        Process process = start(name, new ProcessBuilder(command));
        process.waitFor();
        kill(name);
        if (process.exitValue() != 0) {
            throw exited(name, process);
        }
    }

    /** Kills the process if it runs, and starts it as before. */
    synchronized void restart(String name) {
        kill(name);
        start(name, Objects.requireNonNull(commands.get(name), name));
    }

    public synchronized void kill(String name) {
        Process process = running.remove(name);
        if (process != null) {
            destroy(process);
            process.onExit().join();
            informReaper();
        }
    }

    /** @throws IllegalStateException if a process has ended without being asked to */
    synchronized void requireAlive() {
        running.forEach((name, process) -> {
            if (!process.isAlive()) {
                throw exited(name, process);
            }
        });
    }

    /** Waits for a condition, through failed requests, but no longer than all processes live. */
    public void await(String what, Duration patience, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        String lastFailure = "";
        while (System.nanoTime() - deadline < 0) {
            requireAlive();
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
                lastFailure = "";
            } catch (ApiException failure) {
                lastFailure = " (" + failure.getMessage() + ")";
            }
            Thread.sleep(POLL_INTERVAL.toMillis());
        }
        throw new IllegalStateException("gave up after %d s of waiting for %s%s; the logs are in %s"
                .formatted(patience.toSeconds(), what, lastFailure, logs));
    }

    /** Their data is thrown away, and an API server that is asked politely waits a minute for its watches. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        running.values().forEach(Processes::destroy);
        List.copyOf(running.keySet()).forEach(this::kill);
        reaper.destroyForcibly().onExit().join();
    }

    private synchronized Process start(String name, ProcessBuilder builder) {
        if (closed) {
            throw new IllegalStateException("stopped before " + name + " could start");
        }
        try {
            Process process = builder.redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log(name).toFile()))
                    .start();
            commands.put(name, builder);
            running.put(name, process);
            informReaper();
            process.getOutputStream().close();
            return process;
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot start " + name + ": " + failure.getMessage(), failure);
        }
    }

    private void informReaper() {
        if (closed) {
            return;
        }
        String ids = running.values().stream()
                .filter(Process::isAlive)
                .map(process -> String.valueOf(process.pid()))
                .collect(Collectors.joining(" ", "", "\n"));
        try {
            OutputStream input = reaper.getOutputStream();
            input.write(ids.getBytes(StandardCharsets.US_ASCII));
            input.flush();
        } catch (IOException failure) {
            throw new UncheckedIOException("the shell that cleans up after the sandbox has gone", failure);
        }
    }

    private static void destroy(Process process) {
        List<ProcessHandle> descendants =
                process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private IllegalStateException exited(String name, Process process) {
        return new IllegalStateException("%s exited with code %d. The end of %s:%n%s"
                .formatted(name, process.exitValue(), log(name), endOfLog(name)));
    }

    private String endOfLog(String name) {
        try {
            List<String> lines = new String(Files.readAllBytes(log(name)), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
            return String.join("\n", lines.subList(Math.max(0, lines.size() - QUOTED_LOG_LINES), lines.size()));
        } catch (IOException unreadable) {
            return unreadable.toString();
        }
    }

    private Path log(String name) {
        return logs.resolve(name + ".log");
    }
}
