package dev.flotilla.sandbox;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.member.Registration;
import dev.flotilla.member.RegistrationRequest;
import dev.flotilla.member.SelfRegistration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A hub and three members on loopback. The control plane is not part of it: the caller runs one against the hub. */
public final class Sandbox implements AutoCloseable {
    public static final String HUB = "hub";
    public static final String GATEWAY = "gateway";
    public static final String LOOPBACK = "127.0.0.1";

    /** With workload controllers, the hub would try to run its templates itself. */
    public static final String HUB_CONTROLLERS =
            "namespace,garbagecollector,serviceaccount-token,ttl-after-finished,clusterrole-aggregation";

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Duration SUPERVISION_INTERVAL = Duration.ofSeconds(1);

    private final Folder folder;
    private final Processes processes;
    private final Consumer<String> progress;
    private final Transport transport = new Transport();
    private final Map<String, Endpoint> endpoints = new LinkedHashMap<>();
    private final Map<String, ApiServer> clients = new HashMap<>();
    private final List<SimulatedNodes> simulations = new ArrayList<>();
    private final List<SimulatedMetrics> metrics = new ArrayList<>();
    private Map<String, String> gatewayProperties = Map.of();

    private Sandbox(Folder folder, Consumer<String> progress) throws IOException {
        this.folder = folder;
        this.progress = progress;
        processes = new Processes(folder.logs());
    }

    /** Returns once every API server is ready. A start that fails leaves no process. */
    public static Sandbox start(Path folder, Consumer<String> progress) throws IOException, InterruptedException {
        var fleet = new Sandbox(Folder.claim(folder), progress);
        try {
            fleet.launch(Binaries.obtain(progress));
            return fleet;
        } catch (IOException | InterruptedException | RuntimeException failure) {
            fleet.close();
            throw failure;
        }
    }

    public ApiServer api(String cluster) {
        return Objects.requireNonNull(clients.get(endpoint(cluster).name()));
    }

    public String url(String cluster) {
        return endpoint(cluster).url();
    }

    /** The administrator's bearer token, which differs from cluster to cluster. */
    public String token(String cluster) {
        return endpoint(cluster).token();
    }

    public Path kubeconfig(String cluster) {
        return folder.kubeconfig(endpoint(cluster).name());
    }

    /** The control plane's properties with which {@code gateway.kubeconfig} works. */
    public Map<String, String> gatewayProperties() {
        return gatewayProperties;
    }

    public Path logs() {
        return folder.logs();
    }

    /** What a newcomer needs to know once the members have joined. It holds the hub's token, so never log it. */
    public String guide(String dashboard) {
        return Guide.text(folder, dashboard + "/#token=" + token(HUB));
    }

    /** Joins the members to a hub whose control plane is starting or running, and waits until they are Ready. */
    public void joinMembers() throws InterruptedException {
        joinMembers(Set.of(), registration -> {});
    }

    /** The same with some members in pull mode, whose agents the caller starts. */
    public void joinMembers(Set<String> pulled, Consumer<SelfRegistration> startAgent) throws InterruptedException {
        processes.await("the control plane's CRDs", PATIENCE, () -> {
            api(HUB).list(Kinds.CLUSTER, "");
            return true;
        });
        for (SandboxMember member : SandboxMember.ALL) {
            progress.accept("Joining " + member.name());
            if (pulled.contains(member.name())) {
                startAgent.accept(new SelfRegistration(
                        member.name(), member.provider(), member.region(), List.of(member.zone()), member.labels()));
                continue;
            }
            var request = new RegistrationRequest(
                    member.name(),
                    endpoint(member.name()).config(),
                    member.provider(),
                    member.region(),
                    List.of(member.zone()),
                    member.labels());
            new Registration(api(HUB), api(member.name()), request).join();
        }
        awaitMembers();
        // A fresh garbage collector knows the hub's new kinds at once; a running one looks every 30 seconds.
        processes.restart(Servers.controllersOf(HUB));
    }

    /** Waits until the hub says that every member is Ready, and which APIs it serves. */
    public void awaitMembers() throws InterruptedException {
        for (SandboxMember member : SandboxMember.ALL) {
            processes.await(
                    member.name() + " to be Ready",
                    PATIENCE,
                    () -> api(HUB).get(Kinds.CLUSTER, Key.clusterScoped(member.name()))
                            .map(object -> Json.read(object, Cluster.class))
                            .filter(cluster -> cluster.ready()
                                    && !cluster.status().apiEnablements().isEmpty())
                            .isPresent());
        }
    }

    /** Kills a cluster's API server without warning. Its data stays. */
    public void kill(String cluster) {
        processes.kill(endpoint(cluster).name());
    }

    /** Starts a cluster's API server anew at the same address, and waits until it is ready. */
    public void restart(String cluster) throws InterruptedException {
        // A controller manager backs off for long from a server that was away, and gives up if it was still starting.
        processes.kill(Servers.controllersOf(cluster));
        processes.restart(endpoint(cluster).name());
        awaitReady(cluster);
        processes.restart(Servers.controllersOf(cluster));
        api(cluster).reconnect();
    }

    /** Blocks for as long as every server lives, and then fails with the end of the log of the one that did not. */
    public void supervise() throws InterruptedException {
        while (true) {
            processes.requireAlive();
            Thread.sleep(SUPERVISION_INTERVAL.toMillis());
        }
    }

    @Override
    public void close() throws IOException {
        simulations.forEach(SimulatedNodes::close);
        metrics.forEach(SimulatedMetrics::close);
        clients.values().forEach(ApiServer::close);
        processes.close();
        transport.close();
        folder.close();
    }

    private void launch(Binaries binaries) throws IOException, InterruptedException {
        progress.accept("Starting etcd, and API servers for the hub and " + SandboxMember.ALL.size() + " members");
        var servers = new Servers(binaries, folder, processes);
        servers.startEtcd();
        for (String name : Stream.concat(
                        Stream.of(HUB), SandboxMember.ALL.stream().map(SandboxMember::name))
                .toList()) {
            Endpoint endpoint = servers.newEndpoint(name);
            endpoints.put(name, endpoint);
            servers.startApiServer(endpoint);
        }
        for (Endpoint endpoint : endpoints.values()) {
            Files.writeString(kubeconfig(endpoint.name()), endpoint.kubeconfig(endpoints.values()));
            clients.put(endpoint.name(), transport.connect(endpoint.config()));
        }
        folder.writeShellSettings(binaries.kubectl(), kubeconfig(HUB));
        folder.writeSample();
        gatewayProperties = servers.prepareGateway(endpoint(HUB));
        for (Endpoint endpoint : endpoints.values()) {
            awaitReady(endpoint.name());
            servers.startControllerManager(endpoint);
            progress.accept("Started " + endpoint);
        }
        for (SandboxMember member : SandboxMember.ALL) {
            member.nodeObjects().forEach(node -> api(member.name()).create(Kinds.NODE, node));
            var simulation = new SimulatedNodes(member.name(), api(member.name()));
            simulations.add(simulation);
            simulation.start();
            var load = new SimulatedMetrics(api(member.name()), servers.certificates());
            metrics.add(load);
            load.start();
        }
    }

    private void awaitReady(String cluster) throws InterruptedException {
        processes.await(
                "the API server of " + cluster,
                PATIENCE,
                () -> api(cluster).fetch("/readyz", "*/*").equals("ok")
                        && api(cluster)
                                .get(Kinds.NAMESPACE, Key.clusterScoped("default"))
                                .isPresent());
    }

    private Endpoint endpoint(String cluster) {
        Endpoint endpoint = endpoints.get(cluster);
        if (endpoint == null) {
            throw new IllegalArgumentException("the fleet has no cluster " + cluster + ", only " + endpoints.keySet());
        }
        return endpoint;
    }
}
