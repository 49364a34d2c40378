package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.MainPath;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The README's tour, typed into a shell. */
class TourIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Key NGINX = new Key("default", "nginx");

    private final TestFleet fleet = TestFleet.shared();

    @Test
    void theSamplesRunOnAllMembers() throws Exception {
        fleet.startControlPlane();

        shell("kubectl apply -f config/samples/nginx.yaml");
        shell("kubectl wait deployment/nginx --for=jsonpath='{.status.readyReplicas}'=6 --timeout=2m");
        assertThat(shell("kubectl get deployment nginx")).contains("6/6");
        assertThat(shell("kubectl get deployment nginx --context member1")).contains("3/3");
        assertThat(fleet.memberNames())
                .map(member -> MainPath.readyReplicas(fleet.member(member), NGINX))
                .containsExactly(3, 2, 1);

        shell("kubectl apply -f config/samples/nginx-override.yaml");
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(images()).containsExactly("nginx:1.28", "nginx:1.28", "nginx:1.29"));

        shell("kubectl delete -f config/samples/nginx.yaml -f config/samples/nginx-override.yaml");
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(images()).isEmpty());
    }

    private List<String> images() {
        return fleet.memberNames().stream()
                .flatMap(member -> fleet.member(member).get(Kinds.DEPLOYMENT, NGINX).stream())
                .map(copy -> copy.at("/spec/template/spec/containers/0/image").asString())
                .toList();
    }

    private String shell(String line) throws IOException, InterruptedException {
        return Terminal.run(fleet, line).success();
    }
}
