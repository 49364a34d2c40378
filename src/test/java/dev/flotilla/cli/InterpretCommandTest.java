package dev.flotilla.cli;

import static dev.flotilla.interpreter.Fixtures.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the command on the samples of the guide to custom resources. */
class InterpretCommandTest {
    private static final Path GUIDE = Path.of("docs/custom-resources.md");
    private static final Pattern SAMPLE = Pattern.compile("```yaml\n# (\\S+\\.yaml)\n(.*?)```", Pattern.DOTALL);
    private static final Pattern SESSION =
            Pattern.compile("```console\n\\$ flotilla (.*?[^\\\\])\n(.*?)```", Pattern.DOTALL);

    @TempDir
    Path directory;

    private record Outcome(int status, String out, String err) {}

    @BeforeEach
    void saveTheSamples() throws IOException {
        for (MatchResult sample :
                SAMPLE.matcher(Files.readString(GUIDE)).results().toList()) {
            Files.writeString(directory.resolve(sample.group(1)), sample.group(2));
        }
    }

    @Test
    void theGuideShowsWhatTheCommandsPrint() throws IOException {
        List<MatchResult> sessions =
                SESSION.matcher(Files.readString(GUIDE)).results().toList();
        assertThat(sessions).hasSizeGreaterThanOrEqualTo(4);
        for (MatchResult session : sessions) {
            assertThat(run(session.group(1).replace("\\\n", " "))).isEqualTo(new Outcome(0, session.group(2), ""));
        }
    }

    @Test
    void theGuidesOtherScriptsWork() throws IOException {
        Files.writeString(
                directory.resolve("copy.yaml"),
                Files.readString(directory.resolve("pool.yaml")) + "status: {ready: 6}\n");
        String start = "interpret -f customization.yaml -o json --operation ";
        assertThat(Json.parse(
                        run(start + "interprethealth --observed-file copy.yaml").out()))
                .isEqualTo(yaml("{healthy: true}"));
        assertThat(Json.parse(
                        run(start + "InterpretHealth --observed-file pool.yaml").out()))
                .isEqualTo(yaml("{healthy: false}"));
        assertThat(Json.parse(run(start + "InterpretDependency --desired-file pool.yaml")
                        .out()))
                .isEqualTo(yaml("dependencies: [{apiVersion: v1, kind: ConfigMap, namespace: default, name: mailer}]"));
    }

    @Test
    void aBrokenScriptFailsTheCheckAndTheRun() throws IOException {
        Path file = directory.resolve("customization.yaml");
        Files.writeString(
                file, Files.readString(file).replace("pool.spec.workers = replicas", "pool.spec.workers = = 1"));
        String message = "customization worker-pools, ReviseReplica: error at line 2: unexpected symbol near '='";

        Outcome check = run("interpret -f customization.yaml --check -o json");
        assertThat(check.status()).isEqualTo(1);
        assertThat(check.out()).contains(message);
        assertThat(run("interpret -f customization.yaml --operation ReviseReplica --observed-file pool.yaml"))
                .isEqualTo(new Outcome(1, "", "error: " + message + "\n"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -f customization.yaml                                                       | 2 | either --operation or --check
            --check                                                                     | 2 | needs -f
            -f customization.yaml --operation Guess                                     | 2 | expected one of InterpretReplica
            -f customization.yaml --operation Retain --observed-file pool.yaml          | 2 | needs both
            -f customization.yaml --operation InterpretHealth                           | 2 | needs either
            -f pool.yaml --check                                                        | 1 | no ResourceInterpreterCustomization
            -f customization.yaml --operation InterpretHealth --observed-file crd.yaml  | 1 | defines InterpretHealth for apiextensions
            --operation InterpretReplica --observed-file pool.yaml                      | 1 | no shipped or built-in rule
            -f customization.yaml --operation AggregateStatus --observed-file pool.yaml --status-file pool.yaml | 1 | lacks clusterName
            """)
    void mistakesAreExplained(String arguments, int status, String complaint) {
        Outcome outcome = run("interpret " + arguments);
        assertThat(outcome.err()).contains(complaint);
        assertThat(outcome.status()).isEqualTo(status);
    }

    private Outcome run(String line) {
        String[] arguments = Pattern.compile(" +")
                .splitAsStream(line)
                .map(word -> word.endsWith(".yaml") ? directory.resolve(word).toString() : word)
                .toArray(String[]::new);
        var out = new StringWriter();
        var err = new StringWriter();
        int status = Flotilla.commandLine(arguments)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Outcome(status, out.toString(), err.toString());
    }
}
