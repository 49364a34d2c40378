package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessesTest {
    @TempDir
    Path logs;

    /** A JVM with one long-running child. */
    static final class Parent {
        private Parent() {}

        public static void main(String[] arguments) throws Exception {
            new Processes(Path.of(arguments[0])).startServer("child", List.of("/bin/sleep", "600"), Map.of());
            System.out.println("started");
            System.in.read();
        }
    }

    @ParameterizedTest(name = "forcibly: {0}")
    @ValueSource(booleans = {false, true})
    void childrenEndWithTheirJvm(boolean forcibly) throws Exception {
        Process parent = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Parent.class.getName(),
                        logs.toString())
                .start();
        try (BufferedReader output = parent.inputReader(StandardCharsets.UTF_8)) {
            assertThat(output.readLine()).isEqualTo("started");
            List<ProcessHandle> children = parent.descendants().toList();
            assertThat(children).hasSize(2).allMatch(ProcessesTest::runs);

            assertThat(
                            forcibly
                                    ? parent.toHandle().destroyForcibly()
                                    : parent.toHandle().destroy())
                    .isTrue();

            await().until(() -> children.stream().noneMatch(ProcessesTest::runs));
        } finally {
            parent.destroyForcibly();
        }
    }

    @Test
    void aWaitEndsWithTheLogOfAServerThatDied() throws IOException {
        try (var processes = new Processes(logs)) {
            processes.startServer("server", List.of("/bin/sh", "-c", "echo port in use; exit 3"), Map.of());

            assertThatThrownBy(() -> processes.await("the server", Duration.ofMinutes(1), () -> false))
                    .hasMessageContainingAll("server exited with code 3", "port in use");
        }
    }

    /** Where the first process of a container reaps nothing, an orphan stays "alive", but has no command. */
    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
