package dev.flotilla.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the programs that some tests need. Without one a test is skipped, except in CI, where it fails. */
final class Tools {
    private Tools() {}

    static String find(String program) {
        Optional<Path> found = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
        if (found.isEmpty()) {
            assertThat(System.getenv("CI"))
                    .as("CI needs %s on the PATH", program)
                    .isNull();
            System.err.println("Skipping a test, since " + program + " is not on the PATH");
            abort(program + " is not on the PATH");
        }
        return found.orElseThrow().toString();
    }
}
