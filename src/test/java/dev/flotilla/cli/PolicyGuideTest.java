package dev.flotilla.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of the guide on its own files, and expects the output that it shows. */
class PolicyGuideTest {
    private static final Pattern FILE = Pattern.compile("```yaml\n# (\\S+)\n(.*?)```", Pattern.DOTALL);
    private static final Pattern COMMAND =
            Pattern.compile("^\\$ flotilla ([^\n]*)\n(.*?)(?=^\\$ |^```)", Pattern.DOTALL | Pattern.MULTILINE);

    @Test
    void everyCommandPrintsWhatTheGuideShows(@TempDir Path folder) throws IOException {
        String guide = Files.readString(Path.of("docs", "policies.md"));
        for (Matcher file = FILE.matcher(guide); file.find(); ) {
            Files.writeString(folder.resolve(file.group(1)), file.group(2));
        }
        assertThat(COMMAND.matcher(guide).results()).hasSizeGreaterThan(5).allSatisfy(command -> {
            String[] arguments = Stream.of(command.group(1).split(" "))
                    .map(word -> word.endsWith(".yaml") ? folder.resolve(word).toString() : word)
                    .toArray(String[]::new);
            assertThat(Invocation.of(arguments))
                    .as(command.group(1))
                    .isEqualTo(new Invocation(0, command.group(2), ""));
        });
    }
}
