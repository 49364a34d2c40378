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
import org.junit.jupiter.api.AfterEach;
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
    }

    @Test
    void anEditThatFollowsItsPolicyAtOnceIsStaged() throws Exception {
        fleet.startControlPlane();
        Terminal.run(
                        fleet,
                        "kubectl apply -f config/samples/nginx.yaml && kubectl rollout status deployment nginx --timeout=2m")
                .success();
        Terminal.run(
                        fleet,
                        "kubectl apply -f config/samples/nginx-rollout.yaml && kubectl set image deployment nginx nginx=nginx:broken")
                .success();

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(
                                flotilla("rollout status deployment/nginx").output())
                        .contains("Revision 2 waits in stage canary"));
    }

    @AfterEach
    void cleanUp() throws Exception {
        Terminal.run(
                        fleet,
                        "kubectl delete --ignore-not-found -f config/samples/nginx.yaml -f config/samples/nginx-rollout.yaml")
                .success();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Stream.of(Kinds.ROLLOUT_RECORD, Kinds.TEMPLATE_REVISION, Kinds.WORK)
                        .flatMap(type -> fleet.hub().list(type, "").stream())
                        .noneMatch(object -> ObjectId.of(object).name().startsWith("nginx")));
    }

    private Outcome flotilla(String line) {
        String command =
                line.replaceFirst("^flotilla ", "").replaceFirst("#.*", "").strip();
        return Outcome.ofFlotilla((command + " --kubeconfig=" + fleet.kubeconfig(TestFleet.HUB)).split(" ", -1));
    }
}
