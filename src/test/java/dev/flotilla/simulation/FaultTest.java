package dev.flotilla.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The seeded fault test, which docs/testing.md explains. */
class FaultTest {
    private static final int USUAL_HISTORIES = 300;

    @Test
    void noCopyIsLostAndTheFleetConverges() throws IOException {
        Long seed = Long.getLong("flotilla.seed");
        long first = seed == null ? 1 : seed;
        int histories = Integer.getInteger("flotilla.histories", seed == null ? USUAL_HISTORIES : 1);
        long deletions = 0;
        for (long current = first; current < first + histories; current++) {
            deletions += play(current, histories == 1);
        }
        System.out.printf("%d histories from seed %d passed; %d deletions were judged%n", histories, first, deletions);
        if (histories >= USUAL_HISTORIES) {
            assertThat(deletions).as("deletions that the oracle judged").isGreaterThan(histories / 2);
            assertThat(Truth.JUDGED.sum())
                    .as("workloads that were called settled")
                    .isGreaterThan(histories);
        }
    }

    @Test
    void aSeedReplaysExactlyInAnotherJvm() throws Exception {
        Process other = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Digests.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            List<String> here = Digests.ofFirstHistories();
            assertThat(here).doesNotHaveDuplicates();
            assertThat(other.inputReader(StandardCharsets.UTF_8).lines().toList())
                    .endsWith(here.toArray(String[]::new));
        } finally {
            other.destroy();
        }
    }

    /** Hashes of whole traces, with every request's body. */
    static final class Digests {
        private Digests() {}

        public static void main(String[] arguments) {
            ofFirstHistories().forEach(System.out::println);
        }

        static List<String> ofFirstHistories() {
            return LongStream.rangeClosed(1, 20)
                    .mapToObj(seed -> Json.digest(Json.MAPPER.valueToTree(traceOf(seed))))
                    .toList();
        }
    }

    private static int play(long seed, boolean keepTrace) throws IOException {
        try {
            int deletions = History.run(seed, null);
            if (keepTrace) {
                writeTrace(seed);
            }
            return deletions;
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError(
                    "history " + seed + " failed; replay it with -Dflotilla.seed=" + seed + ", or read "
                            + writeTrace(seed) + ". " + failure.getMessage(),
                    failure);
        }
    }

    private static Path writeTrace(long seed) throws IOException {
        Path folder = Files.createDirectories(Path.of("target", "histories"));
        return Files.write(folder.resolve(seed + ".txt"), traceOf(seed));
    }

    private static List<String> traceOf(long seed) {
        var trace = new ArrayList<String>();
        try {
            History.run(seed, trace);
        } catch (AssertionError | RuntimeException failure) {
            trace.add("FAILED: " + failure.getMessage());
        }
        return trace;
    }
}
