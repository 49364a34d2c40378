package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The connections to all push-mode members. Standbys keep them too, so that they can take over warm. */
public final class Members {
    /** A member that is down is probed more often, so that its return is noticed at once. */
    private static final Duration PROBE_WHILE_DOWN = Duration.ofSeconds(2);

    private final Hub hub;
    private final MemberSettings settings;
    private final BiFunction<String, Access, ApiServer> connector;
    private final WorkQueue<String> probes;
    private final ClusterController keeper;
    private final Map<String, HealthProbe> monitors = new ConcurrentHashMap<>();
    private final List<Consumer<String>> connectionListeners = new CopyOnWriteArrayList<>();

    /** @param connector opens a connection to the cluster of that name */
    public Members(Hub hub, MemberSettings settings, BiFunction<String, Access, ApiServer> connector) {
        this.hub = hub;
        this.settings = settings;
        this.connector = connector;
        probes = hub.dispatcher().standbyQueue("probe", this::probe);
        keeper = new ClusterController(
                hub, settings, name -> Optional.ofNullable(monitors.get(name)).flatMap(HealthProbe::observation));
        Index<Cluster, Key, Key> bySecret = hub.clusters()
                .index(cluster -> Stream.ofNullable(cluster.spec().secretRef())
                        .map(ClusterSpec.SecretReference::key)
                        .toList());
        hub.clusters().onChange(change -> {
            if (change.affects(cluster -> cluster.spec().withTaints(List.of()))) {
                probeSoon(change.latest().name());
            }
        });
        hub.templates()
                .onChange(
                        Kinds.SECRET,
                        change -> bySecret.get(change.latest().key()).forEach(cluster -> probeSoon(cluster.name())));
        hub.templates().onSync(kind -> {
            if (kind.equals(Kinds.SECRET.gvk())) {
                hub.clusters().cached().forEach(cluster -> probeSoon(cluster.name()));
            }
        });
    }

    /** Empty while the member does not answer. */
    public Optional<Member> connected(String cluster) {
        return Optional.ofNullable(monitors.get(cluster)).flatMap(HealthProbe::member);
    }

    /** Hears of each new connection and each return from trouble, after which everything must be checked again. */
    public void onConnected(Consumer<String> listener) {
        connectionListeners.add(listener);
    }

    /** Asks for a probe ahead of its time, for instance because the member's APIs are about to change. */
    public void probeAfter(String cluster, Duration delay) {
        probes.addAfter(cluster, delay, Lane.USER);
    }

    public void close() {
        monitors.values().forEach(monitor -> monitor.member().ifPresent(Member::close));
    }

    private void probeSoon(String cluster) {
        probes.add(cluster, Lane.USER);
    }

    private void probe(String name) {
        Optional<Cluster> cluster = hub.clusters().find(Key.clusterScoped(name)).filter(Cluster::pushed);
        if (cluster.isEmpty()) {
            Optional.ofNullable(monitors.remove(name)).ifPresent(HealthProbe::disconnect);
            return;
        }
        HealthProbe monitor = monitors.computeIfAbsent(
                name,
                ignored -> new HealthProbe(
                        name,
                        hub,
                        connector,
                        () -> connectionListeners.forEach(listener -> listener.accept(name)),
                        () -> probeSoon(name)));
        boolean healthy = monitor.probe(cluster.get());
        keeper.wake(name);
        probeAfter(
                name,
                healthy
                        ? settings.probeInterval()
                        : Collections.min(List.of(settings.probeInterval(), PROBE_WHILE_DOWN)));
    }
}
