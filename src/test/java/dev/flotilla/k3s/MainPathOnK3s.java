package dev.flotilla.k3s;

import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.sandbox.Sandbox;
import dev.flotilla.testing.MainPath;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.RunningControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.lifecycle.Startables;
import org.testcontainers.utility.DockerImageName;

/** The main path with real kubelets. It needs Docker, so only {@code mvn verify -Pk3s} runs it. */
class MainPathOnK3s {
    private static final DockerImageName IMAGE = DockerImageName.parse("rancher/k3s:v1.34.3-k3s1");

    @TempDir
    Path folder;

    @Test
    @SuppressWarnings("try") // The control plane only has to run.
    void aDeploymentRunsOnBothMembers() throws IOException {
        try (var hub = new K3sContainer(IMAGE);
                var east = new K3sContainer(IMAGE);
                var west = new K3sContainer(IMAGE);
                var transport = new Transport()) {
            hub.setCommand(
                    "server",
                    "--tls-san=" + hub.getHost(),
                    "--disable=traefik,servicelb,metrics-server,local-storage,coredns",
                    "--flannel-backend=none",
                    "--disable-network-policy",
                    "--kube-controller-manager-arg=controllers=" + Sandbox.HUB_CONTROLLERS,
                    "--kube-apiserver-arg=disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection");
            // The usual line comes from a node controller that has synced, which takes a network plugin.
            hub.waitingFor(
                    Wait.forLogMessage(".*k3s is up and running.*", 1).withStartupTimeout(Duration.ofMinutes(3)));
            Startables.deepStart(hub, east, west).join();
            Path hubKubeconfig = kubeconfig("hub", hub);

            try (RunningControlPlane controlPlane = RunningControlPlane.start(hubKubeconfig)) {
                var members = new ArrayList<ApiServer>();
                for (Map.Entry<String, K3sContainer> member :
                        Map.of("east", east, "west", west).entrySet()) {
                    Path kubeconfig = kubeconfig(member.getKey(), member.getValue());
                    Outcome.ofFlotilla(
                                    "join",
                                    member.getKey(),
                                    "--kubeconfig=" + hubKubeconfig,
                                    "--cluster-kubeconfig=" + kubeconfig)
                            .success();
                    members.add(transport.connect(kubeconfig));
                }
                MainPath.verify(transport.connect(hubKubeconfig), members);
            }
        }
    }

    private Path kubeconfig(String name, K3sContainer cluster) throws IOException {
        return Files.writeString(folder.resolve(name), cluster.getKubeConfigYaml());
    }
}
