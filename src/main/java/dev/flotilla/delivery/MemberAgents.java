package dev.flotilla.delivery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Containers;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.member.Access;
import dev.flotilla.member.Connector;
import dev.flotilla.member.HealthProbe;
import dev.flotilla.member.MemberConnection;
import dev.flotilla.member.MemberConnections;
import dev.flotilla.member.MemberSettings;
import dev.flotilla.member.Observations;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;

/** Starts and stops this process's {@link MemberAgent}s, and hands each the changes that concern it. */
public final class MemberAgents implements Controller, MemberConnections, AutoCloseable {
    private final Works works;
    private final Clusters clusters;
    private final WorkApplier applier;
    private final WorkFinalizer finalizer;
    private final ConfigManager configManager;
    private final Connector connector;
    private final Observations observations;
    private final MemberSettings settings;
    private final InformerRegistry registry;
    private final Dispatcher dispatcher;
    private final InstantSource clock;
    private final List<Consumer<String>> connectionListeners = new CopyOnWriteArrayList<>();
    private final Map<String, MemberAgent> agents = new ConcurrentSkipListMap<>();

    public MemberAgents(
            Works works,
            Clusters clusters,
            WorkApplier applier,
            WorkFinalizer finalizer,
            ConfigManager configManager,
            Connector connector,
            Observations observations,
            MemberSettings settings,
            InformerRegistry registry,
            Dispatcher dispatcher,
            InstantSource clock) {
        this.works = works;
        this.clusters = clusters;
        this.applier = applier;
        this.finalizer = finalizer;
        this.configManager = configManager;
        this.connector = connector;
        this.observations = observations;
        this.settings = settings;
        this.registry = registry;
        this.dispatcher = dispatcher;
        this.clock = clock;
    }

    @Override
    public void watch() {
        works.onChange(this::onWork);
        works.onSync(() -> agents.values().forEach(MemberAgent::checkCustody));
        clusters.onChange(change -> of(change.latest().name()).ifPresent(agent -> onCluster(agent, change)));
        configManager.onChange(kind -> agents.values().forEach(agent -> agent.wakeAll(kind, Lane.BACKLOG)));
        applier.onDelivered(work -> {
            if (work.manifests().stream().anyMatch(manifest -> Containers.isDefinition(manifest.id()))) {
                of(work.cluster()).ifPresent(MemberAgent::apisWillChange);
            }
        });
    }

    @Override
    public void onLeading() {
        agents.values().forEach(MemberAgent::beginTerm);
    }

    /** Runs agents for these clusters and no others. On a standby they connect and fill their caches, to take over warm. */
    public synchronized void runOnly(Set<String> wanted, MemberAgent.Mode mode) {
        stopAllBut(wanted);
        wanted.stream().filter(cluster -> !agents.containsKey(cluster)).forEach(cluster -> start(cluster, mode));
    }

    public Optional<MemberAgent> of(String cluster) {
        return Optional.ofNullable(agents.get(cluster));
    }

    @Override
    public Optional<MemberConnection> to(String cluster) {
        return of(cluster).flatMap(MemberAgent::connection);
    }

    @Override
    public void onConnected(Consumer<String> listener) {
        connectionListeners.add(listener);
    }

    /** Has deleted Works asked about again. */
    public void wakeTerminating(List<Work> candidates, Lane lane) {
        candidates.stream()
                .filter(work -> work.metadata().terminating())
                .forEach(work -> of(work.cluster()).ifPresent(agent -> agent.wake(work, lane)));
    }

    @Override
    public synchronized void close() {
        stopAllBut(Set.of());
    }

    private void start(String cluster, MemberAgent.Mode mode) {
        Function<Access, MemberConnection> connect =
                access -> new MemberConnection(cluster, connector.connect(cluster, access), registry);
        var agent = new MemberAgent(
                cluster,
                mode,
                works,
                clusters,
                applier,
                finalizer,
                settings,
                dispatcher,
                clock,
                listener -> new HealthProbe(cluster, connect, clusters, observations, clock, listener),
                () -> connectionListeners.forEach(listener -> listener.accept(cluster)));
        agents.put(cluster, agent);
        agent.probeSoon();
        agent.wakeAll();
    }

    private void stopAllBut(Set<String> wanted) {
        agents.forEach((cluster, agent) -> {
            if (!wanted.contains(cluster)) {
                agents.remove(cluster);
                agent.close();
            }
        });
    }

    private void onWork(Change<Work> change) {
        Work work = change.latest();
        MemberAgent agent = agents.get(work.cluster());
        if (agent == null || works.status().wrote(change)) {
            return;
        }
        // Another's status may be an earlier leader's, written from a stale cache.
        agent.wake(work, change.statusOnly() ? Lane.BACKLOG : change.lane());
        if (change.before() == null) {
            // It may be the successor that a Work under deletion waits for.
            work.manifests()
                    .forEach(manifest -> wakeTerminating(works.holding(manifest.id(), work.cluster()), change.lane()));
            if (!dispatcher.leading()) {
                agent.warmUpSoon();
            }
        }
    }

    private static void onCluster(MemberAgent agent, Change<Cluster> change) {
        if (change.affects(cluster ->
                List.of(cluster.spec().withTaints(List.of()), cluster.metadata().annotation(Annotations.MEMBER_UID)))) {
            agent.probeSoon();
        }
        if (change.affects(
                cluster -> List.of(cluster.custody().withMark(0), cluster.hold().isPresent()))) {
            agent.checkCustody();
        }
        if (change.affects(cluster -> List.of(
                cluster.ready(),
                cluster.metadata().terminating(),
                cluster.status().apiEnablements()))) {
            agent.wakeAll();
        }
    }
}
