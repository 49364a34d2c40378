package dev.flotilla.simulation;

import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Workers;
import dev.flotilla.member.Connector;
import dev.flotilla.member.SelfRegistration;
import dev.flotilla.server.AgentConfiguration;
import dev.flotilla.server.ControlPlane;
import dev.flotilla.server.ControlPlaneConfiguration;
import dev.flotilla.server.FlotillaProperties;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** One process of the real control plane or agent, whose tasks and watches wait to be stepped. */
final class Replica {
    static final FlotillaProperties PROPERTIES = properties();
    static final MeterRegistry NO_METERS = new CompositeMeterRegistry();

    static {
        NO_METERS.config().meterFilter(MeterFilter.deny());
    }

    final String name;
    final boolean isAgent;
    final List<Runnable> tasks = new ArrayList<>();
    final List<MemoryServer> connections = new ArrayList<>();
    final Wiring beans;
    final ControlPlane plane;
    final Dispatcher dispatcher;
    boolean holdsLease;

    /** For each member, when this process last found it down. */
    final Map<String, Instant> foundDown = new HashMap<>();

    Replica(String name, World world, Network network) {
        this(name, ControlPlaneConfiguration.class, world, network);
    }

    /** The agent of {@link World#PULLED}, which is the only one and so always leads. */
    static Replica agent(String name, World world, Network network) {
        var agent = new Replica(name, AgentConfiguration.class, world, network);
        agent.holdsLease = true;
        return agent;
    }

    private Replica(String name, Class<?> configuration, World world, Network network) {
        this.name = name;
        isAgent = configuration == AgentConfiguration.class;
        beans = wire(
                configuration,
                world,
                tasks::add,
                network.connect(this, world.hub),
                (cluster, access) -> network.connect(this, world.members.get(cluster)));
        plane = beans.get(ControlPlane.class);
        dispatcher = beans.get(Dispatcher.class);
        plane.start();
    }

    static Wiring wire(
            Class<?> configuration, InstantSource clock, Workers workers, ApiServer hub, Connector connector) {
        return new Wiring(
                configuration,
                Map.of(
                        InstantSource.class,
                        clock,
                        Workers.class,
                        workers,
                        ApiServer.class,
                        hub,
                        Connector.class,
                        connector,
                        MeterRegistry.class,
                        NO_METERS,
                        FlotillaProperties.class,
                        PROPERTIES,
                        SelfRegistration.class,
                        new SelfRegistration(World.PULLED, "", "", List.of(), Map.of())));
    }

    /** What the supervisor's timer does. */
    void tick() {
        plane.lead(holdsLease);
        dispatcher.tick();
    }

    /** Binds as {@code serve} does, with waits short enough to run out within a history. */
    private static FlotillaProperties properties() {
        var source = new MapConfigurationPropertySource(Map.of(
                "flotilla.cluster-status-update-frequency",
                "15s",
                "flotilla.cluster-failure-threshold",
                "4s",
                "flotilla.cluster-success-threshold",
                "4s",
                "flotilla.cluster-lease-duration",
                "60s",
                "flotilla.graceful-eviction-timeout",
                "20s"));
        return new Binder(source).bindOrCreate("flotilla", FlotillaProperties.class);
    }
}
