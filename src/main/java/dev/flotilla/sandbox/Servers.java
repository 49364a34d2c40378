package dev.flotilla.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The command lines of a fleet's servers. One etcd holds every cluster, each under a prefix of its own. */
final class Servers {
    /** Simulated nodes send no heartbeats, so nothing may judge them by those. */
    private static final String MEMBER_CONTROLLERS = "*,-nodelifecycle,-podgc,-taint-eviction-controller";

    private final Binaries binaries;
    private final Folder folder;
    private final Processes processes;
    private final Certificates certificates;
    private final Set<Integer> ports = new HashSet<>();
    private final String etcdUrl;

    Servers(Binaries binaries, Folder folder, Processes processes) throws IOException {
        this.binaries = binaries;
        this.folder = folder;
        this.processes = processes;
        certificates = Certificates.issue(folder.data());
        etcdUrl = url(freePort());
    }

    static String url(int port) {
        return "https://" + Sandbox.LOOPBACK + ":" + port;
    }

    static String controllersOf(String cluster) {
        return cluster + "-controllers";
    }

    Certificates certificates() {
        return certificates;
    }

    Endpoint newEndpoint(String cluster) throws IOException {
        return Endpoint.withNewToken(cluster, freePort(), certificates.authorityData());
    }

    /** Writes the gateway's kubeconfig, and returns the control plane's properties that turn it on. */
    Map<String, String> prepareGateway(Endpoint hub) throws IOException {
        var gateway = new Endpoint(Sandbox.GATEWAY, freePort(), hub.authorityData(), hub.token());
        Files.writeString(folder.kubeconfig(gateway.name()), gateway.kubeconfig(List.of()));
        return Map.of(
                "flotilla.gateway.port", Integer.toString(gateway.port()),
                "flotilla.gateway.certificate", certificates.certificate().toString(),
                "flotilla.gateway.private-key", certificates.key().toString());
    }

    void startEtcd() throws IOException {
        String peerUrl = url(freePort());
        var command = new ArrayList<>(List.of(
                binaries.etcd().toString(),
                "--data-dir=" + folder.data().resolve("etcd"),
                "--listen-client-urls=" + etcdUrl,
                "--advertise-client-urls=" + etcdUrl,
                "--listen-peer-urls=" + peerUrl,
                "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=default=" + peerUrl,
                "--unsafe-no-fsync"));
        // Other users of this machine can reach loopback too.
        for (String side : List.of("--", "--peer-")) {
            command.addAll(List.of(
                    side + "cert-file=" + certificates.certificate(),
                    side + "key-file=" + certificates.key(),
                    side + "trusted-ca-file=" + certificates.authority(),
                    side + "client-cert-auth"));
        }
        // Before version 3.5, etcd starts on Arm only when told so.
        processes.startServer("etcd", command, Map.of("ETCD_UNSUPPORTED_ARCH", Releases.goArchitecture()));
    }

    void startApiServer(Endpoint cluster) throws IOException {
        Path tokens = folder.data().resolve(cluster.name() + "-tokens.csv");
        Files.writeString(tokens, cluster.token() + ",admin,admin,system:masters\n");
        Certificates.writeSigningKey(signingKey(cluster));
        List<String> command = List.of(
                binaries.apiServer().toString(),
                "--etcd-servers=" + etcdUrl,
                "--etcd-prefix=/" + cluster.name(),
                "--etcd-cafile=" + certificates.authority(),
                "--etcd-certfile=" + certificates.certificate(),
                "--etcd-keyfile=" + certificates.key(),
                "--bind-address=" + Sandbox.LOOPBACK,
                "--advertise-address=" + Sandbox.LOOPBACK,
                "--secure-port=" + cluster.port(),
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--allow-privileged",
                "--tls-cert-file=" + certificates.certificate(),
                "--tls-private-key-file=" + certificates.key(),
                "--token-auth-file=" + tokens,
                "--client-ca-file=" + certificates.authority(),
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-account-key-file=" + signingKey(cluster),
                "--service-account-signing-key-file=" + signingKey(cluster),
                "--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection,TaintNodesByCondition");
        processes.startServer(cluster.name(), command, Map.of());
    }

    void startControllerManager(Endpoint cluster) {
        List<String> command = List.of(
                binaries.controllerManager().toString(),
                "--kubeconfig=" + folder.kubeconfig(cluster.name()),
                "--controllers=" + (cluster.name().equals(Sandbox.HUB) ? Sandbox.HUB_CONTROLLERS : MEMBER_CONTROLLERS),
                "--leader-elect=false",
                "--secure-port=0",
                "--kube-api-qps=500",
                "--kube-api-burst=500",
                "--root-ca-file=" + certificates.authority(),
                "--service-account-private-key-file=" + signingKey(cluster),
                "--flex-volume-plugin-dir=" + folder.data().resolve("volume-plugins"));
        processes.startServer(controllersOf(cluster.name()), command, Map.of());
    }

    private Path signingKey(Endpoint cluster) {
        return folder.data().resolve(cluster.name() + "-service-accounts.key");
    }

    private int freePort() throws IOException {
        while (true) {
            try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (ports.add(probe.getLocalPort())) {
                    return probe.getLocalPort();
                }
            }
        }
    }
}
