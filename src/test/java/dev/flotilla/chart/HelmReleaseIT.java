package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.TestFleet;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Real helm waits on the hub for what the members' real controllers do. */
class HelmReleaseIT {
    private static final String CHART = "src/test/resources/shop-chart";
    private static final String TIMEOUT = "--timeout=90s";
    private static final List<String> MEMBERS = List.of("member1", "member2");

    @TempDir
    Path home;

    @ParameterizedTest(name = "{0}")
    @CsvSource({"Divided,1", "Duplicated,2"})
    void installsFailsAnUpgradeAndRollsBack(String scheduling, int replicasEach) throws Exception {
        Helm.require();
        TestFleet fleet = TestFleet.shared();
        fleet.startControlPlane();
        var web = new Key("release-" + scheduling.toLowerCase(Locale.ROOT), "web");
        var helm = new Helm(home, fleet.kubeconfig(TestFleet.HUB), web.namespace());
        String values = "--set=scheduling=" + scheduling;

        try {
            helm.run("install", "shop", CHART, values, "--create-namespace", "--wait", TIMEOUT)
                    .success();
            requireRolledOut(fleet, web, replicasEach);
            assertThat(fleet.hub()
                            .get(Kinds.JOB, new Key(web.namespace(), "migration"))
                            .orElseThrow()
                            .at("/status/succeeded")
                            .asInt())
                    .isEqualTo(replicasEach);

            Outcome upgrade = helm.run("upgrade", "shop", CHART, values, "--set=image=nginx:broken", "--wait", TIMEOUT);
            assertThat(upgrade.exitCode()).isNotZero();
            assertThat(upgrade.output()).contains("Progress deadline exceeded");

            helm.run("rollback", "shop", "1", "--wait", TIMEOUT).success();
            requireRolledOut(fleet, web, replicasEach);
        } finally {
            fleet.hub().delete(Kinds.NAMESPACE, Key.clusterScoped(web.namespace()), "");
        }
    }

    /** At once, since helm has said that it is so. */
    private static void requireRolledOut(TestFleet fleet, Key web, int replicas) {
        for (String member : MEMBERS) {
            ObjectNode copy = fleet.member(member).get(Kinds.DEPLOYMENT, web).orElseThrow();
            assertThat(copy.at("/spec/template/spec/containers/0/image").asString())
                    .isEqualTo("nginx:1.27");
            assertThat(Stream.of("replicas", "updatedReplicas", "availableReplicas")
                            .map(count -> copy.path("status").path(count).asInt(0)))
                    .as("the pods in %s", member)
                    .containsOnly(replicas);
        }
    }
}
