package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flotilla.testing.Outcome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The helm on the PATH, with a home folder and a kubeconfig of the test's own. */
record Helm(Path home, Path kubeconfig, String namespace) {
    static final String CHART = "charts/flotilla";

    /** Skips the calling test where there is no helm, except in CI. */
    static void require() {
        boolean present = Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "helm")));
        if (!present) {
            assertThat(System.getenv("CI")).as("CI needs helm on the PATH").isNull();
            System.err.println("Skipping the chart's tests: there is no helm on the PATH");
        }
        assumeTrue(present, "there is no helm on the PATH");
    }

    Outcome run(String... arguments) throws IOException, InterruptedException {
        var command =
                new ProcessBuilder(Stream.concat(Stream.of("helm", "--namespace=" + namespace), Stream.of(arguments))
                        .toList());
        command.environment().keySet().retainAll(Set.of("PATH"));
        command.environment().putAll(Map.of("HOME", home.toString(), "KUBECONFIG", kubeconfig.toString()));
        return Outcome.of(command);
    }
}
