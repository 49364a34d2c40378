package dev.flotilla.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.cli.Flotilla;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;

/** How a command ended, and all that it printed. */
public record Outcome(int exitCode, String output) {
    /** Runs one of Flotilla's commands in this JVM. */
    public static Outcome ofFlotilla(String... arguments) {
        var output = new StringWriter();
        var writer = new PrintWriter(output, true);
        int exitCode =
                Flotilla.commandLine(arguments).setOut(writer).setErr(writer).execute(arguments);
        return new Outcome(exitCode, output.toString());
    }

    public static Outcome of(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Outcome(process.waitFor(), output);
    }

    /** The output of a command that must have succeeded. */
    public String success() {
        assertThat(exitCode).as(output).isZero();
        return output;
    }

    /** The output of a command that must have failed. */
    public String failure() {
        assertThat(exitCode).as(output).isNotZero();
        return output;
    }
}
