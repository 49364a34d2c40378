package dev.flotilla.interpreter.lua;

import static dev.flotilla.interpreter.Fixtures.WIDGET;
import static dev.flotilla.interpreter.Fixtures.customization;
import static dev.flotilla.interpreter.Fixtures.object;
import static dev.flotilla.interpreter.Fixtures.widget;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Interpreters;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunawayScriptTest {
    private static final Gvk GADGET = new Gvk("example.com/v1", "Gadget");
    private static final String BACKTRACKING = "string.find(doubled('a', 12), '.-.-.-.-.-.-b')";
    private static final Interpreters INTERPRETERS = Interpreters.offline(List.of());

    @AfterAll
    static void close() {
        INTERPRETERS.close();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            an endless loop       ; while true do end ; time limit of 1000 ms at line 3
            a swallowed timeout   ; while true do pcall(function() while true do end end) end ; time limit of 1000 ms at line 3
            a loop in a handler   ; xpcall(error, function() while true do end end) ; time limit of 1000 ms at line 3
            a loop of kube calls  ; while true do require('kube').resourceAdd('1') end ; time limit
            backtracking          ; string.find(doubled('a', 12), '.-.-.-.-.-.-b') ; time limit
            a doubling string     ; doubled('a', 40) ; memory limit of 128 MiB
            a swallowed bomb      ; pcall(doubled, 'a', 40) ; memory limit of 128 MiB
            one wide concatenation ; local s = doubled('a', 24) s = s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s ; memory limit of 128 MiB
            a growing table       ; local s, t = doubled('a', 20), {} while true do t[#t + 1] = #t .. s end ; memory limit of 128 MiB
            a native crash        ; string.find(doubled('a', 19), doubled('a?', 19)) ; crashed
            a huge result         ; local s = doubled('a', 22) do return {s, s, s} end ; larger than 8 MiB
            """)
    void costsOneCall(String name, String statement, String complaint) {
        INTERPRETERS.configure(List.of(runaway(name, statement)), List.of());
        assertThatThrownBy(() -> INTERPRETERS.healthy(widget("{bad: true}")))
                .isInstanceOf(InterpreterException.class)
                .hasMessageStartingWith("customization " + name + ", InterpretHealth: ")
                .hasMessageContaining(complaint);
        assertThat(INTERPRETERS.healthy(widget("{bad: false}"))).isTrue();
    }

    @Test
    void aScriptThatKeepsRunningAwayIsPausedWhileOtherKindsAreServed() throws Exception {
        Customization good =
                customization("good", GADGET, "healthInterpretation", "function InterpretHealth() return true end");
        INTERPRETERS.configure(List.of(runaway("stuck", BACKTRACKING), good), List.of());
        ExecutorService workers = Executors.newFixedThreadPool(8);
        var calls = new ArrayList<Future<Boolean>>();
        for (int worker = 0; worker < 8; worker++) {
            calls.add(workers.submit(() -> INTERPRETERS.healthy(widget("{bad: true}"))));
        }
        workers.shutdown();
        do {
            assertThat(INTERPRETERS.healthy(object(GADGET, "{}"))).isTrue();
        } while (!workers.isTerminated());

        List<String> messages = calls.stream()
                .map(call -> catchThrowable(call::get).getMessage())
                .toList();
        assertThat(messages)
                .filteredOn(message -> message.contains("InterpretHealth: exceeded"))
                .hasSizeBetween(1, 2);

        INTERPRETERS.configure(List.of(runaway("stuck", "")), List.of());
        assertThat(INTERPRETERS.healthy(widget("{bad: true}")))
                .as("an edit ends the pause")
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", BACKTRACKING})
    @EnabledOnOs(OS.LINUX)
    void theChildHasNoInheritedEnvironmentAndDiesWithItsParent(String statement) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var builder = new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Parent.class.getName(),
                statement);
        builder.environment().put("TOKEN", "hunter2");
        Process parent = builder.redirectErrorStream(true).start();
        try (BufferedReader output = parent.inputReader(StandardCharsets.UTF_8)) {
            assertThat(output.readLine()).isEqualTo("ready");
            Path child = Path.of(
                    "/proc",
                    String.valueOf(parent.children().findFirst().orElseThrow().pid()));
            assertThat(Files.readString(child.resolve("environ")))
                    .contains("TZ=UTC")
                    .doesNotContain("hunter2");
            assertThat(Files.readString(child.resolve("limits"))).containsPattern("Max data size +268435456");

            parent.destroyForcibly();
            // Where nothing reaps orphans, a dead process lingers as a zombie.
            await().ignoreException(IOException.class)
                    .until(() -> !Files.exists(child)
                            || Files.readString(child.resolve("status")).contains("zombie"));
        } finally {
            parent.destroyForcibly();
        }
    }

    private static Customization runaway(String name, String statement) {
        return customization(name, WIDGET, "healthInterpretation", """
                function doubled(s, times) for _ = 1, times do s = s .. s end return s end
                function InterpretHealth(obj)
                  if obj.spec.bad then %s end
                  return true
                end
                """.formatted(statement));
    }

    /** Says "ready" while its Lua process is idle, or busy with the statement that it is given. */
    static final class Parent {
        private Parent() {}

        public static void main(String[] arguments) throws Exception {
            Interpreters interpreters = Interpreters.offline(List.of(runaway("orphan", arguments[0])));
            interpreters.healthy(widget("{}"));
            CompletableFuture<Boolean> call =
                    CompletableFuture.supplyAsync(() -> interpreters.healthy(widget("{bad: true}")));
            Thread.sleep(100);
            System.out.println(call.isCompletedExceptionally() ? "failed too soon" : "ready");
            System.in.readAllBytes();
        }
    }
}
