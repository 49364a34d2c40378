package dev.flotilla.testing;

import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.sandbox.Sandbox;
import dev.flotilla.sandbox.SandboxMember;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The one sandbox fleet that all integration tests of a JVM share; it ends with the JVM. Tests keep out of each other's
 * way by using namespaces of their own, and put back whatever they break. Logs are in {@code target/test-fleet/logs}.
 */
public final class TestFleet {
    public static final String HUB = Sandbox.HUB;

    private static TestFleet shared;
    private static String failedStart;

    private final Sandbox fleet;
    private RunningControlPlane controlPlane;
    private boolean joined;

    private TestFleet(Sandbox fleet) {
        this.fleet = fleet;
    }

    public static synchronized TestFleet shared() {
        if (failedStart != null) {
            throw new IllegalStateException(failedStart);
        }
        if (shared == null) {
            try {
                shared = new TestFleet(Sandbox.start(Path.of("target", "test-fleet"), System.out::println));
            } catch (IOException | InterruptedException | RuntimeException failure) {
                failedStart = "the test fleet did not start: " + failure;
                throw new IllegalStateException(failedStart, failure);
            }
        }
        return shared;
    }

    public ApiServer hub() {
        return fleet.api(HUB);
    }

    public ApiServer member(String name) {
        return fleet.api(name);
    }

    public List<String> memberNames() {
        return SandboxMember.ALL.stream().map(SandboxMember::name).toList();
    }

    /** An administrator's kubeconfig for {@link #HUB} or a member. */
    public Path kubeconfig(String cluster) {
        return fleet.kubeconfig(cluster);
    }

    public String url(String cluster) {
        return fleet.url(cluster);
    }

    /** The hub administrator's bearer token. */
    public String adminToken() {
        return fleet.token(HUB);
    }

    /** The control plane that runs in this JVM, started if need be. The members are joined and Ready. */
    public synchronized RunningControlPlane startControlPlane() {
        if (controlPlane == null) {
            controlPlane = RunningControlPlane.start(kubeconfig(HUB));
        }
        if (!joined) {
            uninterrupted(fleet::joinMembers);
            joined = true;
        }
        uninterrupted(fleet::awaitMembers);
        return controlPlane;
    }

    /** Replaces the control plane by one with the gateway on. Stop it afterwards, and delete the grant's Works. */
    public synchronized RunningControlPlane startGateway() {
        stopControlPlane();
        controlPlane = RunningControlPlane.start(kubeconfig(HUB), fleet.gatewayProperties());
        return startControlPlane();
    }

    /** Joins a member that a test has removed, as it was described, and waits until it can take Works. */
    public void joinAgain(String name) {
        SandboxMember description = SandboxMember.ALL.get(memberNames().indexOf(name));
        var arguments = new ArrayList<>(List.of(
                "join",
                name,
                "--kubeconfig=" + kubeconfig(HUB),
                "--cluster-kubeconfig=" + kubeconfig(name),
                "--provider=" + description.provider(),
                "--region=" + description.region(),
                "--zones=" + description.zone()));
        description.labels().forEach((key, value) -> arguments.add("--labels=" + key + "=" + value));
        Outcome.ofFlotilla(arguments.toArray(String[]::new)).success();
        startControlPlane();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> hub().get(Kinds.NAMESPACE, Key.clusterScoped(Names.executionNamespace(name)))
                        .filter(namespace -> !namespace.path("metadata").has("deletionTimestamp"))
                        .isPresent());
    }

    /** Does nothing if none runs. The members stay joined. */
    public synchronized void stopControlPlane() {
        if (controlPlane != null) {
            controlPlane.close();
            controlPlane = null;
        }
    }

    public void killApiServer(String cluster) {
        fleet.kill(cluster);
    }

    /** Kills it if it runs, starts it at the same address with the same data, and waits until it is ready. */
    public void restartApiServer(String cluster) {
        uninterrupted(() -> fleet.restart(cluster));
    }

    private interface Wait {
        void run() throws InterruptedException;
    }

    private static void uninterrupted(Wait wait) {
        try {
            wait.run();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupted);
        }
    }
}
