package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.TestFleet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The guide to staged rollouts, typed into a shell line by line. */
class RolloutGuideIT {
    private final TestFleet fleet = TestFleet.shared();

    @Test
    void aBrokenImageStopsAtTheCanaryAndIsUndone() throws Exception {
        fleet.startControlPlane();
        String guide = Files.readString(Path.of("docs/rollouts.md"));
        var output = new StringBuilder();

        for (String line : guide.split("```(sh)?\\n", -1)[1].lines().toList()) {
            Outcome outcome = line.startsWith("flotilla ")
                    ? flotilla(line)
                    : Terminal.run(fleet, line.replace("rollout status", "rollout status --timeout=2m"));
            assertThat(outcome.exitCode() != 0)
                    .as("whether %s fails: %s", line, outcome.output())
                    .isEqualTo(line.contains("# fails"));
            output.append(outcome.output());
        }

        assertThat(output)
                .contains(
                        "exceeded its progress deadline",
                        "RolledBack: Revision 2 failed in stage canary",
                        "member1 is not healthy",
                        "nginx:1.28")
                .doesNotContain("nginx:broken");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Stream.of(Kinds.ROLLOUT_RECORD, Kinds.TEMPLATE_REVISION, Kinds.BINDING)
                        .allMatch(type -> fleet.hub().list(type, "default").stream()
                                .noneMatch(object -> ObjectId.of(object).name().startsWith("nginx"))));
    }

    private Outcome flotilla(String line) {
        String command =
                line.replaceFirst("^flotilla ", "").replaceFirst("#.*", "").strip();
        return Outcome.ofFlotilla((command + " --kubeconfig=" + fleet.kubeconfig(TestFleet.HUB)).split(" ", -1));
    }
}
